package rules

import (
	"fmt"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var staleReadCandidate = Rule{
	Name:    "stale-read-candidate",
	Summary: "Data that rarely changes is read with strong consistency, at a cost in latency.",
	Why:     "A strong read checks with the split's leader, which in a multi-region database may be far away. A read of the data as it was 15 seconds ago is answered by the nearest replica.",
	When:    "Servers make 50 strong reads a second or more, outside transactions, of a collection that has at most one write for every 100 of them, and the check takes 5 ms or more. It is a note.",
	Fix:     "Give the reads a read time 15 seconds in the past.",
	Example: "strong-reads",
	check:   checkStaleReadCandidate,
	Needs:   evidence.Pace | evidence.Internals,
}

const (
	manyStrongReads, readsPerWrite = 50, 100
	worthSaving                    = 5 * time.Millisecond
)

func checkStaleReadCandidate(s *subject) []Finding {
	rate := float64(s.StrongReads) / s.run.Duration.Seconds()
	if s.StrongReads == 0 || rate < manyStrongReads || s.Writes*readsPerWrite > s.StrongReads || s.LeaderTrips/time.Duration(s.StrongReads) < worthSaving {
		return nil
	}
	return []Finding{{
		Severity: Note,
		Message: fmt.Sprintf("%s had %s and only %s. Each read spent %s checking with the leader.",
			s.ID, words.Plural(s.StrongReads, "strong read"), words.Plural(s.Writes, "write"), words.Duration(s.LeaderTrips/time.Duration(s.StrongReads))),
		Fix: "Where data 15 seconds old will do, set a read time (in a scenario, stale: 15s).",
	}}
}
