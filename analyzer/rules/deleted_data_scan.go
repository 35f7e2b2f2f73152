package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var deletedDataScan = Rule{
	Name:    "deleted-data-scan",
	Summary: "A query steps over many deleted index entries before it finds a live one.",
	Why: "A deleted entry stays as a tombstone for a while, and so does the old entry of a changed field. A worker that always asks for the oldest items starts " +
		"at the front of everything it has ever deleted, and gets slower the more it has done.",
	When:    "One query steps over 5,000 tombstones or more: a warning, or an error if requests failed in the queue there.",
	Fix:     "Start the query after the last item handled. Save that position in a document, in the same batch as the deletes, so that it survives a restart.",
	Example: "deleted-data",
	Needs:   evidence.Internals,
	check:   checkDeletedDataScan,
}

const manyTombstones = 5000

func checkDeletedDataScan(s *subject) []Finding {
	q, most := maxBy(s.Queries, func(q *evidence.Query) float64 {
		return float64(slices.Max(append(evidence.Series{0}, q.Tombstones...)))
	})
	if most < manyTombstones {
		return nil
	}
	f := Finding{Severity: Warning, Excess: most / manyTombstones, Field: orderedField(q), Ranges: queryRanges(q)}
	f.Message = fmt.Sprintf("The query %s stepped over up to %s entries that deletes and updates had left behind.", q.Shape, words.Number(most))
	if q.Tombstones.At(s.run.Windows()-1) == most {
		f.Message += " That was still growing when the run ended."
	}
	s.blame(&f)
	f.Fix = "Start the query after the last item handled (in a scenario, cursor: true), and save that position in the same batch as the writes."
	if q.Aggregates {
		f.Fix = "Narrow the query to a range whose entries change less, or keep the total in a document instead of working it out each time."
	}
	return []Finding{f}
}

// orderedField is the last field of the first index that a query reads.
func orderedField(q *evidence.Query) string {
	if len(q.Spaces) == 0 || len(q.Spaces[0].Index.Fields) == 0 {
		return ""
	}
	fields := q.Spaces[0].Index.Fields
	return fields[len(fields)-1].Path.String()
}

func queryRanges(q *evidence.Query) []string {
	var ranges []string
	for _, space := range q.Spaces {
		ranges = append(ranges, space.Label())
	}
	return ranges
}
