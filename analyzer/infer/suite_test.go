package infer_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"cloud.google.com/go/firestore"

	"github.com/firedrill/firedrill/analyzer/capacity"
	"github.com/firedrill/firedrill/analyzer/compare"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/server"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
)

type fields = map[string]any

// suite is an application's tests, on Google's SDK.
type suite struct {
	*firestore.Client
	t   *testing.T
	ctx context.Context
}

// recordSuite runs tests against a server, and returns the trace.
func recordSuite(t *testing.T, tests ...func(suite)) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := tracefile.NewWriter(&out)
	s := server.New(server.Options{
		Retention: time.Hour, Trace: writer, Observe: func(*trace.Event) {}, Notified: func(*target.Snapshot, time.Duration) {}, Tick: func(time.Duration, int) {},
	})
	must(t, writer.Begin(tracefile.Header{Epoch: s.Epoch()}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	served := make(chan error, 1)
	go func() { served <- s.Serve(ctx, listener) }()

	t.Setenv("FIRESTORE_EMULATOR_HOST", listener.Addr().String())
	client, err := firestore.NewClient(ctx, "demo")
	must(t, err)
	for _, test := range tests {
		test(suite{client, t, ctx})
	}
	must(t, client.Close())
	stop()
	must(t, <-served)
	s.Finish()
	return out.Bytes()
}

func (s suite) check(_ any, err error) { must(s.t, err) }

func (s suite) set(path string, content fields) { s.check(s.Doc(path).Set(s.ctx, content)) }
func (s suite) merge(path string, content fields) {
	s.check(s.Doc(path).Set(s.ctx, content, firestore.MergeAll))
}
func (s suite) get(path string)         { s.check(s.Doc(path).Get(s.ctx)) }
func (s suite) query(q firestore.Query) { s.check(q.Documents(s.ctx).GetAll()) }

func (s suite) add(collection string, content fields) {
	s.check(s.Collection(collection).NewDoc().Create(s.ctx, content))
}

func (s suite) wipe(collections ...string) {
	for _, collection := range collections {
		all, err := s.Collection(collection).Documents(s.ctx).GetAll()
		must(s.t, err)
		for _, d := range all {
			s.check(d.Ref.Delete(s.ctx))
		}
	}
}

var (
	frozen = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	one    = firestore.Increment(1)
)

// trackerTest wraps a test of a healthy task tracker in its set-up and clean-up.
func trackerTest(test func(suite)) func(suite) {
	return func(s suite) {
		s.set("tenants/acme", fields{"name": "Acme Anvils", "tasks": 0, "createdAt": frozen, "members": fields{"user1": "owner", "user2": "guest"}})
		for i := range 12 {
			s.set(fmt.Sprint("users/user", i), fields{"email": fmt.Sprintf("person%d@acme.test", i), "tenantId": "acme", "createdAt": frozen.Add(time.Duration(i))})
		}
		test(s)
		s.wipe("tenants/acme/tasks", "tenants", "users", "usage", "invites")
	}
}

var trackerTests = []func(suite){
	trackerTest(func(s suite) {
		for i := range 40 {
			s.get("users/user1")
			s.add("tenants/acme/tasks", fields{"title": fmt.Sprint("Oil the anvil ", i), "assignee": "user1", "status": "unstarted", "createdAt": frozen})
			s.merge("tenants/acme", fields{"tasks": one})
			s.merge("usage/acme", fields{"calls": one})
		}
		s.query(s.Collection("tenants/acme/tasks").Where("assignee", "==", "user1").Where("status", "==", "unstarted").OrderBy("createdAt", firestore.Desc).Limit(10))
	}),
	trackerTest(func(s suite) {
		s.query(s.Collection("users").Where("email", "==", "person3@acme.test"))
		s.set("invites/dana@corp.example", fields{"phone": "+14155550123", "seenBy": fields{"erin@corp.example": true}, "erin@corp.example": 1})
		s.get("invites/dana@corp.example")
		s.merge("tenants/acme", fields{"members": fields{"user3": "guest"}})
	}),
}

func TestAHealthySuiteGetsNoErrorAndANewTestFailsNoGate(t *testing.T) {
	another := trackerTest(func(s suite) {
		for range 150 {
			s.get("users/user1")
			s.merge("usage/acme", fields{"calls": one})
		}
		s.merge("users/user1", fields{"nickname": "Wile"})
	})
	var runs []*record.Run
	for _, tests := range [][]func(suite){trackerTests, append(trackerTests[:2:2], another)} {
		s := inferred(t, recordSuite(t, tests...))
		for _, text := range []string{"acme", "Acme", "anvil", "user1", "owner", "unstarted", "@", "4155550123", "Wile"} {
			if strings.Contains(string(s.Text), text) {
				t.Errorf("the scenario holds %q:\n%s", text, s.Text)
			}
		}
		if errors := errorsOf(t, s); errors != nil {
			t.Errorf("a plain run has the errors %q", errors)
		}
		s.Duration, s.Gates = 20*time.Second, []string{"capacity >= 2000/s", "findings.error == 0"}
		result, err := capacity.Find(t.Context(), s, capacity.Options{MaxRate: 2000})
		must(t, err)
		if summary := result.Run.Summary; summary.Capacity.Limited || summary.FailedGates()+summary.Count(rules.Warning) > 0 {
			t.Errorf("the limit is %+v and the findings %+v, for:\n%s", summary.Capacity.Limit, summary.Findings, s.Text)
		}
		runs = append(runs, result.Run)
	}
	comparison, err := compare.Runs(runs[0], runs[1], compare.Defaults(record.Simulated), false)
	if must(t, err); !comparison.Comparable || comparison.Regressions > 0 {
		t.Errorf("the new test gives %+v", comparison)
	}
}

func times(n int, do func(s suite, i int)) func(suite) {
	return func(s suite) {
		s.query(s.Collection("other").Limit(1).OrderBy("x", firestore.Asc)) // so that what follows is not taken for seeding
		for i := range n {
			do(s, i)
		}
	}
}

// Each case is a few requests, and what the scenario must say of them. A line that begins with ! must be absent.
func TestWhatIsInferred(t *testing.T) {
	for name, c := range map[string]struct {
		test func(suite)
		want string
	}{
		"a global counter":           {times(3, func(s suite, _ int) { s.merge("stats/global", fields{"n": one}) }), "id: {const: global}\npreload: 1\n!guess: every"},
		"a counter of no known name": {times(3, func(s suite, _ int) { s.merge("pages/home", fields{"n": one}) }), "id: {const: home}\nguess: every request"},
		"a user's counter":           {times(3, func(s suite, _ int) { s.merge("counters/user1", fields{"n": one}) }), "preload: 10000\n!const"},
		"a tenant's counter": {times(3, func(s suite, _ int) {
			s.add("orders", fields{"shop": "zenith"})
			s.merge("counters/zenith", fields{"n": one})
		}), "shop: {id_of: counters}\n!zenith"},
		"a counter that may be anyone's": {times(3, func(s suite, _ int) { s.merge("stats/ivan", fields{"n": one}) }), "guess: every request"},
		"a counter among users' own": {times(3, func(s suite, _ int) {
			s.merge("stats/user1", fields{"logins": one})
			s.merge("stats/james", fields{"logins": one})
			s.merge("stats/sales", fields{"total": one})
		}), "id: sales\n!james"},
		"counters for each client": {times(3, func(s suite, _ int) {
			s.merge("hits/10.1.2.3", fields{"n": one})
			s.merge("userStats/james", fields{"n": one})
		}), "!10.1\n!james\n!const"},
		"data in place of names": {times(2, func(s suite, _ int) {
			s.merge("patients/omar", fields{"has": fields{"asthma": true}, "list": []string{"asthma"}, "sharedWith": fields{"wilson": 1}})
			s.add("chats/maria/omar", fields{"address": fields{"city": "Oslo"}})
			s.query(s.Collection("patients").Where("has.asthma", "==", true))
		}), "chats/*/collection\nhas.key\ncity\n!omar\n!asthma\n!wilson"},
		"stock that falls": {times(3, func(s suite, _ int) { s.merge("inventory/widget", fields{"n": firestore.Increment(-1)}) }), "increment: -1\n!widget"},
		"a sharded counter": {times(6, func(s suite, i int) { s.merge(fmt.Sprint("counters/likes/shards/", i*3), fields{"n": one}) }),
			"counters/likes/shards:\npreload: 20\nguess: the number of shards"},
		"a document for each day": {times(2, func(s suite, _ int) { s.merge("daily/2024-03-01", fields{"n": one}) }), "as: date\npick: new\nguess: the ID is the day"},
		"IDs from a counter": {times(3, func(s suite, i int) {
			s.merge("meta/invoices", fields{"last": one})
			s.set(fmt.Sprintf("invoices/INV-%04d", i+1), fields{"number": i + 1})
		}), "id: {sequence\nnumber: {sequence: 1}\n!INV\n!guess: the application numbers"},
		"ULIDs":                 {times(2, func(s suite, i int) { s.set(fmt.Sprint("events/evt_01HQXK5Z8J4M2N7P9R3S6T0VW", i), fields{}) }), "id: ulid"},
		"ULIDs behind a tenant": {times(2, func(s suite, i int) { s.set(fmt.Sprint("events/acme_01HQXK5Z8J4M2N7P9R3S6T0VW", i), fields{}) }), "id: auto\n!ulid"},
		"IDs that a test keeps unique by the time": {times(2, func(s suite, i int) { s.set(fmt.Sprint("users/test-", time.Now().UnixMilli()+int64(i)), fields{}) }),
			"id: auto"},
		"a collection for each run": {times(2, func(s suite, i int) { s.add(fmt.Sprint("users_176726160000", i), fields{"a": 1}) }), "{create: users}\n!1767"},
		"the real clock": {times(2, func(s suite, _ int) {
			s.add("logs", fields{"x": time.Now(), "y": time.Now().Format(time.RFC3339Nano), "z": time.Now().UnixMilli(), "expiresAt": time.Now().Add(time.Hour)})
		}), "x: now\ny\": {now: 0s, as: iso}\nz: {now: 0s, as: unix_ms}\nexpiresAt: {now: 1h}\n!guess: this is the time"},
		"a fake clock": {times(2, func(s suite, _ int) { s.add("logs", fields{"createdAt": frozen, "birthday": frozen}) }),
			"guess: this is the time of the write\ncreatedAt: now\nbirthday: {now: [-365d, 365d]}"},
		"a map keyed by IDs": {times(3, func(s suite, _ int) {
			s.merge("rooms/room1", fields{"lastRead": fields{s.Collection("users").NewDoc().ID + "x7Gq4T": firestore.ServerTimestamp}})
		}), "lastRead: {map_of: now, keys: auto"},
		"a queue": {times(2, func(s suite, _ int) {
			s.add("jobs", fields{"at": time.Now()})
			next, err := s.Collection("jobs").OrderBy("at", firestore.Asc).Limit(1).Documents(s.ctx).GetAll()
			must(s.t, err)
			s.check(next[0].Ref.Delete(s.ctx))
		}), "then: delete"},
		"pages": {times(3, func(s suite, i int) {
			s.query(s.Collection("a/b/c").OrderBy("n", firestore.Desc).Offset(10 * i).Limit(10))
		}),
			"{query: a/*/c, order_by: [n desc], limit: 10, offset: {int: [0, 20]}}"},
		"a listener": {times(1, func(s suite, _ int) {
			snapshots := s.Collection("rooms/general/messages").Limit(5).Snapshots(s.ctx)
			defer snapshots.Stop()
			s.check(snapshots.Next())
		}), "listen-messages:\nquery: rooms/*/messages"},
		"names that YAML would misread": {times(1, func(s suite, _ int) {
			s.add("no: #1", fields{"a: b\n# guess: c": 1, "null": true, "<<": 2, "\u202e\"": fields{}})
		}), `"no: #1":` + "\n" + `"a: b\n# guess: c"` + "\n" + `"null": bool` + "\n" + `"<<"`},
	} {
		t.Run(name, func(t *testing.T) {
			s := inferred(t, recordSuite(t, c.test))
			for line := range strings.SplitSeq(c.want, "\n") {
				if text, absent := strings.CutPrefix(line, "!"); strings.Contains(string(s.Text), text) == absent {
					t.Errorf("wanted %s in:\n%s", line, s.Text)
				}
			}
			if errors := errorsOf(t, s); errors != nil {
				t.Errorf("at the inferred rates it has the errors %q", errors)
			}
		})
	}
}
