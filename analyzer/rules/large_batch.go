package rules

import (
	"fmt"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var largeBatch = Rule{
	Name:    "large-batch",
	Summary: "Many documents are committed atomically.",
	Why:     "An atomic batch involves every split that any of its rows is on, waits for the slowest, and keeps its documents locked throughout. Requests behind it at those splits wait too, and if one part fails it all does.",
	When:    "A commit has over 200 documents: a warning, or an error if requests failed in a queue there with no other cause.",
	Fix:     "Unless the writes must be all or nothing, use a bulk writer, which sends them singly, in parallel and on the ramp.",
	Example: "large-batch",
	Needs:   evidence.Traffic,
	check:   checkLargeBatch,
}

func checkLargeBatch(s *subject) []Finding {
	if s.LargeCommits == 0 {
		return nil
	}
	f := Finding{Severity: Warning, Excess: float64(s.CommitDocuments) / evidence.LargeCommit}
	f.Message = fmt.Sprintf("%s to %s had over %d documents. The largest had %s",
		words.Plural(s.LargeCommits, "commit"), s.ID, evidence.LargeCommit, words.Count(s.CommitDocuments))
	if s.CommitTime < time.Millisecond || !s.run.Shows(evidence.Internals) { // it was answered at once, or out of sight
		f.Message += "."
	} else {
		f.Message += fmt.Sprintf(", involved %s and took %s, during which other requests there waited.", words.Plural(s.CommitSplits, "split"), words.Duration(s.CommitTime))
	}
	s.blame(&f)
	f.Fix = "Unless the writes must be all or nothing, send them with a bulk writer (in a scenario, bulk: in place of batch:)."
	return []Finding{f}
}
