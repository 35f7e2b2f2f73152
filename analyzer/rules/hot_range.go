package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/sample"
)

var hotRange = Rule{
	Name:    "hot-range",
	Summary: "Heavy traffic falls on a few neighbouring documents.",
	Why: "Neighbouring keys share a split until load divides it, and the splits merge again after a quiet day. IDs with a long shared prefix, " +
		"such as URLs or one tenant's name, keep the busy documents together, so every surge meets a single server.",
	When: "Over 500 writes a second, for a minute, go to at most 100 neighbouring documents: a warning, or an error if requests failed in the queue there. " +
		"It is also the error for an overloaded range that no other rule explains.",
	Fix:   "Begin each ID with a few characters of its own hash, and spread the writes over more documents.",
	check: checkHotRange,
}

const hotRangeLimit = 500

func checkHotRange(s *subject) []Finding {
	if len(s.Spaces) == 0 {
		return nil
	}
	peak := func(space *evidence.Space) float64 { return s.run.PeakRate(space.Cluster.Operations) }
	space := slices.MaxFunc(s.Spaces, func(a, b *evidence.Space) int { return cmp.Compare(peak(a), peak(b)) })
	rate, cluster := peak(space), space.Cluster
	if math.Round(rate) <= hotRangeLimit {
		return s.overloadedRange()
	}
	f := Finding{Severity: Warning, excess: rate / hotRangeLimit, Ranges: []string{space.Label()}}
	first, last := space.KeyText(cluster.First), space.KeyText(cluster.Last)
	if cluster.Documents == 1 {
		f.Message = fmt.Sprintf("The document %s took %s writes a second", words.Short(first), words.Number(rate))
	} else {
		prefix := strings.ToValidUTF8(first[:sample.CommonPrefix([]byte(first), []byte(last))], "")
		f.Message = fmt.Sprintf("%d neighbouring documents that begin with %s took %s writes a second", cluster.Documents, words.Short(prefix), words.Number(rate))
	}
	f.Message += fmt.Sprintf(", %s of those to existing documents in %s. One split is safe up to %d.", words.Percent(cluster.Share), s.ID, hotRangeLimit)
	if space.Overloads.Count > 0 || s.unexplainedOverloads() {
		f.Severity = Error
		f.Message += fmt.Sprintf(" %s failed in the queue.", words.Plural(s.Overloads, "request"))
	}
	f.Fix = "Spread the writes over more documents, and begin each ID with a few characters of its own hash so that the busy ones are not neighbours."
	return []Finding{f}
}

// overloadedRange makes sure that no failure in a queue goes without a cause.
func (s *subject) overloadedRange() []Finding {
	if !s.unexplainedOverloads() {
		return nil
	}
	space := slices.MaxFunc(s.Spaces, func(a, b *evidence.Space) int { return cmp.Compare(a.Overloads.Count, b.Overloads.Count) })
	o := space.Overloads
	return []Finding{{
		Severity: Error,
		Ranges:   []string{space.Label()},
		Message: fmt.Sprintf("From %s on, %s failed in the queue of an overloaded split, most of them in %s between %s and %s.",
			words.Time(o.First), words.Plural(s.Overloads, "request"), space.Label(), words.Short(space.KeyText(o.Lowest)), words.Short(space.KeyText(o.Highest))),
		Fix: "Send traffic to this range more gradually, and in scattered order. A subcollection shares splits with its parent documents and their other subcollections, so their rates add up.",
	}}
}
