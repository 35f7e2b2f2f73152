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
	// limitedSince is the remedy after which the present limit first stood.
	limitedSince int
	notes        []string
	// sizedFor is the highest target of any remedy, and shardedFor the lowest of one that made shards.
	sizedFor, shardedFor float64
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
	after, err := f.mend()
	if err != nil {
		return nil, err
	}
	if err := f.found.AddFlows(ctx, f.design, f.options.Options); err != nil {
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
	for {
		applied := false
		if len(f.remedies) < maxRemedies {
			if applied, err = f.applyOne(); err != nil {
				return err
			}
		}
		if applied {
			continue
		}
		if !f.found.Rough {
			return nil
		}
		if err := f.settle(); err != nil {
			return err
		}
	}
}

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
	if step := losesKeys(f.design, changed); step != nil {
		f.notes = append(f.notes, fmt.Sprintf("%s: this was left undone, because the query %s may ask for any key of that map. "+
			"Keep the keys in an array, or in documents of their own.", d.title, shapeOf(step)))
		return false, nil
	}
	if d.changesNothing(changed) {
		return false, nil
	}
	found, err := f.measure(changed, fault)
	if err != nil {
		return false, err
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
	if d.sharded {
		f.shardedFor = min(cmp.Or(f.shardedFor, fault.target), fault.target)
	}
	if limit := f.capacity().Limit; limit == nil || limit.Fingerprint == fault.Fingerprint || !sameLimit(f.found, found) {
		f.limitedSince = len(f.remedies) - 1
	}
	f.adopt(found)
	f.design, f.sizedFor = changed, max(f.sizedFor, fault.target)
	return true, nil
}

// mend lifts the limits, and then runs the design as it is written. That alone can show a rate which rises too fast,
// or an error that takes longer than a probe to come, and those are remedied too. It returns the last run.
func (f *fixer) mend() (*record.Run, error) {
	for {
		if err := f.liftLimits(); err != nil {
			return nil, err
		}
		run, err := f.run(f.design)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(run.Summary.Findings, func(finding rules.Finding) bool {
			late := finding.Severity == rules.Error && remedies[finding.Rule] != nil && len(f.remedies) < maxRemedies
			return (finding.Rule == rampRule || late) && f.tried[finding.Fingerprint] == 0
		})
		if at < 0 {
			return run, nil
		}
		finding := run.Summary.Findings[at]
		remedy := remedies[finding.Rule]
		if f.tried[finding.Fingerprint]++; finding.Rule == rampRule {
			remedy = ramp
		}
		if kept, err := f.try(fault{finding, run, f.targetFor(finding.Collection)}, remedy); !kept {
			return run, err
		}
	}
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
	if f.shardedFor > 0 {
		f.notes = append(f.notes, fmt.Sprintf("Shards are sized for up to %s starts a second. For more, give --target.", words.Number(f.shardedFor)))
	}
	summary.Notes = append(summary.Notes, f.notes...)
	summary.Gates = capacity.Judge(summary, f.design.Gates, f.design)
}
