package target_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/trace"
)

func wantCode(t *testing.T, a *answer, want trace.Code) {
	t.Helper()
	if !a.done || a.Code != want {
		t.Errorf("answered %v with %v, want %v", a.done, a.Status, want)
	}
}

func TestChangingOneFieldIsFiveMutations(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h, content := newHarness(nil), AnyMap(2).Draw(t, "content")
		values := rapid.SliceOfNDistinct(Any(0), 2, 2, func(v any) string { return string(document.AppendKey(nil, Value(v))) }).Draw(t, "values")
		content["b"] = values[0]
		h.do(commit(nil, h.write("c/x", content)))
		update := h.write("c/x", M{})
		update.Kind, update.Edits = target.Merge, []document.Edit{{Path: []string{"b"}, Operand: Value(values[1])}}
		if rows := h.do(commit(nil, update)).rows; rows != 5 {
			t.Fatalf("%d rows", rows)
		}
	})
}

func TestPreconditionsAndVersions(t *testing.T) {
	h := newHarness(nil)
	provided := func(condition target.Condition, version time.Duration, path string) target.Request {
		write := h.write(path, M{"n": int(h.now)})
		write.Condition, write.Version = condition, version
		return commit(nil, h.write("c/bystander", M{"n": int(h.now)}), write)
	}
	first := h.do(provided(target.IfAbsent, 0, "c/x"))
	wantCode(t, h.do(provided(target.IfAbsent, 0, "c/x")), trace.AlreadyExists)
	wantCode(t, h.do(provided(target.IfPresent, 0, "c/y")), trace.NotFound)
	wantCode(t, h.do(provided(target.IfUnchanged, first.time+1, "c/x")), trace.FailedPrecondition)
	if updated := h.do(h.get(nil, "c/bystander")).documents[0].Updated; updated != first.time {
		t.Error("part of a failed commit was applied")
	}
	second := h.do(provided(target.IfUnchanged, first.time, "c/x"))
	same := h.write("c/x", M{})
	same.Kind = target.Merge
	if d := h.do(commit(nil, same)).documents[0]; d.Created != first.time || d.Updated != second.time {
		t.Errorf("after a write that changes nothing, the times are %v and %v", d.Created, d.Updated)
	}

	past := h.get(nil, "c/x")
	past.Stale, past.ReadTime = true, second.time-1
	if d := h.do(past).documents[0]; d.Updated != first.time {
		t.Errorf("read the version of %v", d.Updated)
	}
	h.wait(2 * time.Hour)
	wantCode(t, h.do(past), trace.FailedPrecondition)
}

func TestTransformsFollowTheWriteInOrder(t *testing.T) {
	h := newHarness(nil)
	write := h.write("c/x", M{"n": 1})
	increment := document.Edit{Path: []string{"n"}, Action: document.Increment, Operand: Value(2)}
	write.Transforms = []document.Edit{increment, increment, {Path: []string{"m", "at"}}}
	got := h.do(commit(nil, write))
	at := time.Unix(1000, 0).Add(got.time)
	if !bytes.Equal(got.documents[0].Fields, Fields(M{"n": 5, "m": M{"at": at}})) || got.values[0].Int() != 3 || got.values[2].Int() != at.UnixMicro() {
		t.Errorf("got %+v", got)
	}
}

func TestTheOlderTransactionWinsAndTheYoungerWaits(t *testing.T) {
	h := newHarness(nil)
	older, younger := h.Begin(h.now, nil), h.Begin(h.now, nil)
	h.do(h.get(older, "c/x"))
	h.do(h.get(younger, "c/x"))
	waiting, plain := h.send(commit(younger, h.write("c/x", M{"by": 2})), nil), h.send(commit(nil, h.write("c/x", M{"by": 3})), nil)
	if h.wait(time.Second); waiting.done || plain.done {
		t.Fatal("a write passed a shared lock")
	}
	wantCode(t, h.do(h.get(nil, "c/x")), trace.OK) // a plain read takes no lock
	won := h.do(commit(older, h.write("c/x", M{"by": 1})))
	h.wait(time.Second)
	wantCode(t, won, trace.OK)
	wantCode(t, waiting, trace.Aborted)
	if wantCode(t, plain, trace.OK); plain.time < won.end-time.Millisecond-time.Microsecond {
		t.Errorf("the waiting write went at %v, and the commit before it ended at %v", plain.time, won.end)
	}
}

func TestAWriteSurvivesWoundingTheOnlyHolderOfItsNewDocument(t *testing.T) {
	h := newHarness(func(o *target.Options) { o.Retention = 0 })
	older, younger := h.Begin(h.now, nil), h.Begin(h.now, nil)
	h.do(h.get(younger, "c/x"))
	h.do(h.get(younger, "c/y"))
	wantCode(t, h.do(commit(older, h.write("c/x", M{}), h.write("c/y", M{}))), trace.OK)
	if !h.do(h.get(nil, "c/y")).documents[0].Exists {
		t.Error("the second write was lost")
	}
}

func TestAQueryInATransactionKeepsNewMatchesOut(t *testing.T) {
	h := newHarness(nil)
	reader := h.Begin(h.now, nil)
	h.do(ask(reader, from(where("n", ">", 5))))
	inside, outside := h.send(commit(nil, h.write("c/x", M{"n": 6})), nil), h.send(commit(nil, h.write("c/y", M{"n": 5})), nil)
	if h.wait(time.Second); inside.done || !outside.done {
		t.Errorf("done: inside the range %v, outside it %v", inside.done, outside.done)
	}
	reader.Rollback(h.now)
	h.wait(time.Second)
	wantCode(t, inside, trace.OK)
}

func TestDeadlines(t *testing.T) {
	h := newHarness(nil)
	holder := h.Begin(h.now, nil)
	h.do(h.get(holder, "c/x"))
	h.wait(5 * time.Second)
	if write := h.do(commit(nil, h.write("c/x", M{}))); write.Code != trace.OK || write.time.Round(time.Second) != 20*time.Second {
		t.Errorf("a write behind an abandoned lock: %+v", write)
	}
	wantCode(t, h.do(commit(holder)), trace.Aborted)

	idle, busy := h.BeginReadOnly(h.now, false, 0), h.BeginReadOnly(h.now, false, 0)
	h.do(commit(nil, h.write("c/later", M{})))
	for range 5 {
		h.wait(50 * time.Second)
		if read := h.do(h.get(busy, "c/later")); read.Code != trace.OK || read.documents[0].Exists {
			t.Errorf("a read-only transaction sees %+v", read)
		}
	}
	wantCode(t, h.do(h.get(idle, "c/x")), trace.InvalidArgument)
	h.wait(25 * time.Second)
	wantCode(t, h.do(h.get(busy, "c/x")), trace.InvalidArgument)
}

// client is one transaction: some reads, then writes of values that only it writes.
type client struct {
	reads  []string // a path, or "" for the query
	seen   []string
	writes map[string]M
	result *answer
}

// observed is what a read returned, in a form that the serial replay can make too.
func observed(names []string, content func(i int) document.Fields) (text string) {
	for i, name := range names {
		text += fmt.Sprintf("%s=%x ", name, content(i))
	}
	return text
}

func (c *client) run(h *harness, t *target.Transaction, pause time.Duration) {
	if len(c.seen) == len(c.reads) {
		request := commit(t)
		for _, path := range []string{"c/0", "c/1", "c/2", "c/3"} {
			if content, ok := c.writes[path]; ok {
				request.Writes = append(request.Writes, h.write(path, content))
			}
		}
		h.send(request, func(a *answer) { c.result = a })
		return
	}
	request := ask(t, from(where("n", ">=", 2)))
	if path := c.reads[len(c.seen)]; path != "" {
		request = h.get(t, path)
	}
	h.send(request, func(a *answer) {
		if a.Code != trace.OK {
			c.result = a
			return
		}
		c.seen = append(c.seen, observed(a.names, func(i int) document.Fields { return a.documents[i].Fields }))
		h.at(h.now+pause, func() { c.run(h, t, pause) })
	})
}

func TestConcurrentTransactionsAreSerializable(t *testing.T) {
	path := rapid.SampledFrom([]string{"c/0", "c/1", "c/2", "c/3"})
	rapid.Check(t, func(t *rapid.T) {
		h, clients := newHarness(nil), make([]*client, 40)
		for i := range clients {
			c := &client{reads: rapid.SliceOfN(rapid.OneOf(path, rapid.Just("")), 0, 3).Draw(t, "reads"), writes: map[string]M{}}
			for _, written := range rapid.SliceOfN(path, 1, 2).Draw(t, "writes") {
				if n := rapid.IntRange(-1, 3).Draw(t, "n"); n >= 0 {
					c.writes[written] = M{"n": n, "by": i}
				} else {
					c.writes[written] = nil
				}
			}
			pause := time.Duration(rapid.IntRange(0, 40).Draw(t, "pause")) * time.Millisecond
			h.at(time.Duration(rapid.IntRange(0, 600).Draw(t, "start"))*time.Millisecond, func() {
				if len(c.reads) == 0 {
					c.run(h, nil, pause)
				} else {
					c.run(h, h.Begin(h.now, nil), pause)
				}
			})
			clients[i] = c
		}
		// Well inside the lock deadline, so a deadlock would show.
		h.wait(10 * time.Second)
		for i, c := range clients {
			if c.result == nil || c.result.Code != trace.OK && (c.result.Code != trace.Aborted || len(c.reads) == 0) {
				t.Fatalf("client %d ended with %+v", i, c.result)
			}
		}
		if h.wait(time.Hour); h.agenda.Next() != agenda.Never {
			t.Fatal("timers are left")
		}
		replayInCommitOrder(t, slices.DeleteFunc(clients, func(c *client) bool { return c.result.Code != trace.OK }))
	})
}

func replayInCommitOrder(t *rapid.T, committed []*client) {
	slices.SortFunc(committed, func(a, b *client) int { return cmp.Compare(a.result.time, b.result.time) })
	data := map[string]M{}
	for _, c := range committed {
		for i, path := range c.reads {
			names := []string{path}
			if path == "" {
				names = scanAndSort(data, from(where("n", ">=", 2)))
			}
			if want := observed(names, func(i int) document.Fields { return Fields(data[names[i]]) }); c.seen[i] != want {
				t.Fatalf("a transaction read %s, and in commit order it would have read %s", c.seen[i], want)
			}
		}
		for path, content := range c.writes {
			if data[path] = content; content == nil {
				delete(data, path)
			}
		}
	}
}
