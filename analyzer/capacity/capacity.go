// Package capacity finds the highest steady rate that a scenario sustains, by
// simulating short probes on a warm database.
package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// DefaultMaxRate is the starts a second at which a search stops, unless told otherwise.
const DefaultMaxRate = 20_000

// How close a passing and a failing rate must come.
const totalTolerance, flowTolerance = 1.05, 1.1

// Options is how to search.
type Options struct {
	MaxRate float64
	// Near, if set, is where the answer is expected to be.
	Near float64
	// Hasty spares the longer probe under a documented limit, which is about to be remedied.
	Hasty bool
	// Memory is the bytes available; 0 refuses no probe.
	Memory uint64
	// Progress, if set, is told of each probe before it runs. flow is empty for all together.
	Progress func(flow string, rate float64)
}

// Result is what a search found.
type Result struct {
	// Run is the probe at the capacity, or the slowest one if none passed. Its summary has the Capacity.
	Run *record.Run
	// Beyond is the probe that showed the limit, or nil.
	Beyond *record.Run
	// Rough says that a whole search may differ: the limit was carried over, or the answer was not tried for longer.
	Rough bool
}

// Find searches for the capacity of s, and for each flow's own.
func Find(ctx context.Context, s *scenario.Scenario, options Options) (*Result, error) {
	result, err := Total(ctx, s, options)
	if err != nil {
		return nil, err
	}
	return result, result.AddFlows(ctx, s, options)
}

// Total is Find without the flows' own ceilings.
func Total(ctx context.Context, s *scenario.Scenario, options Options) (*Result, error) {
	peak := s.Peak()
	if peak == 0 {
		return nil, errors.New("every flow's rate is 0, so there is nothing to multiply")
	}
	held, ignored := conditions(s)
	total := &search{
		prober:    newProber(ctx, s, held, options, func(flow *scenario.Flow, rate float64) float64 { return flow.Schedule.Peak() * rate / peak }),
		tolerance: totalTolerance, most: options.MaxRate, stride: stride,
	}
	first, err := total.try(min(peak, options.MaxRate))
	if err != nil {
		return nil, err
	}
	if total.failed == nil && options.Near > first.rate {
		total.stride = 2
		if err := total.tryNear(options.Near); err != nil {
			return nil, err
		}
	}
	ceiling, err := total.find()
	if err != nil {
		return nil, err
	}

	result := &Result{Run: cmp.Or(total.passed, total.failed).run, Rough: total.hurried}
	if total.cause != nil {
		result.Beyond = total.cause.run
	}
	// A request that fails is not billed, so an overloaded probe would make the peak look cheap.
	priced := first
	if first.run.Summary.Total.Failed > 0 {
		priced = cmp.Or(total.passed, total.failed)
	}
	summary := &result.Run.Summary
	summary.Capacity = &record.Capacity{
		Ceiling: ceiling, MaxRate: options.MaxRate, Peak: peak, Conditions: held, TestMix: s.RatesGuessed(),
		PeakMonthUSD: priced.run.Summary.Billing.Month.USD * peak / priced.rate,
	}
	if total.passed != nil {
		summary.Capacity.MonthUSD = summary.Billing.Month.USD
	}
	for i := range summary.Findings {
		summary.Findings[i] = analyzer.Soften(summary.Findings[i], s.Guesses)
	}
	for _, expr := range ignored {
		summary.Notes = append(summary.Notes, fmt.Sprintf("The gate %s was left out: its figure depends on the length of a run.", expr))
	}
	if !ceiling.Limited && ceiling.Rate < options.MaxRate {
		summary.Notes = append(summary.Notes, fmt.Sprintf("The search stopped at %s a second, where a probe becomes too large to simulate.", words.Number(ceiling.Rate)))
	}
	summary.Gates = Judge(summary, slices.DeleteFunc(slices.Clone(s.Gates), func(expr string) bool { return slices.Contains(ignored, expr) }), s)
	return result, nil
}

// Recheck is Total for a scenario that has changed in something other than what limited it. If the rate that r
// found still holds, which one probe shows, nothing higher is tried and r's limit is carried over.
func (r *Result) Recheck(ctx context.Context, s *scenario.Scenario, options Options) (*Result, error) {
	before, most := r.Run.Summary.Capacity, options.MaxRate
	if options.Near = before.Rate; before.Limited && before.Rate > 0 {
		options.MaxRate = before.Rate
	}
	result, err := Total(ctx, s, options)
	if err != nil {
		return nil, err
	}
	c := result.Run.Summary.Capacity
	if c.MaxRate = most; before.Limited && !c.Limited && c.Rate == before.Rate {
		c.Ceiling, result.Beyond, result.Rough = before.Ceiling, r.Beyond, true
	}
	return result, nil
}

// Judge evaluates some of a scenario's gates on a summary.
func Judge(summary *record.Summary, gates []string, s *scenario.Scenario) []record.Gate {
	judged := []record.Gate{}
	for _, expr := range gates {
		// One that does not parse is about a flow that s has been cut down to leave out.
		if parsed, err := gate.Parse(expr, s.FlowNames(), s.ListenerNames()); err == nil {
			judged = append(judged, parsed.Judge(summary))
		}
	}
	return judged
}
