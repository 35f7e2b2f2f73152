package scenario

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/input"
)

const maxAttempts = 100

var (
	flowKeys = []string{"rate", "steps", "client", "distance", "retries"}
	// Gates begin with a flow's name or with one of these.
	reservedNames = []string{"total", "findings", "billing", "rows", "capacity"}
)

func (r *reader) readFlows(node *input.Node) (names []string) {
	keys, bodies := r.Map(node)
	if len(keys) == 0 && (node.Is(input.Map) || node.Is(input.Null)) {
		r.Problem(node.Position, "a scenario needs at least one flow")
	}
	r.stepNeeds = map[*Step][]reference{}
	work := 0.0
	for i, key := range keys {
		names = append(names, key.Text)
		if key.Text == "" || slices.Contains(reservedNames, key.Text) {
			r.Problem(key.Position, "a flow cannot be named %s, which gates use for something else", key)
		}
		if !r.Expect(bodies[i], input.Map, `a flow, with "rate" and "steps"`) {
			continue
		}
		flow := r.readFlow(key.Text, bodies[i])
		r.scenario.Flows = append(r.scenario.Flows, flow)

		if work += flow.Schedule.Starts() * documents(flow.Steps); work > MaxWork {
			r.Problem(key.Position, "with this flow the run touches %.3g documents, and the limit is %.3g; lower a rate or shorten the run", work, float64(MaxWork))
			work = 0
		}
	}
	return names
}

func (r *reader) readFlow(name string, body *input.Node) *Flow {
	r.Object(body, flowKeys...)
	r.flow = &Flow{
		Name:     name,
		Schedule: r.schedule(r.Require(body, "rate")),
		Mobile:   choice(r, body.Get("client"), "client", "server", "mobile") == "mobile",
		Distance: r.Duration(body.Get("distance"), 0, time.Minute, 0),
		Retries:  int(r.Int(body.Get("retries"), 0, maxAttempts, 0)),
	}
	r.flow.Steps = r.steps(r.Require(body, "steps"))
	r.checkNesting(r.flow.Steps, nil)
	return r.flow
}

// documents is how many documents steps name, repeats included. A query counts as one.
func documents(steps []*Step) float64 {
	total := 0.0
	for _, step := range steps {
		total += float64(step.Repeat) * max(1, documents(step.Steps))
	}
	return total
}
