package rules

import (
	"fmt"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
)

var sequentialID = Rule{
	Name:    "sequential-id",
	Summary: "Document IDs rise or fall, so new documents all land in one split.",
	Why: "Documents are stored in ID order. With counters, dates, ULIDs, UUIDv7s or push IDs, each new document goes next to the last. " +
		"When that split divides, the traffic moves into the newer half, so the collection never gets more than one server.",
	When: "The IDs written move steadily in one direction, overall or behind a shared prefix or parent. Updates to the new documents, and writes to their subcollections, count too. " +
		"The busiest such edge is judged by its peak over a minute: a note under 400 writes a second, a warning up to 500, an error above. " +
		"In an export or a test suite it is a note if nine in ten of a root collection's IDs have such a form.",
	Fix: "Let Firestore choose the IDs, or use UUIDv4s. If an ID must be computed from a number, put a few characters of its hash first. " +
		"A number kept in a field needs an index exemption, or the same limit comes back there.",
	Example: "sequential-ids",
	Needs:   evidence.Names,
	check:   checkSequentialID,
}

const scatterIDs = "Let Firestore choose the IDs (in a scenario, id: auto), or begin each with a few characters of its own hash."

func checkSequentialID(s *subject) []Finding {
	// A new document and its subcollections are neighbours, and share a split.
	type home struct {
		edges  []*evidence.Edge
		writes evidence.Series
	}
	var homes []*home
	byPattern := map[string]*home{}
	for _, e := range s.edges(func(e *evidence.Edge) bool { return e.Space.Index == nil && !e.Deleting }) {
		segments := strings.Split(e.Space.Pattern, "/")
		pattern := strings.Join(segments[:min(len(e.Fixed), len(segments))], "/")
		if byPattern[pattern] == nil {
			byPattern[pattern] = &home{}
			homes = append(homes, byPattern[pattern])
		}
		h := byPattern[pattern]
		h.edges, h.writes = append(h.edges, e), h.writes.Plus(e.Writes)
	}
	busiest, _ := maxBy(homes, func(h *home) float64 { return s.run.PeakRate(h.writes) })
	if busiest == nil {
		return s.guessFromIDs()
	}
	f := s.judgeSequential(busiest.writes)
	if s.Creates == 0 && f.Severity == Note {
		return nil // working slowly through existing documents is ordinary
	}
	e := busiest.edges[0]
	f.Message = fmt.Sprintf("The IDs of the documents written in %s %s, so every write%s lands at one end of one split. %s", s.ID, movement(e), place(e), f.Message)
	f.Fix = scatterIDs + " If a job is working through existing IDs, take them in scattered order."
	if s.Creates == 0 {
		f.Fix = "Take the documents in scattered order, or divide the IDs into many ranges and work through them side by side."
	}
	f.forLater()
	for _, e := range busiest.edges {
		f.Ranges = append(f.Ranges, e.Space.Label())
	}
	return []Finding{f}
}
