package scenario

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/query"
)

// resolveUses works out what the flows do with each collection, and checks
// that there is something to draw wherever a document is drawn.
func (r *reader) resolveUses() {
	s := &r.scenario
	if r.orderCollections(); r.Count() > 0 {
		return // the steps are incomplete, and would give false problems
	}
	for _, flow := range s.Flows {
		EachStep(flow.Steps, func(step *Step) {
			if step.Adds() {
				step.Collection.Created = true
			}
		})
	}
	// Where nothing else supplies documents, a set can only mean a new one.
	for _, c := range s.Collections {
		if c.Preload == 0 && !c.Created {
			r.eachStepOn(c, func(step *Step) {
				if step.Verb == Set && step.Pick.Kind == Current {
					step.Pick.Kind, c.Created = New, true
				}
			})
		}
	}
	for _, c := range s.Collections {
		c.Revisits, c.Deleted = !c.ID.Traits().Unique, s.Indexes.TTLField(c.LastID()) != nil
		if c.Preload > 0 {
			r.useAll(r.needs[c], c, map[*Collection]bool{c: true}, true)
		}
	}
	for _, flow := range s.Flows {
		current := map[*Collection]bool{}
		for _, step := range flow.Steps {
			r.useStep(step, current, false)
		}
	}
	for _, listener := range s.Listeners {
		r.useStep(listener.Step, map[*Collection]bool{}, false)
	}
}

func (r *reader) eachStepOn(c *Collection, visit func(*Step)) {
	for _, flow := range r.scenario.Flows {
		EachStep(flow.Steps, func(step *Step) {
			if step.Collection == c {
				visit(step)
			}
		})
	}
}

// EachStep visits steps, and those inside them.
func EachStep(steps []*Step, visit func(*Step)) {
	for _, step := range steps {
		visit(step)
		EachStep(step.Steps, visit)
	}
}

// useStep follows one step. current holds the collections in which the flow has
// a current document by now.
func (r *reader) useStep(step *Step, current map[*Collection]bool, inTransaction bool) {
	switch c := step.Collection; {
	case step.Search != nil:
		r.useSearch(step, current, inTransaction)
	case c != nil:
		c.Deleted = c.Deleted || step.Verb == Delete
		c.Revisits = c.Revisits || step.Verb != Create && (step.Verb != Set || step.Pick.Kind != New)
		pick := step.Pick
		if step.Verb == Create {
			pick.Kind = New
		}
		r.use(reference{Position: step.Position, to: c}, pick, current, false)
		if step.Verb != Delete && step.Verb != Get && len(step.Edits) == 0 {
			r.useAll(r.needs[c], c, current, false)
		}
		r.useAll(r.stepNeeds[step], c, current, false)
	}
	for _, inner := range step.Steps {
		r.useStep(inner, current, inTransaction || step.Verb == Transaction)
	}
}

func (r *reader) useSearch(step *Step, current map[*Collection]bool, inTransaction bool) {
	search, c := step.Search, step.Collection
	if c.Parent != nil && !search.Group {
		r.use(reference{Position: step.Position, to: c.Parent}, Pick{}, current, false)
	}
	r.useAll(r.stepNeeds[step], nil, current, false)
	needsContent := search.Nearest != nil || slices.ContainsFunc(search.Aggregations, func(a query.Aggregation) bool { return a.Function != query.Count })
	for _, other := range r.scenario.Collections {
		if other == c || search.Group && other.LastID() == c.LastID() {
			other.Deleted = other.Deleted || search.Then == ThenDelete
			other.Revisits = other.Revisits || needsContent || inTransaction || search.Then == ThenDelete || search.Then == ThenUpdate
		}
	}
}

func (r *reader) useAll(references []reference, from *Collection, current map[*Collection]bool, preloading bool) {
	for _, ref := range references {
		if ref.to != from {
			r.use(ref, Pick{}, current, preloading)
		}
	}
}

// use notes that a document is chosen in ref.to.
func (r *reader) use(ref reference, pick Pick, current map[*Collection]bool, preloading bool) {
	c := ref.to
	if pick.Kind == Current {
		if current[c] {
			return
		}
		pick = c.Pick
	}
	for other := range current {
		if strings.HasPrefix(other.Path, c.Path+"/*/") {
			delete(current, other) // it lay under the document that is being replaced
		}
	}
	r.useAll(slices.DeleteFunc(slices.Clone(r.needs[c]), func(need reference) bool { return !need.toChoose }), c, current, preloading)
	if current[c] = true; pick.Kind >= New {
		return
	}
	switch c.Picked = true; {
	case c.Preload > 0:
	case preloading:
		r.Problem(ref.Position, "preloading needs documents in %q; give it a preload too", c.Path)
	case !c.Created:
		r.Problem(ref.Position, "there is no document in %q to choose; give it a preload or a create step, or use \"pick: new\"", c.Path)
	}
}

// orderCollections puts each collection after those that its names depend on.
func (r *reader) orderCollections() {
	const visiting, visited = 1, 2
	state := map[*Collection]int{}
	var ordered []*Collection
	var visit func(c *Collection)
	visit = func(c *Collection) {
		state[c] = visiting
		for _, need := range r.needs[c] {
			if need.toChoose && state[need.to] == visiting {
				r.Problem(need.Position, "naming a document in %q needs one in %q, which in turn needs it", c.Path, need.to.Path)
			} else if need.toChoose && state[need.to] == 0 {
				visit(need.to)
			}
		}
		state[c], ordered = visited, append(ordered, c)
	}
	for _, c := range r.scenario.Collections {
		if state[c] == 0 {
			visit(c)
		}
	}
	r.scenario.Collections = ordered
}
