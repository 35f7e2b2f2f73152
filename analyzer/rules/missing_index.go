package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/names"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

var missingIndex = Rule{
	Name:    "missing-index",
	Summary: "No index serves a query.",
	Why:     "Firestore answers a query only from an index that holds its equalities and then its order, or by merging several that share that order. Without one it fails with FAILED_PRECONDITION. Google's emulator does not check.",
	When: "A query lacks its index among those given, which is an error. Where none are given, each one that is needed is assumed, with a note. " +
		"In an index file it is a note if an override lists only collection-group indexes, which takes away the field's ordinary ones.",
	Fix:    "Add the index that the finding prints to firestore.indexes.json, and deploy it before the code that needs it.",
	Needs:  evidence.Queries,
	check:  checkMissingIndex,
	survey: surveyGroupOverrides,
}

func checkMissingIndex(s *subject) []Finding {
	var findings []Finding
	add := func(severity Severity, definition index.Definition, message string) {
		f := Finding{Severity: severity, Message: message + s.nearMiss(definition), identity: definition.String()}
		if outer := mapKeyedByData(definition); outer != nil {
			f.Fix = fmt.Sprintf("A key of %[1]s looks like an ID, and each such key would need an index of its own. Keep the IDs in an array beside %[1]s, and query that with array-contains.", outer)
		} else {
			s.addIndex(&f, definition)
		}
		if len(definition.Fields) > 0 {
			f.Field = definition.Fields[len(definition.Fields)-1].Path.String()
		}
		findings = append(findings, f)
	}
	for _, q := range s.Queries {
		for _, missing := range q.MissingIndexes {
			add(Error, missing, fmt.Sprintf("The query %s needs the index %s, and failed %s for lack of it.", q.Shape, missing, words.Plural(q.Failed, "time")))
		}
		for _, space := range q.Spaces {
			switch {
			case !space.Assumed:
			case s.run.IndexesGiven && s.run.Production:
				add(Error, *space.Index, fmt.Sprintf("The query %s needs the index %s. The database has one that serves it, but the file does not.", q.Shape, space.Index))
			case s.run.IndexesGiven:
				add(Error, *space.Index, fmt.Sprintf("The query %s needs the index %s. It was let through, but production would fail it.", q.Shape, space.Index))
			case !s.run.Production:
				add(Note, *space.Index, fmt.Sprintf("The query %s needs the index %s. No indexes were given, so it was assumed.", q.Shape, space.Index))
			}
		}
	}
	return findings
}

// mapKeyedByData returns the map in a field such as members.UID, or nil.
func mapKeyedByData(definition index.Definition) document.FieldPath {
	for _, field := range definition.Fields {
		if at := slices.IndexFunc(field.Path, names.IsData); at > 0 {
			return field.Path[:at]
		}
	}
	return nil
}

func (s *subject) addIndex(f *Finding, definition index.Definition) {
	if f.Safe = true; definition.Composite {
		f.Fix, f.Edit.Add = "In firestore.indexes.json, add this to \"indexes\":\n"+definition.JSON(), []index.Definition{definition}
		return
	}
	// An override is the field's whole list, so it has the indexes that there are, and all that queries lack.
	config := s.indexes.With(s.Needed())
	f.exempt("", *config.Override(s.ID, definition.MainField()))
}

// surveyGroupOverrides is silent where queries can be seen, since those show what is missing.
func surveyGroupOverrides(p *project) (findings []Finding) {
	for _, o := range p.overrides() {
		inherited := p.Indexes.Inherited(o.Collection, o.Path)
		ordinary := func(single index.Single) bool { return single.Scope == index.Collection }
		if p.Shows(evidence.Queries) || len(o.Indexes) == 0 || slices.ContainsFunc(o.Indexes, ordinary) || !slices.ContainsFunc(inherited, ordinary) {
			continue
		}
		f := aboutOverride(Note, o, fmt.Sprintf("The override of %s.%s lists only collection-group indexes. It replaces the automatic ones, so a query of a single collection that filters or orders by just this field will fail.",
			o.Collection, overridden(o)), "")
		o.Indexes = slices.Concat(index.Without(inherited, o.Indexes), o.Indexes)
		f.exempt("If there is such a query, list the automatic indexes too. ", o)
		findings = append(findings, f)
	}
	return findings
}
