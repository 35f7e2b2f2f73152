// Package flow carries out a scenario's flows: it chooses documents, builds
// requests and steps through each start. It neither keeps time nor knows what
// answers its requests.
package flow

import (
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// Target answers requests.
type Target interface {
	Collection(pattern string) *keyspace.Collection
	Submit(now time.Duration, request *target.Request)
	Listen(now time.Duration, listener *target.Listener) trace.Status
	Unlisten(now time.Duration, listener *target.Listener)
	Begin(now time.Duration, retries *target.Transaction) *target.Transaction
	BeginReadOnly(now time.Duration, stale bool, readTime time.Duration) *target.Transaction
	Rollback(now time.Duration, transaction *target.Transaction, willRetry bool)
}

// Result is how one start of a flow ended.
type Result struct {
	Flow     int // an index into the scenario's flows
	Due, End time.Duration
	trace.Status
}

// Workload is a scenario in progress.
type Workload struct {
	// Finished receives each start's result as soon as it is known.
	Finished func(*Result)
	// Heard receives each snapshot that a listener gets, and each failure to listen.
	Heard func(*Hearing)

	scenario    *scenario.Scenario
	target      Target
	agenda      *agenda.Agenda
	collections map[string]*collection
	bySpace     map[*keyspace.Space][]*collection
	flows       [][]*step
	steps       []*step // of every flow, at every depth
	listened    []*step // for each of the scenario's listeners
	clients     []*client
	hearing     Hearing
	streams     []random.Stream

	live        live
	rehearsing  bool
	idle        []*start
	idleStrands []*strand
	buffers     [][]byte
}

// New prepares a scenario to run against a target. Steps that must wait for an
// earlier one are put on tasks, which the caller runs as time passes.
func New(s *scenario.Scenario, to Target, tasks *agenda.Agenda) *Workload {
	w := &Workload{scenario: s, target: to, agenda: tasks, collections: map[string]*collection{}, bySpace: map[*keyspace.Space][]*collection{}}
	for _, c := range s.Collections {
		made := newCollection(c, to.Collection(c.Path))
		w.collections[c.Path], w.bySpace[made.target.Documents] = made, append(w.bySpace[made.target.Documents], made)
	}
	for _, c := range s.Collections {
		if c.Parent != nil {
			w.collections[c.Path].parent = w.collections[c.Parent.Path]
		}
	}
	for _, flow := range s.Flows {
		w.flows = append(w.flows, w.compile(flow.Steps))
		w.streams = append(w.streams, random.Stream(s.Seed).Fork(random.Label("flow "+flow.Name)))
	}
	for _, listener := range s.Listeners {
		w.listened = append(w.listened, w.compile([]*scenario.Step{listener.Step})...)
	}
	return w
}

// Start begins a flow's start of the given number, which is due now.
func (w *Workload) Start(flow int, number int64, now time.Duration) {
	s := take(&w.idle)
	if s == nil {
		s = newStart(w)
	}
	stream := w.streams[flow].Fork(uint64(number))
	s.reset(stream)
	if w.live.Shards > 1 {
		s.context.Turn, s.allotted = w.live.turns[flow], w.allot(s.allotted[:0], flow, stream)
	}
	s.begin(flow, stream, now)
}

// Rehearse makes flows skip their pauses, so that every step is reached soon.
// The function it returns ends that, and forgets the documents created and
// deleted, and the cursors moved, since. Sequences carry on, so that later keys are new to the database.
func (w *Workload) Rehearse() (restore func()) {
	w.rehearsing = true
	saved := map[*collection]map[string]*population{}
	for _, c := range w.collections {
		saved[c] = c.copyPopulations()
	}
	return func() {
		w.rehearsing = false
		for c, populations := range saved {
			c.populations = populations
		}
		for _, s := range w.steps {
			s.progress = progress{}
		}
	}
}

// Deleted tells the workload of a document that is gone, so that it is not picked again.
func (w *Workload) Deleted(space *keyspace.Space, name document.Name) {
	for _, c := range w.bySpace[space] {
		if c.Picked {
			c.removed(name)
		}
	}
}

// SampleQueries returns one query like those of each step that makes any.
func (w *Workload) SampleQueries() []*query.Query {
	var queries []*query.Query
	for _, s := range w.steps {
		if s.Search != nil {
			queries = append(queries, s.Search.Sample(s.Collection))
		}
	}
	return queries
}

// take removes and returns the last of a pool, or the zero value.
func take[T any](pool *[]T) (item T) {
	if last := len(*pool) - 1; last >= 0 {
		item, *pool = (*pool)[last], (*pool)[:last]
	}
	return item
}

func (w *Workload) takeBuffer() []byte { return take(&w.buffers) }

func (w *Workload) returnBuffer(buffer []byte) { w.buffers = append(w.buffers, buffer[:0]) }
