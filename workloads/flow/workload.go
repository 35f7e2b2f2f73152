// Package flow carries out a scenario's flows: it chooses documents, builds
// requests and steps through each start. It neither keeps time nor knows what
// answers its requests.
package flow

import (
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// Target answers requests.
type Target interface {
	Collection(pattern string) *keyspace.Collection
	Submit(now time.Duration, request *target.Request)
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

	scenario    *scenario.Scenario
	target      Target
	agenda      *agenda.Agenda
	collections map[string]*collection
	flows       [][]*step
	streams     []random.Stream

	rehearsing bool
	idle       []*start
	buffers    [][]byte
}

// New prepares a scenario to run against a target. Steps that must wait for an
// earlier one are put on tasks, which the caller runs as time passes.
func New(s *scenario.Scenario, to Target, tasks *agenda.Agenda) *Workload {
	w := &Workload{scenario: s, target: to, agenda: tasks, collections: map[string]*collection{}}
	for _, c := range s.Collections {
		w.collections[c.Path] = newCollection(c, to.Collection(c.Path))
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
	return w
}

// Start begins a flow's start of the given number, which is due now.
func (w *Workload) Start(flow int, number int64, now time.Duration) {
	var s *start
	if last := len(w.idle) - 1; last >= 0 {
		s, w.idle = w.idle[last], w.idle[:last]
	} else {
		s = newStart(w)
	}
	s.begin(flow, w.streams[flow].Fork(uint64(number)), now)
}

// Rehearse makes flows skip their pauses, so that every step is reached soon.
// The function it returns ends that, and forgets the documents created and
// deleted since. Sequences carry on, so that later keys are new to the database.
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
	}
}

func (w *Workload) takeBuffer() (buffer []byte) {
	if last := len(w.buffers) - 1; last >= 0 {
		buffer, w.buffers = w.buffers[last], w.buffers[:last]
	}
	return buffer
}

func (w *Workload) returnBuffer(buffer []byte) { w.buffers = append(w.buffers, buffer[:0]) }
