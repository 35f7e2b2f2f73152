package rules

import (
	"fmt"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var slowListenerQuery = Rule{
	Name:    "slow-listener-query",
	Summary: "A listener's first result is large or slow.",
	Why:     "Firestore runs that query again whenever it reshards, restarts or loses track of a write, and the listener hears nothing until it ends.",
	When:    "First results average over 1,000 documents or over a second. It is a warning.",
	Fix:     "Give the query a limit, and fetch older results with ordinary queries.",
	Needs:   evidence.Listeners,
	check:   checkSlowListenerQuery,
}

func checkSlowListenerQuery(s *subject) []Finding {
	l, excess := maxBy(s.Listened, func(l *evidence.Listened) float64 {
		slowness := l.FirstTime.Seconds()
		if s.Overloads > 0 || *s.errors > 0 {
			slowness = 0 // that is a queue's doing, and has its own finding
		}
		return max(float64(l.FirstReads)/largeResultLimit, slowness) / float64(max(l.Opened, 1))
	})
	if excess <= 1 {
		return nil
	}
	return []Finding{{
		Severity: Warning,
		Excess:   excess,
		Message: fmt.Sprintf("The first result of a listener to %s has %s documents and takes %s on average. It is fetched again each time the listener falls back to polling.",
			l.Shape, words.Number(float64(l.FirstReads)/float64(l.Opened)), words.Time(l.FirstTime/time.Duration(max(l.Opened, 1)))),
		Fix: "Give the query a limit, and fetch anything older with ordinary queries.",
	}}
}
