package flow

import (
	"fmt"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// step is a scenario's step, with its generators.
type step struct {
	*scenario.Step
	label      uint64
	collection *collection
	pick       *picker
	kind       target.WriteKind
	condition  target.Condition
	fields     generate.Fields
	edits      []edit
	queries    *scenario.QueryMaker
	steps      []*step
	// certain says that neither it nor any step inside it is left to chance.
	certain bool
	progress
}

// progress is what a step remembers from one start to the next.
type progress struct {
	// cursors is the last result seen, for each parent and set of equalities.
	cursors map[string]string
	// A bulk writer's throttle began at one time, and next lets writes through at another.
	throttling            bool
	throttleBegan, freeAt time.Duration
}

type edit struct {
	path    document.FieldPath
	action  document.Action
	operand generate.Field
}

func (w *Workload) compile(sources []*scenario.Step) []*step {
	var steps []*step
	alike := map[string]int{}
	for _, source := range sources {
		s := &step{Step: source, steps: w.compile(source.Steps), pick: newPicker(source.Pick)}
		s.certain = s.Chance == 1 && !slices.ContainsFunc(s.steps, func(inner *step) bool { return !inner.certain })
		identity := string(source.Verb)
		if source.Collection != nil {
			identity += " " + source.Collection.Path
			s.collection = w.collections[source.Collection.Path]
			s.compileGenerators()
		}
		// Labelled by what it does, not by its place, so that adding a step leaves the others' draws alone.
		alike[identity]++
		s.label = random.Label(fmt.Sprint(identity, " ", alike[identity]))
		steps, w.steps = append(steps, s), append(w.steps, s)
	}
	return steps
}

func (s *step) compileGenerators() {
	shared := s.collection.fields
	for _, e := range s.Edits {
		s.edits = append(s.edits, edit{e.Path, e.Action, generate.NewField(e.Path.String(), e.Operand)})
	}
	switch {
	case s.Verb == scenario.Create:
		s.kind, s.condition, s.pick, s.fields = target.Set, target.IfAbsent, pickNew, s.Fields.NewFields(shared)
	case s.Verb == scenario.Set:
		s.kind, s.fields = target.Set, s.Fields.NewFields(shared)
	case s.Verb == scenario.Delete || s.Search != nil && s.Search.Then == scenario.ThenDelete:
		s.kind = target.Delete
	case s.Upsert:
		s.kind = target.Merge
	default:
		s.kind, s.condition = target.Merge, target.IfPresent
	}
	for i := 0; s.Verb == scenario.Update && len(s.Edits) == 0 && i < len(shared); i++ {
		s.edits = append(s.edits, edit{document.FieldPath{shared[i].Name}, document.Assign, shared[i]})
	}
	if s.Search != nil {
		s.queries = s.Search.NewMaker()
	}
}

// stream returns the draws for one round of the step.
func (s *step) stream(outer random.Stream, round int) random.Stream {
	return outer.Fork(s.label + uint64(round))
}

// happens decides whether a round of the step is done at all.
func (s *step) happens(stream random.Stream) bool {
	if s.Chance == 1 {
		return true
	}
	stream = stream.Fork(0)
	return stream.Float() < s.Chance
}

// reads reports whether the step is a get, or a batch of them.
func (s *step) reads() bool {
	return s.Verb == scenario.Get || s.Verb == scenario.Batch && s.steps[0].Verb == scenario.Get
}
