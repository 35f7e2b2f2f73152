package flow

import (
	"fmt"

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
	fields     generate.Fields
	edits      []edit
	steps      []*step
}

type edit struct {
	path    document.FieldPath
	action  document.Action
	operand generate.Field
}

var writeKinds = map[scenario.Verb]target.WriteKind{
	scenario.Create: target.Create, scenario.Set: target.Set, scenario.Update: target.Update, scenario.Delete: target.Delete,
}

func (w *Workload) compile(sources []*scenario.Step) []*step {
	var steps []*step
	alike := map[string]int{}
	for _, source := range sources {
		s := &step{Step: source, steps: w.compile(source.Steps)}
		identity := string(source.Verb)
		if source.Collection != nil {
			identity += " " + source.Collection.Path
			s.compileWrite(w.collections[source.Collection.Path])
		}
		// Labelled by what it does, not by its place, so that adding a step leaves the others' draws alone.
		alike[identity]++
		s.label = random.Label(fmt.Sprint(identity, " ", alike[identity]))
		steps = append(steps, s)
	}
	return steps
}

func (s *step) compileWrite(c *collection) {
	s.collection, s.kind, s.pick = c, writeKinds[s.Verb], newPicker(s.Pick)
	switch s.Verb {
	case scenario.Create:
		s.pick = pickNew
		fallthrough
	case scenario.Set:
		s.fields = s.Fields.NewFields(c.fields)
	case scenario.Update:
		if s.Upsert {
			s.kind = target.Merge
		}
		for _, e := range s.Edits {
			s.edits = append(s.edits, edit{e.Path, e.Action, generate.NewField(e.Path.String(), e.Operand)})
		}
		for i := 0; len(s.Edits) == 0 && i < len(c.fields); i++ {
			s.edits = append(s.edits, edit{document.FieldPath{c.fields[i].Name}, document.Assign, c.fields[i]})
		}
	}
}
