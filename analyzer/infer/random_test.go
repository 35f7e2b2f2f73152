package infer_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/firestore"

	"github.com/firedrill/firedrill/analyzer"
)

// secret is in every piece of text that a random application stores.
const secret = "hush"

type randomApp struct {
	suite
	*rand.Rand
}

func pick[T any](a randomApp, choices ...T) T { return choices[a.IntN(len(choices))] }

func (a randomApp) id() string {
	return pick(a, "global", "alice", "orders", fmt.Sprint(a.IntN(4)), fmt.Sprint("user", a.IntN(3)), "2024-03-01", secret+"@example.com", "*", "now",
		"01HQXK5Z8J4M2N7P9R3S6T0VW1", a.Collection("c").NewDoc().ID)
}

func (a randomApp) collection() string {
	name := pick(a, "stats", "orders", "shards", "a b", secret+"@example.com")
	if a.IntN(3) == 0 {
		return a.collection() + "/" + a.id() + "/" + name
	}
	return name
}

func (a randomApp) name() string {
	return pick(a, "status", "createdAt", "n", "userId", "user1", "shard", "key", "a.b", "expiresAt", secret+"@example.com")
}

func (a randomApp) value(depth int) any {
	switch kind := a.IntN(8); {
	case kind == 0 && depth < 2:
		return a.fields(depth + 1)
	case kind == 1 && depth < 2:
		return []any{a.value(2), a.value(2)}[:a.IntN(3)]
	}
	return pick[any](a, nil, true, a.IntN(5), int64(math.MinInt64), 1.5, math.NaN(), math.Inf(1), secret, fmt.Sprint(secret, a.IntN(9)), "user1", "",
		time.Now(), frozen, time.Date(1, 1, 1, 0, 0, 1, 0, time.UTC), frozen.Format(time.RFC3339), []byte(secret), a.Doc(a.collection()+"/"+a.id()),
		firestore.Vector64{1, 2})
}

func (a randomApp) fields(depth int) fields {
	content := fields{}
	for range a.IntN(4) {
		content[a.name()] = a.value(depth)
	}
	return content
}

func (a randomApp) search() firestore.Query {
	q := pick(a, a.Collection(a.collection()).Query, a.Collection(a.collection()).Query, a.CollectionGroup("orders").Query)
	for range a.IntN(3) {
		path := firestore.FieldPath{a.name(), a.name()}[:1+a.IntN(2)]
		q = pick(a, q.WherePath(path, pick(a, "==", "<", ">=", "!=", "array-contains"), a.value(1)), q.OrderByPath(path, firestore.Desc),
			q.WherePath(path, pick(a, "in", "not-in", "array-contains-any"), []any{a.value(2), a.value(2)}), q.Limit(a.IntN(3)), q.Offset(1))
	}
	return q
}

// act sends one request. Many are refused, as some of a test suite's are.
func (a randomApp) act() {
	d := a.Doc(a.collection() + "/" + a.id())
	change := fields{a.name(): pick(a, a.value(0), any(one), any(firestore.ArrayUnion(secret)), any(firestore.ServerTimestamp), any(firestore.Delete))}
	switch a.IntN(8) {
	case 0:
		_, _ = d.Set(a.ctx, a.fields(0))
	case 1:
		_, _ = d.Set(a.ctx, change, firestore.MergeAll)
	case 2:
		_, _ = d.Set(a.ctx, fields{a.name(): change}, firestore.MergeAll)
	case 3:
		_, _ = d.Delete(a.ctx)
	case 4:
		_, _ = d.Get(a.ctx)
	case 5:
		_, _ = a.search().Documents(a.ctx).GetAll()
	case 6:
		q := a.search()
		_, _ = q.NewAggregationQuery().WithCount("c").WithSum("n", "s").Get(a.ctx)
	default:
		_ = a.RunTransaction(a.ctx, func(_ context.Context, tx *firestore.Transaction) error {
			_, _ = tx.Get(d)
			_, _ = tx.Documents(a.search()).GetAll()
			return errors.Join(tx.Set(d, change, firestore.MergeAll), tx.Set(a.Doc(a.collection()+"/"+a.id()), a.fields(0)))
		})
	}
}

func FuzzAnyRecordingGivesAScenarioThatRuns(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		s := inferred(t, recordSuite(t, func(s suite) {
			a := randomApp{s, rand.New(rand.NewPCG(seed, 0))}
			s.merge("stats/global", fields{"n": one})
			for range 40 {
				a.act()
			}
		}))
		if strings.Contains(string(s.Text), secret) {
			t.Fatalf("recorded text got into:\n%s", s.Text)
		}
		for _, c := range s.Collections {
			c.Preload = min(c.Preload, 200)
		}
		if _, err := analyzer.Simulate(t.Context(), s.AtRate(10*time.Second, 50), analyzer.Options{}); err != nil {
			t.Fatalf("%v, in:\n%s", err, s.Text)
		}
	})
}
