package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var busyListener = Rule{
	Name:    "busy-listener",
	Summary: "So many documents pass through each listener that asking now and then would be cheaper.",
	Why:     "Every change that reaches a listener is a billed read. Past some rate, most are replaced before anyone sees them.",
	When:    "The listeners to a query each get over 50 documents a second for a minute, and more than their first results held. It is a warning.",
	Fix:     "Run the query once a second or so instead, or have a server write a summary document for clients to listen to.",
	check:   checkBusyListener,
	Needs:   evidence.Pace | evidence.Listeners,
}

const busyListenerRate = 50

func checkBusyListener(s *subject) []Finding {
	l, rate := maxBy(s.Listened, func(l *evidence.Listened) float64 { return s.run.PeakRate(l.PerListener) })
	if rate <= busyListenerRate || rate*float64(l.Opened) <= float64(l.FirstReads) {
		return nil
	}
	return []Finding{{
		Severity: Warning,
		Excess:   rate / busyListenerRate,
		Message:  fmt.Sprintf("Each listener to %s gets %s documents a second, which came to %s.", l.Shape, words.Number(rate), words.Plural(l.ChangeReads, "billed read")),
		Fix:      "Run the query on a timer instead, or listen to a summary document that a server updates once a second.",
	}}
}
