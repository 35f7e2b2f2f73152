package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/index"
)

// subject is what a rule looks at: one collection group in a run.
type subject struct {
	*evidence.Collection
	run *evidence.Evidence
	// indexes is those of its database, which need not be the run's main one.
	indexes *index.Config
	// family is the collections under the same root collection, this one
	// included. Their documents lie among each other, and share splits.
	family []*subject
	// found is this collection's findings from earlier rules.
	found []Finding
	// errors counts the whole run's.
	errors *int
}

func subjectsOf(run *evidence.Evidence) []*subject {
	var subjects []*subject
	errors, families := new(int), map[string][]*subject{}
	for _, collection := range run.Collections {
		s := &subject{Collection: collection, run: run, indexes: run.Indexes, errors: errors}
		if len(s.Spaces) > 0 && s.Spaces[0].Config != nil {
			s.indexes = s.Spaces[0].Config
		}
		subjects, families[s.root()] = append(subjects, s), append(families[s.root()], s)
	}
	for _, s := range subjects {
		s.family = families[s.root()]
	}
	return subjects
}

func (s *subject) root() string {
	root := s.ID
	if documents := s.documents(); len(documents) > 0 {
		root, _, _ = strings.Cut(documents[0].Pattern, "/")
	}
	return root
}

func (s *subject) documents() []*evidence.Space {
	return slices.DeleteFunc(slices.Clone(s.Spaces), func(space *evidence.Space) bool { return space.Index != nil })
}

// documentRanges is the labels of the collection's bands in the documents heatmap.
func (s *subject) documentRanges() []string {
	var ranges []string
	for _, space := range s.documents() {
		ranges = append(ranges, space.Label())
	}
	return ranges
}

func (s *subject) has(rule *Rule) bool {
	return slices.ContainsFunc(s.found, func(f Finding) bool { return f.Rule == rule.Name && f.Severity != Note })
}

// unexplainedOverloads reports whether requests failed in a queue at this
// collection, and no error so far accounts for that. A few such failures are
// put down to any error: a neighbour's, before the two were split apart.
func (s *subject) unexplainedOverloads() bool {
	const few = 0.001
	return s.matters(s.Overloads) && (*s.errors == 0 || float64(s.Overloads) > few*float64(s.Requests)) &&
		!slices.ContainsFunc(s.family, func(member *subject) bool {
			return slices.ContainsFunc(member.found, func(f Finding) bool { return f.overloads })
		})
}

// matters reports whether some failures need a cause. In production a few always happen, and the SDKs retry them.
func (s *subject) matters(failures int64) bool {
	const fewest, share = 5, 0.01
	return failures > 0 && (!s.run.Production || failures >= fewest && float64(failures) >= share*float64(s.Requests))
}

// holds begins a sentence on the largest of a collection's documents.
func (s *subject) holds() string {
	if s.run.Shows(evidence.Traffic) {
		return "A write to " + s.ID + " called for"
	}
	return s.ID + " has"
}

// blame makes f an error, and the cause of the collection's overloads, if they have no other.
func (s *subject) blame(f *Finding) {
	if s.unexplainedOverloads() {
		f.Severity, f.overloads = Error, true
		if s.run.Shows(evidence.Internals) {
			f.Message += " The splits fell behind, and " + words.Plural(s.Overloads, "request") + " failed in their queues."
		} else {
			f.Message += " " + words.Plural(s.Overloads, "request") + " failed as they do when splits fall behind."
		}
	}
}

// maxBy returns the item with the highest score, and that score, which is 0 if there are none.
func maxBy[T any](items []T, score func(T) float64) (best T, highest float64) {
	if len(items) == 0 {
		return best, 0
	}
	best = slices.MaxFunc(items, func(a, b T) int { return cmp.Compare(score(a), score(b)) })
	return best, score(best)
}
