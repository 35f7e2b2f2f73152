package capacity

import (
	"context"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// A probe lasts as long as a budget of work allows. Work is counted, not timed, so that an answer is the same
// on every machine. Its unit is one index row written, of which a core simulates about ten million a second.
const (
	totalBudget, flowBudget = 1e6, 2.5e5
	// A probe that is longer by this much shows what builds up over time.
	longerBy = 20
	// No probe, with its warm-up, is larger than this.
	largestProbe, largestFlowProbe = 400e6, 20e6

	startWork, documentWork, queryWork, readWork, notificationWork, bytesPerWork = 3, 8, 30, 3, 0.5, 400
	// guessedWork stands for a document's until a probe has shown it.
	guessedWork = 50

	// The rules see an edge in one window, or in half of one if the traffic is heavy.
	shortest, heavyWork = evidence.Window, 2e6
	// A queue that grows by a thirtieth of a second each second takes this long to pass a second.
	settling = 30 * time.Second

	// A warm-up is thinned as far as leaves it this many starts a second, or fewer large ones, and to no less than one in maxStride.
	thinnedRate, fewestThinned, maxStride = 500, 4, 8
)

// probe is a run at one steady rate.
type probe struct {
	rate   float64
	run    *record.Run
	broken []record.Gate
}

func (p *probe) passes() bool { return len(p.broken) == 0 && p.run.Summary.Count(rules.Error) == 0 }

// slow reports whether most starts took so long that a limit is probably near.
func (p *probe) slow() bool {
	const millis = 300
	median := p.run.Summary.Total.Latency.P50
	return median != nil && *median > millis
}

type prober struct {
	ctx        context.Context
	scenario   *scenario.Scenario
	conditions []string
	options    Options
	// rateOf is a flow's rate in the probe at a rate.
	rateOf func(flow *scenario.Flow, rate float64) float64
	flow   string

	budget, largest float64
	least           time.Duration // the length of the shortest probe
	// work is that of one start, as last seen.
	work float64
}

func newProber(ctx context.Context, s *scenario.Scenario, conditions []string, options Options, rateOf func(*scenario.Flow, float64) float64) *prober {
	p := &prober{ctx: ctx, scenario: s, conditions: conditions, options: options, rateOf: rateOf, budget: totalBudget, largest: largestProbe, least: shortest}
	p.work = max(s.Steady(time.Second, func(flow *scenario.Flow) float64 { return rateOf(flow, 1) }).Work(), 1) * guessedWork
	return p
}

// at returns the scenario of a probe. It has no guesses, since a limit that rests on one still limits.
func (p *prober) at(rate float64, length time.Duration) *scenario.Scenario {
	s := p.scenario.Steady(length, func(flow *scenario.Flow) float64 { return p.rateOf(flow, rate) })
	s.Warm, s.MeasureAfter, s.Faults, s.Reconnects, s.Gates, s.Guesses = true, 0, nil, nil, nil, nil
	s.Listeners, s.WarmStride = nil, p.warmStride(rate)
	for _, listener := range p.scenario.Listeners {
		established := *listener
		established.Start, established.Over = 0, 0
		s.Listeners = append(s.Listeners, &established)
	}
	return s
}

func (p *prober) length(rate float64) time.Duration {
	affordable := time.Duration(min(p.budget/(rate*p.work), scenario.MaxDuration.Seconds()) * float64(time.Second))
	least := p.least
	if rate*p.work > heavyWork || p.flow != "" && rate == p.options.MaxRate && rate*p.work > heavyWork/10 {
		least /= 2
	}
	return min(max(affordable.Truncate(shortest), least), p.scenario.Duration)
}

func (p *prober) warmStride(rate float64) int {
	stride := 1
	for stride < maxStride && rate >= float64(2*stride)*max(thinnedRate/max(p.work/guessedWork, 1), fewestThinned) {
		stride *= 2
	}
	return stride
}

// fastest returns the highest rate, up to most, at which the shortest probe has no more than the given work.
func (p *prober) fastest(work, most float64) float64 {
	for rate := most; ; rate = roundDown(rate * 0.9) {
		if rate*p.work*(simulate.RehearsalLength/time.Duration(p.warmStride(rate))+shortest).Seconds() <= work {
			return rate
		}
	}
}

func (p *prober) probe(rate float64) (*probe, error) {
	if p.options.Progress != nil {
		p.options.Progress(p.flow, rate)
	}
	s := p.at(rate, p.length(rate))
	run, err := analyzer.Simulate(p.ctx, s, analyzer.Options{Memory: p.options.Memory})
	if err != nil {
		return nil, err
	}
	if run.Summary.Interrupted {
		return nil, p.ctx.Err()
	}
	result := &probe{rate: rate, run: run}
	for _, judged := range Judge(&run.Summary, p.conditions, s) {
		// A flow that is too rare to start in so short a run has no data, and has broken nothing.
		if !judged.Passed && judged.Value != nil {
			result.broken = append(result.broken, judged)
		}
	}
	if run.Summary.Total.OK > run.Summary.Total.Failed {
		p.work = workOf(run) / (rate * s.Duration.Seconds())
	}
	return result, nil
}

func workOf(run *record.Run) float64 {
	s := &run.Summary
	work := float64(s.Total.Scheduled*startWork + s.Rows.DocumentWrites*documentWork + s.Rows.IndexWrites)
	for name := range s.Flows {
		work += float64(s.Billing.Flows[name].Reads * readWork)
	}
	for _, listener := range s.Listeners {
		work += float64(listener.Notifications) * notificationWork
	}
	for _, c := range run.Evidence.Collections {
		work += float64(c.Writes) * float64(c.Largest) / bytesPerWork
		for _, q := range c.Queries {
			work += float64(q.Count * queryWork)
		}
	}
	return work
}
