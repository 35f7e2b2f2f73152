package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/index"
)

var missingIndex = Rule{
	Name:    "missing-index",
	Summary: "No index serves a query.",
	Why:     "Firestore answers a query only from an index that holds its equalities and then its order, or by merging several that share that order. Without one it fails with FAILED_PRECONDITION. Google's emulator does not check.",
	When:    "A query lacks its index among those given, which is an error. Where none are given, each one that is needed is assumed, with a note.",
	Fix:     "Add the index that the finding prints to firestore.indexes.json, and deploy it before the code that needs it.",
	Needs:   evidence.Queries,
	check:   checkMissingIndex,
}

func checkMissingIndex(s *subject) []Finding {
	var findings []Finding
	add := func(severity Severity, definition index.Definition, message string) {
		f := Finding{Severity: severity, Message: message, identity: definition.String(), Fix: s.addIndex(definition)}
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
			if space.Assumed && s.run.IndexesGiven {
				add(Error, *space.Index, fmt.Sprintf("The query %s needs the index %s. It was let through, but production would fail it.", q.Shape, space.Index))
			} else if space.Assumed {
				add(Note, *space.Index, fmt.Sprintf("The query %s needs the index %s. No indexes were given, so it was assumed.", q.Shape, space.Index))
			}
		}
	}
	return findings
}

func (s *subject) addIndex(definition index.Definition) string {
	if definition.Composite {
		return "In firestore.indexes.json, add this to \"indexes\":\n" + definition.JSON()
	}
	// An override is the field's whole list, so it has the indexes that there are, and all that queries lack.
	config := s.run.Indexes.With(s.Needed())
	return addOverrides([]index.Override{*config.Override(s.ID, definition.MainField())})
}
