package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
)

var redundantIndex = Rule{
	Name:    "redundant-index",
	Summary: "An index is a duplicate, or the automatic indexes cover it.",
	Why:     "A deploy that creates an index twice fails the second time, and whoever later removes one copy leaves the index in place. Firestore refuses a composite index that is the same as a field's own.",
	When: "Two entries mean the same, however they are spelled: a warning. A composite index is one that its field has already: an error, since it stops a deploy. " +
		"An override lists just what its field would have anyway: a note.",
	Fix:    "Remove the entry. firedrill lint --fix removes duplicates.",
	given:  hasIndexes,
	survey: surveyRedundantIndexes,
}

func surveyRedundantIndexes(p *project) (findings []Finding) {
	add := func(f Finding, safe bool) {
		f.Edit.Remove, f.Safe = []input.Position{f.At}, safe
		findings = append(findings, f)
	}
	first := map[string]input.Position{}
	for _, d := range p.Indexes.Composites {
		name := d.String()
		if earlier, repeated := first[name]; repeated {
			add(aboutIndex(Warning, d, fmt.Sprintf("The index %s is there already%s.", name, p.onLine(earlier)), "Remove this copy."), true)
			continue
		}
		first[name] = d.At
		if single, ok := d.AsSingle(); ok && slices.Contains(p.Indexes.Singles(d.Collection, d.MainField()), single) {
			f := aboutIndex(Error, d, fmt.Sprintf("The index %s is one that its field has already, and %s.", name, refusesSingles), "Remove it. Its queries will use the field's own index.")
			f.identity += " single"
			add(f, false)
		}
	}
	for i, o := range p.Indexes.Overrides {
		name := o.Collection + "." + overridden(o)
		same := func(other index.Override) bool {
			return other.Collection == o.Collection && slices.Equal(other.Path, o.Path) && other.TTL == o.TTL && other.NoTTL == o.NoTTL && index.Same(other.Indexes, o.Indexes)
		}
		// Where another override lies between two copies, the last copy is what holds.
		previous := (&index.Config{Overrides: p.Indexes.Overrides[:i]}).Override(o.Collection, o.Path)
		switch {
		case previous != nil && same(*previous):
			add(aboutOverride(Warning, o, fmt.Sprintf("The override of %s is there already%s.", name, p.onLine(previous.At)), "Remove this copy."), true)
		case previous == nil && !o.TTL && p.Indexes.Override(o.Collection, o.Path).At == o.At && index.Same(o.Indexes, p.Indexes.Inherited(o.Collection, o.Path)):
			f := aboutOverride(Note, o, fmt.Sprintf("The override of %s lists just the indexes that the field has without it.", name), "Remove it, since overrides have a quota.")
			f.identity = "inherited"
			add(f, false)
		}
	}
	return findings
}

// onLine is empty in a run, whose summary does not depend on how a file is laid out.
func (p *project) onLine(at input.Position) string {
	if p.Files == nil || at.Line == 0 {
		return ""
	}
	return fmt.Sprintf(", on line %d", at.Line)
}
