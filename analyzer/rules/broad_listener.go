package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
)

var broadListener = Rule{
	Name:    "broad-listener",
	Summary: "A listener spans many shards of the changelog.",
	Why:     "A listener hears of a commit only once every shard that it spans has passed that time. The busier a collection, the more shards it has, and one slow write on any of them holds up all its listeners.",
	When:    "A listened-to query spans three or more shards. It is a warning.",
	Fix:     "Put what each listener needs in a small collection of its own, such as a subcollection for each room or tenant.",
	Example: "broad-listener",
	check:   checkBroadListener,
	Needs:   evidence.Pace | evidence.Listeners | evidence.Internals,
}

const manyShards = 3

func checkBroadListener(s *subject) []Finding {
	l, shards := maxBy(s.Listened, func(l *evidence.Listened) float64 { return float64(l.MostShards) })
	if shards < manyShards {
		return nil
	}
	return []Finding{{
		Severity: Warning,
		Excess:   shards / manyShards,
		Ranges:   s.documentRanges(),
		Message:  fmt.Sprintf("Listeners to %s span %d shards of the changelog, and every notification waits for the slowest of them.", l.Shape, l.MostShards),
		Fix:      "Write what each listener needs to a small collection of its own, and listen to that.",
	}}
}
