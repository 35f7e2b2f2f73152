package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
)

var bulkDelete = Rule{
	Name:    "bulk-delete",
	Summary: "Documents are deleted quickly and in order, so one split does all the work.",
	Why:     "Deleting by ID, or oldest first by an indexed field, sweeps through the key space. Only the split under the sweep is working, and by the time it has divided the sweep has moved on.",
	When:    "The documents or index entries being deleted move steadily in one direction, at 400 a second or more over a minute (a warning) or over 500 (an error).",
	Fix:     "Delete in scattered order, or in many ranges side by side, and follow the 500/50/5 ramp. For data that ages out, use a TTL policy.",
	Example: "bulk-delete",
	check:   checkBulkDelete,
	Needs:   evidence.Pace,
}

func checkBulkDelete(s *subject) []Finding {
	e, rate := maxBy(s.edges(func(e *evidence.Edge) bool { return e.Deleting }), s.edgeRate)
	// A queue deletes what it inserted, and the cure for the one edge cures both.
	if e == nil || slices.ContainsFunc(s.Edges, func(other *evidence.Edge) bool {
		return !other.Deleting && other.Space == e.Space && s.edgeRate(other) > 0.9*rate
	}) {
		return nil
	}
	f := s.judgeSequential(e.Writes)
	if f.Severity == Note {
		return nil
	}
	f.Message = fmt.Sprintf("The keys being deleted from %s %s, so one split at a time does all the work. %s", e.Space.Label(), movement(e), f.Message)
	f.Fix = "Delete in scattered order, or in many ranges side by side, with a bulk writer that follows 500/50/5."
	f.Ranges = []string{e.Space.Label()}
	return []Finding{f}
}
