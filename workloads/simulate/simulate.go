// Package simulate runs a scenario against the reference database on a virtual
// clock, which jumps from each event to the next.
package simulate

import (
	"context"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

// RehearsalLength is how long a warm start runs each flow's first rate before
// time 0. A split divides once a second then, which gives twice the rounds that
// 200 indexes need at 100,000 writes a second.
const RehearsalLength = 32 * time.Second

// prehistory is when preloading ends, and a rehearsal begins.
const prehistory = -time.Minute

// Observer is told what happens, in time order.
type Observer interface {
	// Request receives each request to the database.
	Request(*trace.Event)
	// Result receives the outcome of each start.
	Result(*flow.Result)
	// Tick is called at each whole second, and at the end.
	Tick(now time.Duration, splits int)
}

// Outcome is what is known once a simulation stops.
type Outcome struct {
	// Reached is the scenario's duration, or less if the run was interrupted.
	Reached time.Duration
	Spaces  []*keyspace.Space
}

// Run simulates s. Once ctx ends it starts nothing more, and drains the work in
// flight. An error means that the scenario's documents could not be preloaded.
func Run(ctx context.Context, s *scenario.Scenario, observer Observer) (Outcome, error) {
	db := target.New(target.Options{
		Profile: s.Profile,
		Indexes: s.Indexes,
		Seed:    random.Stream(s.Seed).Fork(random.Label("database")),
		Start:   prehistory,
		Observe: observer.Request,
	})
	discardUnvisited(db, s)
	sim := &simulation{ctx: ctx, scenario: s, db: db, observer: observer}
	sim.workload = flow.New(s, db, &sim.agenda)
	if err := sim.workload.Preload(ctx, prehistory, db.Load); err != nil && ctx.Err() == nil {
		return Outcome{}, err
	}
	if s.Warm {
		sim.rehearse()
	}
	if ctx.Err() == nil {
		sim.run()
	}
	return Outcome{sim.reached, db.Spaces()}, nil
}

// discardUnvisited spares the memory of documents that nothing comes back to.
func discardUnvisited(db *target.Database, s *scenario.Scenario) {
	// Paths that differ only in a fixed ID are one collection to the database.
	kept := map[*keyspace.Collection]bool{}
	for _, c := range s.Collections {
		kept[db.Collection(c.Path)] = kept[db.Collection(c.Path)] || c.Revisits
	}
	for c, keep := range kept {
		if !keep {
			db.Discard(c)
		}
	}
}

type simulation struct {
	ctx      context.Context
	scenario *scenario.Scenario
	db       *target.Database
	workload *flow.Workload
	observer Observer
	agenda   agenda.Agenda
	reached  time.Duration
	stopped  bool
}

func (s *simulation) rehearse() {
	restore := s.workload.Rehearse()
	s.workload.Finished = func(*flow.Result) {}
	s.db.Rehearse(prehistory, true)
	for i, f := range s.scenario.Flows {
		steady := schedule.Schedule{{From: f.Schedule.First(), To: f.Schedule.First(), Length: RehearsalLength}}
		// Numbered apart from the real starts, so that it draws other keys.
		(&arrivals{s, i, schedule.NewPacer(steady, prehistory), -1 << 62}).scheduleNext()
	}
	s.runUntil(prehistory + RehearsalLength)
	s.agenda = agenda.Agenda{}
	s.db.Rehearse(prehistory+RehearsalLength, false)
	restore()
}

func (s *simulation) run() {
	s.workload.Finished = s.observer.Result
	for i, f := range s.scenario.Flows {
		(&arrivals{s, i, schedule.NewPacer(f.Schedule, 0), 0}).scheduleNext()
	}
	s.observer.Tick(0, s.db.Splits(0))
	for s.reached < s.scenario.Duration && !s.stopped {
		s.reached = s.runUntil(min(s.reached+time.Second, s.scenario.Duration))
		s.observer.Tick(s.reached, s.db.Splits(s.reached))
	}
	for s.agenda.Next() != agenda.Never {
		s.agenda.RunNext()
	}
}

// runUntil runs the tasks that are due before end, and returns the time reached.
func (s *simulation) runUntil(end time.Duration) time.Duration {
	for count := 0; ; count++ {
		next := min(s.agenda.Next(), end)
		if count%64 == 0 && s.ctx.Err() != nil {
			s.stopped = true
		}
		if next == end || s.stopped {
			return next
		}
		s.agenda.RunNext()
	}
}

// arrivals starts one flow on its schedule.
type arrivals struct {
	*simulation
	flow   int
	pacer  schedule.Pacer
	number int64
}

func (a *arrivals) scheduleNext() {
	if due, ok := a.pacer.Next(); ok {
		a.agenda.At(due, a)
	}
}

func (a *arrivals) Run(now time.Duration) {
	if !a.stopped {
		a.workload.Start(a.flow, a.number, now)
		a.number++
		a.scheduleNext()
	}
}
