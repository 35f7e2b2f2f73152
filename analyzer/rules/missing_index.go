package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/index"
)

var missingIndex = Rule{
	Name:    "missing-index",
	Summary: "No index serves a query.",
	Why:     "Firestore answers a query only from an index that holds its equalities and then its order, or by merging several that share that order. Without one it fails with FAILED_PRECONDITION. Google's emulator does not check.",
	When:    "A query fails for lack of an index, which is an error. A scenario that gives no indexes gets each one that it needs, with a note.",
	Fix:     "Add the index that the finding prints to firestore.indexes.json, and deploy it before the code that needs it.",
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
		if q.MissingIndex != nil {
			add(Error, *q.MissingIndex, fmt.Sprintf("The query %s needs the index %s, and failed %s for lack of it.", q.Shape, q.MissingIndex, words.Plural(q.Failed, "time")))
		}
		for _, space := range q.Spaces {
			if space.Assumed {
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
	// An override is the field's whole list, so it repeats the indexes it has, and those that other queries lack.
	path := definition.Fields[0].Path
	override := index.Override{Collection: s.ID, Path: path, TTL: slices.Equal(path, s.run.Indexes.TTLField(s.ID)), Indexes: slices.Clone(s.run.Indexes.Singles(s.ID, path))}
	include := func(other *index.Definition) {
		if other == nil || other.Composite || !slices.Equal(other.MainField(), path) {
			return
		}
		if single := (index.Single{Scope: other.Scope, Mode: other.Fields[0].Mode}); !slices.Contains(override.Indexes, single) {
			override.Indexes = append(override.Indexes, single)
		}
	}
	for _, q := range s.Queries {
		include(q.MissingIndex)
		for _, space := range q.Spaces {
			include(space.Index)
		}
	}
	return addOverrides([]index.Override{override})
}
