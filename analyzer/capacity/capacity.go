// Package capacity finds the highest steady rate that a scenario sustains, by
// simulating short probes on a warm database.
package capacity

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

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

// maxWorkers bounds the flows that are searched at once, since each holds a database.
const maxWorkers = 4

// Options is how to search.
type Options struct {
	MaxRate float64
	// Near, if set, is where the answer is expected to be.
	Near float64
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
		if _, err := total.try(options.Near); err != nil {
			return nil, err
		}
	}
	ceiling, err := total.find()
	if err != nil {
		return nil, err
	}

	result := &Result{Run: cmp.Or(total.passed, total.failed).run}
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

// AddFlows searches for the ceiling of each flow without the others.
func (r *Result) AddFlows(ctx context.Context, s *scenario.Scenario, options Options) error {
	c := r.Run.Summary.Capacity
	c.Flows = map[string]record.Ceiling{}
	flows := slices.DeleteFunc(slices.Clone(s.Flows), func(flow *scenario.Flow) bool { return flow.Schedule.Peak() == 0 })
	if len(flows) == 1 {
		c.Flows[flows[0].Name] = c.Ceiling
		return nil
	}
	workers := min(runtime.GOMAXPROCS(0), maxWorkers, len(flows))
	options.Memory /= uint64(workers)
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for _, flow := range flows {
		group.Go(func() error {
			ceiling, err := flowCeiling(ctx, s, flow, c, options)
			mutex.Lock()
			defer mutex.Unlock()
			c.Flows[flow.Name] = ceiling
			return err
		})
	}
	return group.Wait()
}

func flowCeiling(ctx context.Context, s *scenario.Scenario, flow *scenario.Flow, total *record.Capacity, options Options) (record.Ceiling, error) {
	shareOf := func(of *scenario.Flow) float64 { return of.Schedule.Peak() / total.Peak * total.Rate }
	alone := s.Only([]*scenario.Flow{flow})
	// A gate on another flow's latency must not stand in for the default.
	alone.Gates = slices.DeleteFunc(slices.Clone(s.Gates), func(expr string) bool {
		_, err := gate.Parse(expr, alone.FlowNames(), alone.ListenerNames())
		return err != nil
	})
	held, _ := conditions(alone)
	p := newProber(ctx, lighter(s.Only(withSuppliers(s, flow))), held, options, func(of *scenario.Flow, rate float64) float64 {
		if of == flow {
			return rate
		}
		// A supplier keeps pace only as far as it is known to be clear of its own limit.
		return min(of.Schedule.Peak()*rate/flow.Schedule.Peak(), shareOf(of)/2)
	})
	p.flow, p.budget, p.largest = flow.Name, flowBudget, largestFlowProbe
	own := &search{prober: p, tolerance: flowTolerance, most: options.MaxRate, stride: stride}
	first := max(roundDown(shareOf(flow)), own.stepUp(0))
	if 2*first > options.MaxRate {
		first = options.MaxRate
	}
	if _, err := own.try(own.fastest(own.largest, first)); err != nil {
		return record.Ceiling{}, err
	}
	ceiling, err := own.find()
	// What it did beside the others it can do alone, though a coarser search may stop short of that.
	if ceiling.Rate > 0 {
		ceiling.Rate = max(ceiling.Rate, roundDown(shareOf(flow)))
	}
	return ceiling, err
}

// lighter cuts down the preloads that are only drawn from evenly, one document at a time. Past some size those
// change nothing, and loading them again for each probe would take most of the time.
func lighter(s *scenario.Scenario) *scenario.Scenario {
	const ample = 30_000
	even := true
	s.EachStep(func(step *scenario.Step) {
		even = even && step.Search == nil && step.Verb != scenario.Delete && step.Verb != scenario.Transaction &&
			step.Pick.Kind != scenario.Zipfian && step.Pick.Kind != scenario.Latest
	})
	if !even || slices.ContainsFunc(s.Collections, func(c *scenario.Collection) bool { return c.Parent != nil }) {
		return s
	}
	for i, c := range s.Collections {
		if c.Pick.Kind == scenario.Uniform && c.Preload > ample {
			s.Collections[i] = new(*c)
			s.Collections[i].Preload = ample
		}
	}
	return s
}

// withSuppliers returns a flow, and those that create the documents without which it would have nothing to do.
func withSuppliers(s *scenario.Scenario, flow *scenario.Flow) []*scenario.Flow {
	does := func(f *scenario.Flow, c *scenario.Collection, what func(*scenario.Step) bool) (found bool) {
		scenario.EachStep(f.Steps, func(step *scenario.Step) { found = found || step.Reaches(c) && what(step) })
		return found
	}
	deletes := func(step *scenario.Step) bool { return step.Search != nil && step.Search.Then == scenario.ThenDelete }
	flows := []*scenario.Flow{flow}
	for i := 0; i < len(flows); i++ {
		for _, c := range s.Only(flows[i : i+1]).Collections {
			if does(flows[i], c, (*scenario.Step).Adds) || c.Preload > 0 && !does(flows[i], c, deletes) {
				continue
			}
			for _, other := range s.Flows {
				if does(other, c, (*scenario.Step).Adds) && !slices.Contains(flows, other) {
					flows = append(flows, other)
				}
			}
		}
	}
	return flows
}
