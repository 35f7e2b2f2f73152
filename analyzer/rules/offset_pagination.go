package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var offsetPagination = Rule{
	Name:    "offset-pagination",
	Summary: "A query skips documents with an offset, and each one is read and billed.",
	Why:     "Firestore reads every document that an offset passes over. Paging through n documents that way costs in proportion to n squared.",
	When:    "Any query with an offset. It is a note, and a warning once the documents skipped outnumber those returned.",
	Fix:     "Page with a cursor: start each page after the last document of the one before.",
	Example: "offset-paging",
	Needs:   evidence.Queries,
	check:   checkOffsetPagination,
}

func checkOffsetPagination(s *subject) []Finding {
	q, skipped := maxBy(s.Queries, func(q *evidence.Query) float64 { return float64(q.Skipped) })
	if skipped == 0 {
		return nil
	}
	f := Finding{Severity: Note, Excess: skipped / float64(max(q.Returned, 1)), Field: orderedField(q)}
	f.Message = fmt.Sprintf("The query %s was billed %s for documents that it skipped, to return %s. That is %s of its reads, and its largest offset was %s.",
		q.Shape, words.Plural(q.Skipped, "read"), words.Count(q.Returned), words.Percent(skipped/float64(q.Skipped+q.Returned)), words.Count(q.MostSkipped))
	if q.Skipped > q.Returned {
		f.Severity = Warning
		f.Message += s.offsetForecast(q)
		s.blame(&f)
	}
	f.Fix = "Start each page after the last document of the one before (in a scenario, pages with page_by: cursor)."
	return []Finding{f}
}

// offsetForecast prices a pass over ten times as many documents as the deepest page reached.
func (s *subject) offsetForecast(q *evidence.Query) string {
	if q.Returned == 0 {
		return ""
	}
	page := float64(q.Returned) / float64(q.Count)
	documents := 10 * (float64(q.MostSkipped) + page)
	reads := documents * (documents/page + 1) / 2
	return fmt.Sprintf(" It pays %s reads a document, and that grows with depth: one pass over %s documents would be billed %s reads (%s).",
		words.Number(1+float64(q.Skipped)/float64(q.Returned)), words.Number(documents), words.Number(reads), words.Dollars(reads*s.run.ReadPrice/100_000))
}
