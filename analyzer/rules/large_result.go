package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var largeResult = Rule{
	Name:    "large-result",
	Summary: "A query returns many documents each time it runs.",
	Why:     "Every document returned is a billed read, and is fetched from whichever split holds it. A query without a limit gets slower and dearer as the collection grows.",
	When:    "The queries of one shape return over 1,000 documents on average. That is a warning, or an error if requests failed in a queue there with no other cause.",
	Fix:     "Add a limit and page with a cursor. To count or add up, use an aggregation, which is billed one read for each 1,000 entries.",
	Needs:   evidence.Queries,
	check:   checkLargeResult,
}

const largeResultLimit = 1000

func checkLargeResult(s *subject) []Finding {
	q, mean := maxBy(s.Queries, func(q *evidence.Query) float64 { return float64(q.Returned) / float64(max(q.Count, 1)) })
	if mean <= largeResultLimit || s.has(&largeTransactionRead) || slices.ContainsFunc(s.Listened, func(l *evidence.Listened) bool { return l.Shape == q.Shape }) {
		return nil
	}
	f := Finding{Severity: Warning, Excess: mean / largeResultLimit, Fix: "Add a limit and page with a cursor, or use a count, sum or average if the documents themselves are not needed."}
	f.Message = fmt.Sprintf("The query %s returns %s documents on average, which came to %s.", q.Shape, words.Number(mean), words.Plural(q.Returned, "billed read"))
	s.blame(&f)
	return []Finding{f}
}
