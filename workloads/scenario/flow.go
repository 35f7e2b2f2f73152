package scenario

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/input"
)

var (
	flowKeys = []string{"rate", "steps"}
	// verbs is in the order in which they are looked for. "set" is last, because
	// it is also the key for an update's changes.
	verbs    = []Verb{Create, Update, Delete, Batch, Pause, Set}
	stepKeys = map[Verb][]string{
		Create: {"fields", "repeat"},
		Set:    {"pick", "fields", "repeat"},
		Update: {"pick", "set", "upsert", "repeat"},
		Delete: {"pick", "repeat"},
		Batch:  {"repeat"},
		Pause:  {},
	}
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
		r.Object(bodies[i], flowKeys...)
		flow := &Flow{Name: key.Text, Schedule: r.schedule(r.Require(bodies[i], "rate")), Steps: r.steps(r.Require(bodies[i], "steps"), nil)}
		r.scenario.Flows = append(r.scenario.Flows, flow)

		if work += flow.Schedule.Starts() * Documents(flow.Steps); work > MaxWork {
			r.Problem(key.Position, "with this flow the run touches %.3g documents, and the limit is %.3g; lower a rate or shorten the run", work, float64(MaxWork))
			work = 0
		}
	}
	return names
}

// Documents is how many documents steps name, repeats included.
func Documents(steps []*Step) float64 {
	total := 0.0
	for _, step := range steps {
		total += float64(step.Repeat) * max(1, Documents(step.Steps))
	}
	return total
}

// steps reads the steps of a flow, or of the block outer.
func (r *reader) steps(list *input.Node, outer *Step) []*Step {
	items := r.List(list)
	if len(items) == 0 && (list.Is(input.List) || list.Is(input.Null)) {
		r.Problem(list.Position, "expected at least one step")
	}
	var steps []*Step
	for _, node := range items {
		step := r.step(node)
		if step == nil {
			continue
		}
		if outer != nil && step.Collection == nil && (step.Verb == Batch || step.Verb == Pause) {
			r.Problem(step.Position, "a %s cannot hold a %s", outer.Verb, step.Verb)
		}
		steps = append(steps, step)
	}
	return steps
}

func (r *reader) step(node *input.Node) *Step {
	if !r.Expect(node, input.Map, `a step such as "create: orders"`) {
		return nil
	}
	at := slices.IndexFunc(verbs, func(verb Verb) bool { return node.Get(string(verb)) != nil })
	if at < 0 || verbs[at] == Set && node.Get("set").Is(input.Map) {
		r.unknownStep(node)
		return nil
	}
	step := &Step{Position: node.Position, Verb: verbs[at], Repeat: int(r.Int(node.Get("repeat"), 1, MaxRepeat, 1))}
	r.Object(node, append([]string{string(step.Verb)}, stepKeys[step.Verb]...)...)
	switch subject := node.Get(string(step.Verb)); step.Verb {
	case Pause:
		step.Length = r.Duration(subject, 0, MaxDuration, 0)
	case Batch:
		if step.Steps = r.steps(subject, step); Documents(step.Steps) > MaxRepeat {
			r.Problem(step.Position, "this batch has %.0f writes, and the limit is %d", Documents(step.Steps), MaxRepeat)
		}
	default:
		r.readWrite(step, node, subject)
	}
	return step
}

func (r *reader) readWrite(step *Step, node, subject *input.Node) {
	if r.Expect(subject, input.String, "a collection") {
		step.Collection = r.collection(subject.Text, subject.Position)
	}
	if pick := node.Get("pick"); pick != nil {
		step.Pick = r.pick(pick)
	}
	step.Fields = r.fields(node.Get("fields"))
	if step.Verb == Update {
		step.Edits, step.Upsert = r.edits(node.Get("set")), r.Bool(node.Get("upsert"))
	}
	r.stepNeeds[step], r.references = r.references, nil
}

func (r *reader) unknownStep(node *input.Node) {
	names := make([]string, len(verbs))
	for i, verb := range verbs {
		names[i] = string(verb)
	}
	for _, key := range node.Keys {
		if meant := input.Nearest(key.Text, names); meant != "" && meant != key.Text {
			r.Problem(key.Position, "unknown step %s; did you mean %q?", key, meant)
			return
		}
	}
	r.Problem(node.Position, "a step begins with one of %s", strings.Join(names, ", "))
}
