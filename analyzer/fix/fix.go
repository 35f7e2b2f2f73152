// Package fix applies the remedy for what limits a scenario, measures again, and repeats.
package fix

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/capacity"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/workloads/scenario"
)

const (
	maxRemedies = 20
	// mostDocuments a second lowers the default highest rate for large batches, since there is a search for each step.
	mostDocuments = 60_000
	// A remedy that leaves less than this share of the capacity has done harm, beyond what two searches differ by.
	harmless = 0.85
	// Shards are sized for the scenario's peak with this to spare, and for at least this many writes a second to their collection.
	headroom, leastWrites = 1.25, 2000
	// pricedRate is the starts a second that bills are given for where a scenario's own rates are guesses.
	pricedRate = 100
	// shownLength is that of the runs before and after, for such a scenario.
	shownLength = 20 * time.Second
)

// Options is how far to go.
type Options struct {
	capacity.Options
	// Target, if set, is the total rate that shards are sized for.
	Target float64
}

// Result is a fixed scenario, and the proof.
type Result struct {
	// Scenario is its text. It expects the index file of After beside it.
	Scenario []byte
	// Before and After are runs under the same traffic. The summary of After has the Capacity, with the remedies.
	Before, After *record.Run
}

type fixer struct {
	ctx     context.Context
	options Options
	design  *scenario.Scenario
	found   *capacity.Result
	// tried counts the turns that each finding has had, by its fingerprint.
	tried    map[string]int
	remedies []record.Remedy
	notes    []string
	sizedFor float64
	sharded  bool
}

// Apply fixes a copy of s.
func Apply(ctx context.Context, s *scenario.Scenario, options Options) (*Result, error) {
	if perStart := s.Steady(time.Second, func(flow *scenario.Flow) float64 { return flow.Schedule.Peak() }).Work() / s.Peak(); perStart > 1 &&
		options.MaxRate == capacity.DefaultMaxRate {
		options.MaxRate = min(options.MaxRate, math.Ceil(max(mostDocuments/perStart, 2*s.Peak(), 2*options.Target)))
	}
	f := &fixer{ctx: ctx, options: options, tried: map[string]int{}}
	var err error
	if f.design, err = newDraft(s).scenario(s.AssumeIndexes); err != nil {
		return nil, err
	}
	if f.found, err = capacity.Total(ctx, f.design, options.Options); err != nil {
		return nil, err
	}
	original := f.design
	if err := f.liftLimits(); err != nil {
		return nil, err
	}
	after, err := f.rampUp()
	if err != nil {
		return nil, err
	}
	result := &Result{Scenario: f.design.Text, Before: after, After: after}
	if len(f.remedies) > 0 {
		if result.Before, err = f.run(original); err != nil {
			return nil, err
		}
	}
	f.report(&after.Summary)
	return result, nil
}

func (f *fixer) liftLimits() (err error) {
	for applied := true; applied && len(f.remedies) < maxRemedies; {
		if applied, err = f.applyOne(); err != nil {
			return err
		}
	}
	return f.found.AddFlows(f.ctx, f.design, f.options.Options)
}

func (f *fixer) capacity() *record.Capacity { return f.found.Run.Summary.Capacity }

// applyOne tries the limit, and then whatever else is worth a change, until one remedy has been kept.
func (f *fixer) applyOne() (bool, error) {
	var faults []fault
	if limit := f.capacity().Limit; limit != nil {
		faults = append(faults, fault{*limit, f.found.Beyond, f.targetFor(limit.Collection)})
	}
	for _, finding := range f.found.Run.Summary.Findings {
		// A rising key may be only a note because a limit that has no remedy comes first.
		next := fault{finding, f.found.Run, f.targetFor(finding.Collection)}
		hidden := strings.HasPrefix(finding.Rule, "sequential-") && next.excessAtTarget() > 1
		if finding.Severity != rules.Note || finding.Rule == "offset-pagination" || hidden {
			faults = append(faults, next)
		}
	}
	// Tombstones build up for longer than a fast probe lasts, so a queue is mended before any limit is lifted.
	if at := slices.IndexFunc(faults, func(next fault) bool { return next.Rule == "deleted-data-scan" }); at > 0 {
		faults = slices.Concat(faults[at:at+1], faults[:at], faults[at+1:])
	}
	for _, fault := range faults {
		// A field may need an exemption, and then shards.
		const turns = 2
		if remedy := remedies[fault.Rule]; remedy != nil && f.tried[fault.Fingerprint] < turns {
			if kept, err := f.try(fault, remedy); kept || err != nil {
				f.tried[fault.Fingerprint]++
				return kept, err
			}
			f.tried[fault.Fingerprint] = turns
		}
	}
	return false, nil
}

// targetFor is the total rate that the remedies in a collection are sized for.
func (f *fixer) targetFor(collection string) float64 {
	writes := 0.0
	for _, flow := range f.design.Flows {
		writes += flow.Schedule.Peak() * operations(flow.Steps, func(s *scenario.Step) bool { return s.Verb.Writes() && s.Collection.LastID() == collection })
	}
	target := 0.0
	if writes > 0 {
		target = leastWrites * f.design.Peak() / writes
	}
	if !f.design.RatesGuessed() {
		target = max(target, headroom*f.design.Peak())
	}
	return cmp.Or(f.options.Target, min(target, f.options.MaxRate))
}

// operations is how many rounds of the steps that match are done in one start, on average.
func operations(steps []*scenario.Step, match func(*scenario.Step) bool) float64 {
	total := 0.0
	for _, step := range steps {
		each := operations(step.Steps, match)
		if step.Collection != nil && match(step) {
			each++
		}
		total += float64(step.Repeat) * step.Chance * each
	}
	return total
}

// try keeps a remedy if it changes something, and does no harm.
func (f *fixer) try(fault fault, remedy func(*draft, fault)) (kept bool, err error) {
	d := newDraft(f.design)
	if remedy(d, fault); d.title == "" {
		return false, nil
	}
	changed, err := d.scenario(true)
	if err != nil {
		f.notes = append(f.notes, fmt.Sprintf("%s: this was left undone, because it does not fit the scenario (%v).", d.title, firstMessage(err)))
		return false, nil // the other remedies still stand
	}
	if d.changesNothing(changed) {
		return false, nil
	}
	found := f.found
	if fault.Rule != rampRule { // a warm database does not care how it became so
		options := f.options.Options
		options.Near = f.capacity().Rate
		if found, err = capacity.Total(f.ctx, changed, options); err != nil {
			return false, err
		}
	}
	before, after := standing(f.capacity()), standing(found.Run.Summary.Capacity)
	// Without its cursor a queue slows for as long as tombstones last, whatever a probe finds.
	needed := fault.Rule == "deleted-data-scan" && after.Rate >= headroom*f.design.Peak()
	if after.Rate < harmless*before.Rate && after.Limited && !needed {
		f.notes = append(f.notes, fmt.Sprintf("%s: this was tried and taken back, because capacity fell from %s to %s a second.",
			d.title, words.Number(before.Rate), words.Number(after.Rate)))
		return false, nil
	}
	added, removed := difference(f.design.Indexes, changed.Indexes)
	f.remedies = append(f.remedies, record.Remedy{
		Title: d.title, For: analyzer.Soften(fault.Finding, f.design.Guesses), Application: d.application,
		Added: added, Removed: removed, Before: before, After: after,
	})
	f.sharded = f.sharded || d.sharded
	f.design, f.found, f.sizedFor = changed, found, max(f.sizedFor, fault.target)
	return true, nil
}

func standing(c *record.Capacity) record.Standing {
	bill := c.PeakMonthUSD
	if c.TestMix && c.Rate > 0 {
		bill = c.MonthUSD * pricedRate / c.Rate
	} else if c.TestMix {
		bill *= pricedRate / c.Peak
	}
	return record.Standing{Rate: c.Rate, Limited: c.Limited, MonthUSD: bill}
}

// rampUp runs the design as it is written, which alone can show a rate that rises too fast, and remedies that.
func (f *fixer) rampUp() (*record.Run, error) {
	for {
		run, err := f.run(f.design)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(run.Summary.Findings, func(finding rules.Finding) bool {
			return finding.Rule == rampRule && f.tried[finding.Fingerprint] == 0
		})
		if at < 0 {
			return run, nil
		}
		f.tried[run.Summary.Findings[at].Fingerprint]++
		if kept, err := f.try(fault{Finding: run.Summary.Findings[at], seen: run}, ramp); !kept {
			return run, err
		}
	}
}

// run simulates a design as it is written. Guessed rates show nothing, so those give way to a rate that the fixed design carries.
func (f *fixer) run(design *scenario.Scenario) (*record.Run, error) {
	if rate := f.shownRate(); rate > 0 {
		design = design.AtRate(shownLength, rate)
		design.Warm, design.MeasureAfter = true, 0
	}
	if f.options.Progress != nil {
		f.options.Progress("", design.Peak())
	}
	run, err := analyzer.Simulate(f.ctx, design, analyzer.Options{Memory: f.options.Memory})
	if err == nil && run.Summary.Interrupted {
		err = f.ctx.Err()
	}
	return run, err
}

func (f *fixer) shownRate() float64 {
	if !f.design.RatesGuessed() {
		return 0
	}
	return min(0.9*f.capacity().Rate, f.sizedFor)
}

func (f *fixer) report(summary *record.Summary) {
	summary.Capacity = f.capacity()
	summary.Capacity.Remedies = f.remedies
	if len(f.remedies) == 0 && len(f.notes) == 0 {
		f.notes = append(f.notes, "Nothing was changed: no finding has a remedy that firedrill can apply.")
	}
	if rate := f.shownRate(); rate > 0 {
		f.notes = append(f.notes, fmt.Sprintf("The runs before and after are both at %s starts a second. The steps' bills are for %d a second.",
			words.Number(rate), pricedRate))
	}
	if f.sharded {
		f.notes = append(f.notes, fmt.Sprintf("Shards are sized for up to %s starts a second. For more, give --target.", words.Number(f.sizedFor)))
	}
	summary.Notes = append(summary.Notes, f.notes...)
	summary.Gates = capacity.Judge(summary, f.design.Gates, f.design)
}
