package scenario

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/workloads/schedule"
)

// Peak is the sum of the flows' highest rates.
func (s *Scenario) Peak() float64 {
	total := 0.0
	for _, flow := range s.Flows {
		total += flow.Schedule.Peak()
	}
	return total
}

// Steady returns a copy of s that lasts for length, with each flow held at the rate that is given for it.
func (s *Scenario) Steady(length time.Duration, rateOf func(*Flow) float64) *Scenario {
	steady := *s
	steady.Duration, steady.Flows = length, nil
	for _, flow := range s.Flows {
		held, rate := *flow, rateOf(flow)
		held.Schedule = schedule.Schedule{{From: rate, To: rate, Length: length}}
		steady.Flows = append(steady.Flows, &held)
	}
	return &steady
}

// AtRate returns a copy of s in which the flows hold their peaks' shares of a total rate. The peak must be above 0.
func (s *Scenario) AtRate(length time.Duration, total float64) *Scenario {
	factor := total / s.Peak()
	return s.Steady(length, func(flow *Flow) float64 { return flow.Schedule.Peak() * factor })
}

// Work is how many documents the whole run names. A query counts as one.
func (s *Scenario) Work() float64 {
	work := 0.0
	for _, flow := range s.Flows {
		work += flow.Schedule.Starts() * documents(flow.Steps)
	}
	return work
}

// EachStep visits the steps of every flow and listener, at every depth.
func (s *Scenario) EachStep(visit func(*Step)) {
	for _, flow := range s.Flows {
		EachStep(flow.Steps, visit)
	}
	for _, listener := range s.Listeners {
		visit(listener.Step)
	}
}

// Only returns a copy of s with some of its flows, the listeners to what they use, and the collections that those need.
func (s *Scenario) Only(flows []*Flow) *Scenario {
	part, used := *s, map[*Collection]bool{}
	var use func(c *Collection)
	use = func(c *Collection) {
		if c != nil && !used[c] {
			used[c] = true
			for _, need := range s.needs[c] {
				use(need.to)
			}
		}
	}
	useStep := func(step *Step) {
		for _, c := range s.Collections {
			if step.Reaches(c) {
				use(c)
			}
		}
		for _, need := range s.stepNeeds[step] {
			use(need.to)
		}
	}
	for _, flow := range flows {
		EachStep(flow.Steps, useStep)
	}
	part.Flows = flows
	part.Listeners = slices.DeleteFunc(slices.Clone(s.Listeners), func(l *Listener) bool { return !used[l.Step.Collection] })
	for _, listener := range part.Listeners {
		useStep(listener.Step)
	}
	part.Collections = slices.DeleteFunc(slices.Clone(s.Collections), func(c *Collection) bool { return !used[c] })
	return &part
}

// Reaches reports whether the step itself reads or writes documents in c.
func (s *Step) Reaches(c *Collection) bool {
	return s.Collection == c || s.Search != nil && s.Search.Group && s.Collection.LastID() == c.LastID()
}

// Adds reports whether the step may make a new document.
func (s *Step) Adds() bool {
	kind := s.Pick.Kind
	if kind == Current && s.Collection != nil {
		kind = s.Collection.Pick.Kind
	}
	return s.Verb == Create || (s.Verb == Set || s.Upsert) && kind >= New
}
