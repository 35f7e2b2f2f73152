package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var serialReads = Rule{
	Name:    "serial-reads",
	Summary: "Lookups are awaited one by one.",
	Why:     "Each waits out a round trip before the next is sent. Sent together, they take about as long as one.",
	When:    "A client makes five or more lookups in a row, each after the answer to the last. It is a note, since the keys cannot show whether one needed the other.",
	Fix:     "Send lookups that do not depend on each other together, in parallel or as one batch.",
	Example: "serial-reads",
	Needs:   evidence.Clients,
	check:   checkSerialReads,
}

func checkSerialReads(s *subject) []Finding {
	if s.Chains == 0 {
		return nil
	}
	return []Finding{{
		Severity: Note,
		Excess:   float64(s.LongestChain) / evidence.LongChain,
		Message:  fmt.Sprintf("Up to %d lookups were awaited one by one, at %s each, in %s.", s.LongestChain, words.Duration(s.ChainedTime), words.Plural(s.Chains, "chain")),
		Fix:      "If they do not depend on each other, send them together (in a scenario, under parallel: or batch:).",
	}}
}
