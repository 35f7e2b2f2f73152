package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/schedule"
)

const (
	defaultAttempts = 5         // as in the SDKs
	maxStale        = time.Hour // Firestore's, without point-in-time recovery
)

var (
	// verbs is in the order in which they are looked for. "set" is last, because
	// it is also the key for an update's changes.
	verbs      = []Verb{Create, Update, Delete, Get, Query, Count, Batch, Transaction, Parallel, Bulk, Pause, Set}
	commonKeys = []string{"repeat", "chance"}
	searchKeys = []string{"group", "where", "order_by", "limit", "offset", "start_at", "start_after", "end_at", "end_before", "sum", "avg", "stale"}
	stepKeys   = map[Verb][]string{
		Create:      {"fields"},
		Set:         {"pick", "fields"},
		Update:      {"pick", "set", "upsert"},
		Delete:      {"pick"},
		Get:         {"pick", "stale", "if_missing"},
		Query:       slices.Concat(searchKeys, []string{"select", "nearest", "cursor", "pages", "page_by", "then", "with"}),
		Count:       searchKeys,
		Transaction: {"attempts", "read_only"},
		Bulk:        {"ramp", "to"},
	}

	// The throttle of the Node SDK's BulkWriter.
	bulkRamp = schedule.Ramp{Start: 500, Percent: 50, Every: 5 * time.Minute, Ceiling: 10_000}
)

func (r *reader) steps(list *input.Node) []*Step {
	items := r.List(list)
	if len(items) == 0 && (list.Is(input.List) || list.Is(input.Null)) {
		r.Problem(list.Position, "expected at least one step")
	}
	var steps []*Step
	for _, node := range items {
		if step := r.step(node); step != nil {
			steps = append(steps, step)
		}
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
	step := &Step{
		Position: node.Position,
		Verb:     verbs[at],
		Repeat:   int(r.Int(node.Get("repeat"), 1, MaxPreload, 1)),
		Chance:   r.Number(node.Get("chance"), 0, 1, 1),
		Stale:    r.Duration(node.Get("stale"), 0, maxStale, 0),
	}
	r.scenario.LookBack = max(r.scenario.LookBack, step.Stale)
	r.Object(node, slices.Concat([]string{string(step.Verb)}, stepKeys[step.Verb], commonKeys)...)
	switch subject := node.Get(string(step.Verb)); step.Verb {
	case Pause:
		step.Length = r.Duration(subject, 0, MaxDuration, 0)
	case Batch, Transaction, Parallel, Bulk:
		r.readBlock(step, node, subject)
	case Query, Count:
		r.readSearch(step, node, subject)
	default:
		r.readDocumentStep(step, node, subject)
	}
	return step
}

func (r *reader) readBlock(step *Step, node, subject *input.Node) {
	if step.Steps = r.steps(subject); step.Verb != Bulk && documents(step.Steps) > MaxRepeat {
		r.Problem(step.Position, "this %s names %.0f documents, and the limit is %d", step.Verb, documents(step.Steps), MaxRepeat)
	}
	step.Attempts = int(r.Int(node.Get("attempts"), 1, maxAttempts, defaultAttempts))
	if step.ReadOnly = r.Bool(node.Get("read_only")); step.ReadOnly {
		r.scenario.LookBack = max(r.scenario.LookBack, r.scenario.Profile.TransactionDeadline)
	}
	if step.Verb == Bulk {
		if step.Ramp = r.ramp(node, bulkRamp); step.Ramp.Ceiling < 1 {
			r.Problem(node.Get("to").Position, "a bulk writer sends at least 1 write a second")
		}
	}
}

func (r *reader) readDocumentStep(step *Step, node, subject *input.Node) {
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
	step.Steps = r.steps(node.Get("if_missing"))
}

func (r *reader) unknownStep(node *input.Node) {
	for _, key := range node.Keys {
		if meant := input.Nearest(key.Text, names(verbs)); meant != "" && meant != key.Text {
			r.Problem(key.Position, "unknown step %s; did you mean %q?", key, meant)
			return
		}
	}
	r.Problem(node.Position, "a step begins with one of %s", strings.Join(names(verbs), ", "))
}
