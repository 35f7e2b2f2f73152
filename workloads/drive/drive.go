// Package drive sends a scenario to a real database, on the wall clock.
//
// One goroutine keeps the schedule, steps through the flows and tells the observer, just
// as the simulator does. It never waits for an answer, so a slow server cannot slow the load.
package drive

import (
	"context"
	"runtime"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/remote"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

const (
	// Starts are let go no more often than this, so that those due together share their system calls.
	releaseEvery = time.Millisecond
	// After this many tasks in a row, answers get their turn.
	tasksInARow = 256

	maxStartsInFlight = 1_000_000
	remembered        = 500_000 // created documents in one collection

	// How long listeners get to hear of the last writes, and requests to be answered after a signal.
	linger, grace = 500 * time.Millisecond, 2 * time.Second
)

// Options is how to send, rather than what.
type Options struct {
	// StartAt, if set, is time 0. Otherwise that is when every shard is ready.
	StartAt     time.Time
	MaxInFlight int
	Timeout     time.Duration
	// DropAfter is how late a start may be and still be sent.
	DropAfter time.Duration
	// Budget is US dollars for all shards together, or 0.
	Budget float64
	// Gentle keeps preloading to the 500/50/5 rule.
	Gentle bool
	// Preparing is told, in words, what is being done or awaited before the start.
	Preparing func(string)
}

// Observer is told what happens.
type Observer interface {
	// Preloaded receives each document that this process writes before the run.
	Preloaded(*trace.Write)
	// Request receives the events of each request.
	Request(*trace.Event)
	// Result receives the outcome of each start that was sent, and Dropped each that was not.
	Result(*flow.Result)
	Dropped(flow int, due time.Duration)
	// Heard receives what each listener gets.
	Heard(*flow.Hearing)
	// Lagged receives how long after its time each request left.
	Lagged(time.Duration)
	// Tick is called once a second, with the starts that have begun and not ended.
	Tick(now time.Duration, inFlight int)
}

// Outcome is what is known once the load has stopped.
type Outcome struct {
	// Started is the date at time 0, by the server's clock.
	Started time.Time
	// Reached is the scenario's duration, or less if the run was Interrupted, by a signal or by its budget.
	Reached                 time.Duration
	Interrupted, OverBudget bool
	// Unfinished is the starts that an interruption left without an outcome.
	Unfinished int
	Spaces     []*keyspace.Space
}

type driver struct {
	scenario *scenario.Scenario
	options  Options
	observer Observer
	client   *remote.Client
	workload *flow.Workload
	// Starts have an agenda of their own, so that every shard comes to them in the same order.
	starts, steps agenda.Agenda
	now           time.Duration
	inFlight      int
	timer         *time.Timer
	wakeAt        time.Duration
}

// Run sends this process's share of s. Once ctx ends it starts nothing more. An error means that the run could not begin.
func Run(ctx context.Context, s *scenario.Scenario, run *remote.Run, options Options, observer Observer) (Outcome, error) {
	d := &driver{scenario: s, options: options, observer: observer, timer: time.NewTimer(0)}
	const operationsPerPrice = 100_000
	d.client = run.NewClient(remote.Options{
		Indexes: s.Indexes, AssumeIndexes: s.AssumeIndexes, TTLDelay: s.Profile.TTLDelay,
		MaxInFlight: options.MaxInFlight, Timeout: options.Timeout,
		Budget: remote.Budget{
			Limit: options.Budget / float64(run.Shards),
			Read:  s.Prices.Reads / operationsPerPrice, Write: s.Prices.Writes / operationsPerPrice, Delete: s.Prices.Deletes / operationsPerPrice,
		},
		Agenda: &d.steps, Observe: observer.Request, Lagged: observer.Lagged,
		Failed: func(l *target.Listener, now time.Duration, cause trace.Status) {
			d.workload.ListenerFailed(l, now, cause)
		},
	})
	d.workload = flow.New(s, d.client, &d.steps)
	d.workload.GoLive(flow.Live{Shard: run.Shard, Shards: run.Shards, Busy: d.client.Busy, Remembered: remembered})
	d.workload.Heard = observer.Heard
	d.workload.Finished = func(result *flow.Result) {
		d.inFlight--
		observer.Result(result)
	}
	started, err := d.prepare(ctx)
	if err != nil {
		d.client.Close(ctx, 0)
		return Outcome{}, err
	}
	for i, f := range s.Flows {
		(&arrivals{d, i, schedule.NewPacer(f.Schedule, 0, f.Name), 0}).scheduleNext()
	}
	finished := d.run(ctx)
	outcome := Outcome{Started: started, Reached: min(max(d.now, time.Millisecond), s.Duration), Interrupted: !finished}
	outcome.OverBudget = !finished && d.client.Exhausted()
	d.client.Close(ctx, grace)
	outcome.Unfinished, outcome.Spaces = d.inFlight, d.client.Spaces()
	return outcome, nil
}

// run reports whether every start has ended.
func (d *driver) run(ctx context.Context) bool {
	released, tick, end := -releaseEvery, time.Duration(0), agenda.Never
	for {
		d.client.Collect()
		d.now = d.client.Now()
		if end == agenda.Never && d.starts.Next() == agenda.Never && d.inFlight == 0 {
			if end = d.scenario.Duration; len(d.scenario.Listeners) > 0 {
				end = max(end, d.now+linger)
			}
		}
		if d.now >= end || ctx.Err() != nil || d.client.Exhausted() {
			return d.now >= end
		}
		d.runDue(&d.steps)
		if d.now >= max(d.starts.Next(), released+releaseEvery) && d.runDue(&d.starts) {
			released = d.now
		}
		if d.now >= tick {
			d.observer.Tick(d.now, d.inFlight)
			tick = d.now.Truncate(time.Second) + time.Second
		}
		d.wait(ctx, min(d.steps.Next(), max(d.starts.Next(), released+releaseEvery), tick, end))
	}
}

// runDue reports whether it has left no task that is due.
func (d *driver) runDue(tasks *agenda.Agenda) bool {
	for n := 0; n < tasksInARow && tasks.Next() <= d.now && !d.client.Exhausted(); n++ {
		tasks.RunNext()
	}
	return tasks.Next() > d.now
}

// wait returns at the given time, or sooner if there may be answers.
func (d *driver) wait(ctx context.Context, until time.Duration) {
	if until <= d.now {
		runtime.Gosched() // the requests just made need a processor too
		return
	}
	if until != d.wakeAt {
		d.wakeAt = until
		d.timer.Reset(until - d.client.Now())
	}
	select {
	case <-d.timer.C:
		d.wakeAt = agenda.Never
	case <-d.client.Ready():
	case <-ctx.Done():
	}
}

// arrivals starts one flow on its schedule.
type arrivals struct {
	*driver
	flow   int
	pacer  schedule.Pacer
	number int64
}

func (a *arrivals) scheduleNext() {
	if due, ok := a.pacer.Next(); ok {
		a.starts.At(due, a)
	}
}

func (a *arrivals) Run(due time.Duration) {
	switch late := a.now - due; {
	case !a.workload.Owns(a.number):
		a.workload.Pass(a.flow, a.number)
	case late > a.options.DropAfter:
		a.observer.Lagged(late)
		fallthrough
	case a.client.Busy() || a.inFlight >= maxStartsInFlight:
		a.workload.Pass(a.flow, a.number)
		a.observer.Dropped(a.flow, due)
	default:
		a.inFlight++
		a.workload.Start(a.flow, a.number, due)
	}
	a.number++
	a.scheduleNext()
}
