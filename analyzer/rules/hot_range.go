package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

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
		"It is also the error for an overloaded range, written or read, that no other rule explains.",
	Fix:      "Spread the traffic over more documents, and begin each ID with a few characters of its own hash.",
	check:    checkHotRange,
	Needs:    evidence.Pace,
	fallback: overloadedRange,
}

const (
	hotRangeLimit = 500
	// Any narrow range shares a few characters. This many were put there.
	longPrefix = 8
	hashIDs    = "Begin each ID with a few characters of its own hash, so that the busy documents are not neighbours"
)

func sharedPrefix(space *evidence.Space, lowest, highest []byte) string {
	first, last := space.KeyText(lowest), space.KeyText(highest)
	return strings.ToValidUTF8(first[:sample.CommonPrefix([]byte(first), []byte(last))], "")
}

func checkHotRange(s *subject) []Finding {
	space, rate := maxBy(s.Spaces, func(space *evidence.Space) float64 { return s.run.PeakRate(space.Written.Operations) })
	if math.Round(rate) <= hotRangeLimit || s.has(&hotDocument) || s.has(&sequentialID) {
		return nil
	}
	crowd := space.Written
	f := Finding{Severity: Warning, Excess: rate / hotRangeLimit, Ranges: []string{space.Label()}, Fix: "Spread the writes over more documents."}
	which := "in " + s.ID
	if prefix := sharedPrefix(space, crowd.First, crowd.Last); !strings.HasSuffix(prefix, "/") {
		which = "that begin with " + words.Short(prefix)
		f.Fix = hashIDs + ", or spread the writes over more of them."
	}
	f.Message = fmt.Sprintf("%s %s took %s writes a second, %s of those to existing documents there. One split is safe up to %d.",
		words.Plural(crowd.Documents, "neighbouring document"), which, words.Number(rate), words.Percent(crowd.Share), hotRangeLimit)
	s.blame(&f)
	return []Finding{f}
}

// overloadedRange makes sure that no failure in a queue goes without a cause.
func overloadedRange(s *subject) []Finding {
	if !s.unexplainedOverloads() {
		return nil
	}
	space, _ := maxBy(s.Spaces, func(space *evidence.Space) float64 { return float64(space.Overloads.Count) })
	o := space.Overloads
	f := Finding{Severity: Error, Ranges: []string{space.Label()}, overloads: true, Fix: "Spread this traffic over a wider range of keys, and bring it up gradually."}
	f.Message = fmt.Sprintf("From %s on, %s failed in the queue of an overloaded split, mainly in %s, %s.", words.Time(o.First), words.Plural(s.Overloads, "request"), space.Label(), between(space, o))
	prefix := sharedPrefix(space, o.Lowest, o.Highest)
	if ofID := prefix[strings.LastIndexByte(prefix, '/')+1:]; space.Index == nil && !bytes.Equal(o.Lowest, o.Highest) && utf8.RuneCountInString(ofID) >= longPrefix {
		f.Message += fmt.Sprintf(" %s of them were on IDs that begin with %s.", words.Percent(float64(o.Count)/float64(s.Overloads)), words.Short(ofID))
		f.Fix = hashIDs + ", and bring the traffic up gradually."
	}
	if space.Queried || len(s.Queries) > 0 && s.Writes == 0 {
		f.Fix = "Queries that all read the same few entries cannot be spread by splitting. Cache their results, make them stale reads, or have them read less."
	}
	return []Finding{f}
}

func between(space *evidence.Space, o evidence.Overloads) string {
	lowest, highest := words.Short(space.KeyText(o.Lowest)), words.Short(space.KeyText(o.Highest))
	if lowest == highest {
		return "at " + cmp.Or(lowest, "its start")
	}
	return "between " + cmp.Or(lowest, "its start") + " and " + highest
}
