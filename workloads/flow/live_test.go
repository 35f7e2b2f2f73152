package flow_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// agreeable answers every commit at once, and notes the documents that it names.
type agreeable struct {
	flow.Target
	*keyspace.Layout
	named []string
}

func (a *agreeable) Collection(pattern string) *keyspace.Collection {
	return a.Layout.Collection(pattern)
}

func (a *agreeable) Submit(now time.Duration, request *target.Request) {
	r := &target.Response{Event: trace.Event{Start: now, End: now}}
	for _, write := range request.Writes {
		row := keyspace.Row{Space: write.Collection.Documents, Change: keyspace.Update}
		if write.Condition == target.IfAbsent {
			row.Change = keyspace.Insert
		}
		a.named, r.Writes = append(a.named, write.Name.String()), append(r.Writes, trace.Write{Rows: []keyspace.Row{row}})
	}
	request.Done(r)
}

// share returns the documents that one shard writes, when each flow has as many starts as its rate.
func share(t rapid.TB, live flow.Live, text string) []string {
	s, err := scenario.Parse("test.yaml", []byte("duration: 1s\n"+text), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	to, tasks := &agreeable{Layout: keyspace.NewLayout(s.Indexes)}, &agenda.Agenda{}
	w := flow.New(s, to, tasks)
	w.GoLive(live)
	w.Finished = func(*flow.Result) {}
	if err := w.Preload(context.Background(), 0, func(target.Write) error { return nil }); err != nil {
		t.Fatal(err)
	}
	for i, f := range s.Flows {
		for number := range int64(f.Schedule.First()) {
			if !w.Owns(number) {
				w.Pass(i, number)
				continue
			}
			for w.Start(i, number, 0); tasks.Next() != agenda.Never; {
				tasks.RunNext()
			}
		}
	}
	return to.named
}

func TestShardsTogetherWriteWhatOneProcessDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := func(name string, most int) int { return rapid.IntRange(1, most).Draw(t, name) }
		shards, text := number("shards", 7), fmt.Sprintf(`
collections:
  orders: {id: {sequence: "o%%d", start: 100, step: 3}, preload: %d}
  events: {}
  users: {preload: 200}
  tenants: {id: {sequence: "t%%d"}, preload: 200}
  rows: {preload: 200}
flows:
  a: {rate: %d, steps: [{batch: [{create: orders, repeat: %d}, {create: orders, chance: 0.5}]}, {create: events}]}
  b: {rate: %d, steps: [{parallel: [{create: orders, repeat: 2, chance: 0.7}], chance: 0.5, repeat: 2}]}
  walk: {rate: %d, steps: [{update: users, pick: in_order}, {update: tenants, pick: {id: {sequence: "t%%d"}}}]}
  job: {rate: 1, steps: [{bulk: [{update: rows, pick: key_order, repeat: 200}]}]}`,
			number("preload", 5), number("a", 20), number("repeat", 4), number("b", 20), number("walk", 20))
		var together []string
		for shard := range shards {
			together = append(together, share(t, flow.Live{Shard: shard, Shards: shards}, text)...)
		}
		whole := share(t, flow.Live{Shards: 1}, text)
		if slices.Sort(together); !slices.Equal(together, slices.Sorted(slices.Values(whole))) {
			t.Errorf("the shards wrote %q, and one process %q", together, whole)
		}
	})
}

func TestOnlyPreloadedAndRecentDocumentsAreRemembered(t *testing.T) {
	named := share(t, flow.Live{Shards: 1, Remembered: 100}, `
collections: {items: {id: {sequence: "%04d", start: 0}, preload: 10}}
flows:
  make: {rate: 2000, steps: [{create: items}]}
  pick: {rate: 3000, steps: [{update: items}]}`)
	picked := map[string]bool{}
	for _, name := range named[2000:] {
		picked[name] = true
	}
	names := slices.Sorted(maps.Keys(picked))
	if len(names) < 60 || names[9] != "items/0009" || names[10] < "items/1860" || names[len(names)-1] != "items/2009" {
		t.Errorf("these were picked: %q", names)
	}
}
