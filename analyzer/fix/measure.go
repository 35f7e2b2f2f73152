package fix

import (
	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/capacity"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// search starts from the capacity that was last found.
func (f *fixer) search(design *scenario.Scenario, hasty bool) (*capacity.Result, error) {
	options := f.options.Options
	options.Near, options.Hasty = f.capacity().Rate, hasty
	return capacity.Total(f.ctx, design, options)
}

// settle makes a whole search.
func (f *fixer) settle() error {
	found, err := f.search(f.design, false)
	if err != nil {
		return err
	}
	last := len(f.remedies) - 1
	if !sameLimit(f.found, found) {
		f.limitedSince = last
	}
	f.adopt(found)
	f.remedies[last].After = standing(f.capacity())
	return nil
}

// adopt takes a result. A whole search's answer replaces rough ones for the same limit, or the last step would seem to have moved it.
func (f *fixer) adopt(found *capacity.Result) {
	rate := found.Run.Summary.Capacity.Rate
	for i := f.limitedSince; f.found.Rough && !found.Rough && i < len(f.remedies)-1; i++ {
		f.remedies[i].After.Rate, f.remedies[i+1].Before.Rate = rate, rate
	}
	f.found = found
}

func sameLimit(a, b *capacity.Result) bool {
	first, second := a.Run.Summary.Capacity.Limit, b.Run.Summary.Capacity.Limit
	return first != nil && second != nil && first.Fingerprint == second.Fingerprint
}

// measure searches afresh only if a remedy is in the collection that has the limit. Most are not, and cannot raise it.
func (f *fixer) measure(changed *scenario.Scenario, remedied fault) (*capacity.Result, error) {
	switch limit := f.capacity().Limit; {
	case remedied.Rule == rampRule: // a warm database does not care how it became so
		return f.found, nil
	case limit != nil && limit.Rule != capacity.GateRule && limit.Collection != remedied.Collection:
		return f.found.Recheck(f.ctx, changed, f.options.Options)
	}
	return f.search(changed, true)
}

func (f *fixer) capacity() *record.Capacity { return f.found.Run.Summary.Capacity }

func standing(c *record.Capacity) record.Standing {
	bill := c.PeakMonthUSD
	if c.TestMix && c.Rate > 0 {
		bill = c.MonthUSD * pricedRate / c.Rate
	} else if c.TestMix {
		bill *= pricedRate / c.Peak
	}
	return record.Standing{Rate: c.Rate, Limited: c.Limited, MonthUSD: bill}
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
