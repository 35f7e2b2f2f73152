package capacity

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// maxWorkers bounds the flows that are searched at once, since each holds a database.
const maxWorkers = 4

// mostFlows bounds those that get a ceiling of their own, since each takes about a second.
const mostFlows = 40

// AddFlows searches for the ceiling of each flow without the others.
func (r *Result) AddFlows(ctx context.Context, s *scenario.Scenario, options Options) error {
	c := r.Run.Summary.Capacity
	c.Flows = map[string]record.Ceiling{}
	flows := slices.DeleteFunc(slices.Clone(s.Flows), func(flow *scenario.Flow) bool { return flow.Schedule.Peak() == 0 })
	if len(flows) == 1 {
		c.Flows[flows[0].Name] = c.Ceiling
		return nil
	}
	if len(flows) > mostFlows {
		flows = foremost(flows, c.Limit)
		r.Run.Summary.Notes = append(r.Run.Summary.Notes,
			fmt.Sprintf("Only %d flows were tried alone: those that use the limiting collection, and then the busiest.", mostFlows))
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

// foremost chooses among too many flows.
func foremost(flows []*scenario.Flow, limit *rules.Finding) []*scenario.Flow {
	rank := func(flow *scenario.Flow) int {
		rank := 1
		scenario.EachStep(flow.Steps, func(step *scenario.Step) {
			if limit != nil && step.Collection != nil && step.Collection.LastID() == limit.Collection {
				rank = 0
			}
		})
		return rank
	}
	slices.SortStableFunc(flows, func(a, b *scenario.Flow) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(b.Schedule.Peak(), a.Schedule.Peak()))
	})
	return flows[:mostFlows]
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
