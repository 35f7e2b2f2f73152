package target_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/watch"
)

// mirror is a client's copy of a listener's results.
type mirror struct {
	target.Listener
	documents     map[string]document.Fields
	time, arrives time.Duration
	fault         string
}

func (m *mirror) notified(s *target.Snapshot, arrives time.Duration) {
	if !s.First && (s.Time < m.time || arrives < m.arrives) {
		m.fault = "snapshots are out of order"
	}
	if m.time, m.arrives = s.Time, arrives; s.Reset {
		clear(m.documents)
	}
	for _, change := range s.Changes {
		name := change.Name.String()
		if _, known := m.documents[name]; change.Kind == watch.Changed {
			m.documents[name] = slices.Clone(change.Fields)
		} else if delete(m.documents, name); !known {
			m.fault = "told to remove " + name + ", which it never had"
		}
	}
}

func (h *harness) listen(q *query.Query) *mirror {
	m := &mirror{documents: map[string]document.Fields{}}
	m.Query, m.Notify = q, m.notified
	if status := h.Listen(h.now, &m.Listener); status.Code != trace.OK {
		m.fault = status.Message
	}
	return m
}

func TestEachSnapshotEqualsTheQueryAtItsTimestamp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := newHarness(nil)
		var mirrors, away []*mirror
		for step := range 60 {
			if step%3 == 0 {
				q := rapid.Custom(drawQuery).Filter(func(q *query.Query) bool { return q.Check() == nil }).Draw(t, "query")
				simple := from(all(), "a")
				simple.Limit, simple.Group = 1+step%4, true
				mirrors = append(mirrors, h.listen(q), h.listen(simple))
			}
			if step%10 == 5 { // some leave, and come back later with their resume tokens
				for _, m := range away {
					m.Resume, m.Since = true, m.time
					h.Listen(h.now, &m.Listener)
				}
				mirrors, away = append(mirrors[2:], away...), slices.Clone(mirrors[:2])
				for _, m := range away {
					h.Unlisten(h.now, &m.Listener)
				}
			}
			request := commit(nil)
			for range rapid.IntRange(1, 4).Draw(t, "writes") {
				content := drawContent(t)
				if rapid.IntRange(0, 4).Draw(t, "delete") == 4 {
					content = nil
				}
				request.Writes = append(request.Writes, h.write(anyPath.Draw(t, "path"), content))
			}
			h.do(request)
			for _, m := range mirrors {
				then := ask(nil, m.Query)
				then.Stale, then.ReadTime = true, m.time
				for _, request := range []target.Request{then, ask(nil, m.Query)} {
					answer, want := h.send(request, nil), map[string]document.Fields{}
					for i, name := range answer.names {
						want[name] = answer.documents[i].Fields
					}
					if m.fault != "" || !maps.EqualFunc(m.documents, want, func(a, b document.Fields) bool { return bytes.Equal(a, b) }) {
						t.Fatalf("%s: %s; it has %q, want %q", m.Query.AppendShape(nil), m.fault, slices.Sorted(maps.Keys(m.documents)), answer.names)
					}
				}
			}
		}
	})
}

func TestAListenerThatResumesTooLateStartsAgain(t *testing.T) {
	h := filled(2, func(int) M { return M{} })
	m := h.listen(from(all()))
	h.Unlisten(h.now, &m.Listener)
	h.do(commit(nil, h.write("c/00000", nil)))
	h.wait(2 * time.Hour)
	m.Resume, m.Since = true, m.time
	if h.Listen(h.now, &m.Listener); len(m.documents) != 1 {
		t.Errorf("it has %v", m.documents)
	}
}

// BenchmarkMatching is a commit, and its delivery to the one listener that it matches among many distinct ones.
func BenchmarkMatching(b *testing.B) {
	for name, filter := range map[string]func(int) query.Filter{
		"equalities": func(i int) query.Filter { return where("n", "==", i) },
		"ranges":     func(i int) query.Filter { return all(where("n", ">=", i), where("n", "<", i+1)) },
	} {
		for _, queries := range []int{1000, 100_000} {
			b.Run(fmt.Sprint(name, "/", queries), func(b *testing.B) {
				h, heard := newHarness(func(o *target.Options) { o.Instant, o.Retention = true, 0 }), 0
				for i := range queries {
					h.Listen(0, &target.Listener{Query: from(filter(i)), Notify: func(s *target.Snapshot, _ time.Duration) { heard += len(s.Changes) }})
				}
				stream, write := random.Stream(1), h.write("c/x", M{})
				h.Discard(write.Collection)
				request := target.Request{Writes: []target.Write{write}, Done: func(*target.Response) {}}
				for n := int64(0); b.Loop(); n++ {
					write := &request.Writes[0]
					write.Name = write.Name[:2].Append(fmt.Append(nil, n))
					write.Fields = document.AppendInt(document.AppendFieldName(write.Fields[:0], "n"), int64(stream.Below(queries)))
					h.Submit(0, &request)
				}
				if heard != b.N {
					b.Fatalf("%d notifications for %d writes", heard, b.N)
				}
			})
		}
	}
}
