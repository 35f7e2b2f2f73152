package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
)

var unusedIndex = Rule{
	Name:    "unused-index",
	Summary: "No observed query uses a composite index.",
	Why:     "Every write keeps each of its collection's indexes up, and their entries are billed as storage.",
	When: "The traffic has queries, and a composite index in the file served none. It is a note, since the traffic may not have every query. " +
		"A run names only indexes of the collections that it used, and the linter names all.",
	Fix:    "Remove the index if no other query needs it, or else add a test that runs that query.",
	Needs:  evidence.Queries,
	given:  hasIndexes,
	survey: surveyUnusedIndexes,
}

func surveyUnusedIndexes(p *project) (findings []Finding) {
	// Traffic without a single query was never meant to show which indexes are needed.
	if !slices.ContainsFunc(p.Collections, func(c *evidence.Collection) bool { return len(c.Queries) > 0 }) {
		return nil
	}
	seen := map[string]bool{}
	for _, d := range p.Indexes.Composites {
		name := d.String()
		_, invalid := d.AsSingle()
		if seen[name] || invalid || p.queried(d.Collection, func(used *index.Definition) bool { return used.String() == name }) {
			continue
		}
		seen[name] = true
		f := aboutIndex(Note, d, fmt.Sprintf("No query used the index %s, and the traffic did not touch %s at all.", name, d.Collection),
			"Remove it if no other query needs it, or else add a test that runs that query.")
		if c := p.collections[d.Collection]; c != nil {
			f.Message = fmt.Sprintf("No query used the index %s. The traffic had %s of query on %s, and %s.",
				name, words.Plural(len(c.Queries), "shape"), d.Collection, words.Plural(c.Writes, "write"))
			// Traffic that left a collection alone is no reason to offer its indexes for removal.
			f.Edit.Remove = []input.Position{d.At}
		}
		findings = append(findings, f)
	}
	return findings
}
