package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var largeTransactionRead = Rule{
	Name:    "large-transaction-read",
	Summary: "A transaction reads, and so locks, many documents.",
	Why:     "A server's transaction locks every document it reads, and the range that each query scanned, until it ends. Every write to any of them waits, and each split involved joins its commit.",
	When: "One transaction locks over 100 documents: a warning, or an error if requests failed for good over locks in that collection. " +
		"Ten are enough if it writes under a third of them, and a tenth of the requests there meet a conflict.",
	Fix:     "Read outside the transaction, or in a read-only one, which takes no locks. Keep in it only the documents that must not change.",
	Example: "large-transaction",
	Needs:   evidence.Queries,
	check:   checkLargeTransactionRead,
}

const manyLocks, someLocks = 100, 10

func checkLargeTransactionRead(s *subject) []Finding {
	contended := s.run.Shows(evidence.Pace) && s.MostLocked >= someLocks && s.MostLocked > 3*s.MostChanged && 10*s.Conflicts >= max(s.Requests, 1)
	if s.MostLocked <= manyLocks && !contended {
		return nil
	}
	f := Finding{Severity: Warning, Excess: float64(s.MostLocked) / manyLocks, Ranges: s.documentRanges()}
	read := "by looking them up"
	if s.LockedBy != "" {
		read = "with the query " + s.LockedBy
	}
	f.Message = fmt.Sprintf("A transaction read and locked %s documents in %s, %s. Every write to them waits until it ends.", words.Count(s.MostLocked), s.ID, read)
	if contended && s.Lost == 0 {
		f.Message += fmt.Sprintf(" That led to %s.", words.Plural(s.Conflicts, "conflict"))
	}
	if s.matters(s.Lost) {
		f.Severity = Error
		f.Message += fmt.Sprintf(" %s failed for contention.", words.Plural(s.Lost, "request"))
	}
	f.Fix = "Do the large read outside the transaction, or in a read-only one (in a scenario, read_only: true)."
	return []Finding{f}
}
