// Package simulate runs a scenario against the reference database on a virtual
// clock, which jumps from each event to the next.
package simulate

import (
	"context"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

// RehearsalLength is how long a warm start runs each flow's first rate before
// time 0. A split divides once a second then, which gives twice the rounds that
// 200 indexes need at 100,000 writes a second.
const RehearsalLength = 32 * time.Second

const drainAfterInterrupt = 500_000 // tasks

// prehistory is when preloading ends, and a rehearsal begins.
const prehistory = -time.Minute

// Observer is told what happens, in time order.
type Observer interface {
	// Preloaded receives each document that is there before the run.
	Preloaded(*trace.Write)
	// Request receives each request to the database.
	Request(*trace.Event)
	// Result receives the outcome of each start.
	Result(*flow.Result)
	// Heard receives what each listener gets.
	Heard(*flow.Hearing)
	// Tick is called at each whole second, and at the end.
	Tick(now time.Duration, splits int)
}

// Outcome is what is known once a simulation stops.
type Outcome struct {
	// Reached is the scenario's duration, or less if the run was Interrupted.
	Reached     time.Duration
	Interrupted bool
	Spaces      []*keyspace.Space
}

// Run simulates s in at most about memory bytes, if that is not 0. Once ctx
// ends it starts nothing more. An error means that the run could not begin.
func Run(ctx context.Context, s *scenario.Scenario, memory uint64, observer Observer) (Outcome, error) {
	sim := &simulation{ctx: ctx, scenario: s, observer: observer}
	sim.db = target.New(target.Options{
		Profile: s.Profile, Location: s.Location, Faults: s.Faults,
		Layout: keyspace.NewLayout(s.Indexes), Realtime: s.Realtime(), AssumeIndexes: s.AssumeIndexes,
		Seed:  random.Stream(s.Seed).Fork(random.Label("database")),
		Epoch: generate.Epoch, Start: prehistory, End: s.Duration, Retention: s.LookBack,
		Agenda: &sim.agenda, Observe: sim.observe,
	})
	discardUnvisited(sim.db, s)
	sim.workload = flow.New(s, database{sim.db}, &sim.agenda)

	var queried []*keyspace.Space
	for _, q := range sim.workload.SampleQueries() {
		for _, space := range sim.db.Prepare(q) {
			if !slices.Contains(queried, space) {
				queried = append(queried, space)
			}
		}
	}
	if err := checkMemory(s, queried, memory); err != nil {
		return Outcome{}, err
	}
	err := sim.workload.Preload(ctx, prehistory, func(write target.Write) error {
		loaded, err := sim.db.Load(write)
		if err == nil {
			observer.Preloaded(loaded)
		}
		return err
	})
	if err != nil {
		return Outcome{}, err
	}
	if s.Warm {
		sim.rehearse()
	}
	if sim.stopped = ctx.Err() != nil; !sim.stopped {
		sim.run()
	}
	return Outcome{sim.reached, sim.stopped, sim.db.Spaces()}, nil
}

// database is the reference database as a flow.Target.
type database struct{ *target.Database }

func (database) Rollback(now time.Duration, t *target.Transaction, _ bool) { t.Rollback(now) }

func (s *simulation) observe(event *trace.Event) {
	if event.Flow == trace.TTL && event.Applied() {
		row := &event.Rows[0]
		s.workload.Deleted(row.Space, row.Space.Name(row.Key))
	}
	s.observer.Request(event)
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
	stride := max(s.scenario.WarmStride, 1)
	defer s.db.Thin(stride)()
	for i, f := range s.scenario.Flows {
		rate := f.Schedule.First() / float64(stride)
		steady := schedule.Schedule{{From: rate, To: rate, Length: RehearsalLength}}
		// Numbered apart from the real starts, so that it draws other keys.
		(&arrivals{s, i, schedule.NewPacer(steady, prehistory, f.Name), -1 << 62}).scheduleNext()
	}
	s.runUntil(prehistory + RehearsalLength)
	s.agenda.Drop(flow.IsUnfinishedStart)
	s.db.Rehearse(prehistory+RehearsalLength, false)
	restore()
}

func (s *simulation) run() {
	s.workload.Finished, s.workload.Heard = s.observer.Result, s.observer.Heard
	s.workload.StartListeners()
	for i, f := range s.scenario.Flows {
		(&arrivals{s, i, schedule.NewPacer(f.Schedule, 0, f.Name), 0}).scheduleNext()
	}
	s.observer.Tick(0, s.db.Splits(0))
	for s.reached < s.scenario.Duration && !s.stopped {
		s.reached = s.runUntil(min(s.reached+time.Second, s.scenario.Duration))
		s.observer.Tick(s.reached, s.db.Splits(s.reached))
		s.stopped = s.ctx.Err() != nil
	}
	if !s.stopped {
		s.runUntil(agenda.Never)
	}
	// An interrupted run drains only as much as takes no time to speak of.
	for left := drainAfterInterrupt; left > 0 && s.agenda.Next() != agenda.Never; left-- {
		s.agenda.RunNext()
	}
}

// runUntil runs the tasks that are due before end, and returns the time reached.
func (s *simulation) runUntil(end time.Duration) time.Duration {
	for count := 0; ; count++ {
		next := min(s.agenda.Next(), end)
		if next != end && count%64 == 0 && s.ctx.Err() != nil {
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
