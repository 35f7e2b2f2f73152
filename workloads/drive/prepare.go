package drive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/remote"
	"github.com/firedrill/firedrill/target/wire"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

// headStart is the time that shards get to learn that all are ready.
const headStart = 2 * time.Second

// Gently returns the pace of the 500/50/5 rule, for one of some shards.
func Gently(shards int) remote.Pace {
	ramp := schedule.Ramp{Start: 500, Percent: 50, Every: 5 * time.Minute, Ceiling: 10_000}
	return func(elapsed time.Duration) float64 { return ramp.At(elapsed) / float64(shards) }
}

// Check refuses the steps that could lock or return a document that is not the run's own.
func Check(s *scenario.Scenario) error {
	var problems input.Problems
	var check func(steps []*scenario.Step, locking bool)
	check = func(steps []*scenario.Step, locking bool) {
		for _, step := range steps {
			if step.Search != nil && !wire.Confines(step.Search.Sample(step.Collection)) && (locking || step.Search.Nearest != nil) {
				problems = append(problems, input.Problem{Position: step.Position, Message: "real load cannot keep this collection-group query to " +
					"its own documents; that goes for a nearest-neighbour search, and for a sum or an average in a transaction"})
			}
			check(step.Steps, locking || step.Verb == scenario.Transaction && !step.ReadOnly)
		}
	}
	for _, f := range s.Flows {
		check(f.Steps, false)
	}
	if problems == nil {
		return nil
	}
	return problems
}

// prepare does what comes before time 0, waits for that, and returns its date.
func (d *driver) prepare(ctx context.Context) (start time.Time, err error) {
	d.trackChanges()
	for _, q := range d.workload.SampleQueries() {
		d.client.Prepare(q)
	}
	meets := d.client.Shards > 1 && d.options.StartAt.IsZero()
	err = d.preload(ctx)
	if err == nil && meets && len(d.scenario.Listeners) > 0 { // or they would hear the rest of the preload
		_, err = d.meet(ctx, remote.Preloaded)
	}
	if err == nil {
		err = d.openListeners(ctx)
	}
	now := time.Now().Add(d.client.Skew)
	switch {
	case err != nil:
	case meets:
		start, err = d.meet(ctx, remote.Ready)
		start = start.Add(max(headStart, d.settling()))
	case d.options.StartAt.IsZero():
		start = now.Add(d.settling())
	case d.options.StartAt.Before(now):
		err = fmt.Errorf("--start-at passed %s before this process was ready, so no flow was started", now.Sub(d.options.StartAt).Round(time.Millisecond))
	default:
		start = d.options.StartAt
	}
	if err == nil {
		err = d.await(ctx, start)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted before the start")
	}
	if err != nil && meets {
		d.client.GiveUp()
	}
	return start.Round(0).UTC(), err
}

// trackChanges has the client remember the documents that steps replace or delete.
func (d *driver) trackChanges() {
	changed, setsNew := map[*scenario.Collection]bool{}, map[*scenario.Collection]bool{}
	d.eachStep(func(step *scenario.Step) {
		switch c := step.Collection; {
		case step.Search != nil && (step.Search.Then == scenario.ThenDelete || step.Search.Then == scenario.ThenUpdate):
			for _, other := range d.scenario.Collections {
				changed[other] = changed[other] || other == c || step.Search.Group && other.LastID() == c.LastID()
			}
		case !step.Verb.Writes() || step.Verb == scenario.Create:
		case step.Pick.Kind == scenario.New && c.ID.Traits().Unique:
			setsNew[c] = true
		default:
			changed[c], setsNew[c] = true, setsNew[c] || cmp.Or(step.Pick.Kind, c.Pick.Kind) == scenario.New
		}
	})
	for _, c := range d.scenario.Collections {
		if changed[c] {
			d.client.Track(d.client.Collection(c.Path), setsNew[c])
		}
	}
}

func (d *driver) eachStep(visit func(*scenario.Step)) {
	for _, f := range d.scenario.Flows {
		scenario.EachStep(f.Steps, visit)
	}
}

// settling is how long it takes for stale reads to see the preload.
func (d *driver) settling() (longest time.Duration) {
	d.eachStep(func(step *scenario.Step) {
		if step.Stale > 0 && step.Collection != nil && step.Collection.Preload > 0 {
			longest = max(longest, step.Stale)
		}
	})
	return longest
}

// preload makes every document in every shard, so that they agree on names and sequences, and sends this one's share.
func (d *driver) preload(ctx context.Context) error {
	var pace remote.Pace
	if d.options.Gentle {
		pace = Gently(d.client.Shards)
	}
	var made int64
	var failure error
	loader, total := d.client.NewLoader(ctx, pace), Preloads(d.scenario)
	d.workload.SetEpoch(d.client.Created) // one date for all shards, since IDs may hold it
	err := d.workload.Preload(ctx, 0, func(write target.Write) error {
		if made%500 == 0 {
			d.options.Preparing(fmt.Sprintf("preloading: %s of %s documents", humanize.Comma(made), humanize.Comma(total)))
		}
		if made++; !d.workload.Owns(made) {
			loader.Know(write)
			return nil
		}
		loaded, err := loader.Load(write)
		d.observer.Preloaded(loaded)
		failure = err
		return err
	})
	if failure = cmp.Or(loader.Finish(), failure); failure != nil {
		return fmt.Errorf("cannot preload: %w", failure)
	}
	return err
}

func (d *driver) meet(ctx context.Context, stage remote.Stage) (time.Time, error) {
	return d.client.Meet(ctx, stage, func(arrived int) {
		d.options.Preparing(fmt.Sprintf("waiting for the other shards: %d of %d are %s", arrived, d.client.Shards, stage))
	})
}

// openListeners returns once those that are there from before the run have their first results.
func (d *driver) openListeners(ctx context.Context) error {
	d.workload.SetEpoch(time.Now().Add(d.client.Skew))
	d.workload.StartListeners()
	for d.client.Opening() > 0 && !d.client.Exhausted() {
		d.options.Preparing(fmt.Sprintf("opening listeners: %s to go", humanize.Comma(int64(d.client.Opening()))))
		select {
		case <-d.client.Ready():
			d.client.Collect()
		case <-time.After(d.options.Timeout):
			return fmt.Errorf("%d listeners got no first results within the --timeout of %s", d.client.Opening(), d.options.Timeout)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if d.client.Exhausted() {
		return errors.New("the listeners' first results have spent the --budget, so no flow was started")
	}
	return nil
}

func (d *driver) await(ctx context.Context, start time.Time) error {
	d.client.Start(start)
	d.workload.SetEpoch(start)
	for d.now = d.client.Now(); d.now < 0 && ctx.Err() == nil; d.now = d.client.Now() {
		if d.now < -time.Second/2 {
			d.options.Preparing("starting in " + input.FormatDuration((-d.now).Round(time.Second)))
		}
		d.client.Collect()
		d.wait(ctx, min((d.now+time.Second).Truncate(time.Second), 0))
	}
	return ctx.Err()
}

// Preloads is the number of documents that s writes before its start.
func Preloads(s *scenario.Scenario) (total int64) {
	for _, c := range s.Collections {
		total += int64(c.Preload)
	}
	return total
}
