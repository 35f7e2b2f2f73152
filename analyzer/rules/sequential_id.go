package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
)

var sequentialID = Rule{
	Name:    "sequential-id",
	Summary: "Document IDs rise or fall, so new documents all land in one split.",
	Why: "Documents are stored in ID order. With counters, dates, ULIDs, UUIDv7s or push IDs, each new document goes next to the last. " +
		"When that split divides, the traffic moves into the newer half, so the collection never gets more than one server.",
	When: "New IDs move steadily in one direction, overall or behind a shared prefix or parent. Writes to subcollections of the new documents count too. " +
		"The busiest such edge is judged by its peak over a minute: a note under 400 writes a second, a warning up to 500, an error above.",
	Fix: "Let Firestore choose the IDs, or use UUIDv4s. If an ID must be computed from a number, put a few characters of its hash first. " +
		"A number kept in a field needs an index exemption, or the same limit comes back there.",
	Example: "sequential-ids",
	check:   checkSequentialID,
}

func checkSequentialID(s *subject) []Finding {
	// A new document and its subcollections are neighbours, and share a split.
	var writes evidence.Series
	var edges []*evidence.Edge
	var ranges []string
	for _, e := range s.Edges {
		if e.Space.Index == nil {
			writes, edges, ranges = writes.Plus(e.Writes), append(edges, e), append(ranges, e.Space.Label())
		}
	}
	if len(edges) == 0 {
		return nil
	}
	f, _ := s.judgeSequential(writes)
	f.Message = fmt.Sprintf("The IDs of new documents in %s %s, so every write%s lands at one end of one split. %s", s.ID, movement(edges[0]), place(edges[0]), f.Message)
	f.Fix = "Let Firestore choose the IDs (in a scenario, id: auto), or begin each with a few characters of its own hash."
	f.Ranges = ranges
	return []Finding{f}
}
