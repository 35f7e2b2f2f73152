package rules

import (
	"fmt"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var listenerChurn = Rule{
	Name:    "listener-churn",
	Summary: "Listeners are reopened so often that their first results are most of their bill.",
	Why:     "Opening a listener runs its query and bills every result. After that only changes are billed, which is the point of a listener.",
	When:    "Over two thirds of the 100 or more listeners to a query have closed again, and first results are billed over twice what changes are. A listener that closes within a second is a client reading once, and does not count. It is a warning.",
	Fix:     "Keep the listener open while its data may be wanted, and share it among the views that show it.",
	Example: "listener-churn",
	check:   checkListenerChurn,
	Needs:   evidence.Pace | evidence.Listeners,
}

func checkListenerChurn(s *subject) []Finding {
	const many = 100
	l, wasted := maxBy(s.Listened, func(l *evidence.Listened) float64 {
		if l.Opened < many || 3*l.Closed <= 2*l.Opened || l.FirstReads <= 2*l.ChangeReads {
			return 0
		}
		return float64(l.FirstReads)
	})
	if wasted == 0 {
		return nil
	}
	return []Finding{{
		Severity: Warning,
		Message: fmt.Sprintf("Listeners to %s were opened %s and lasted %s on average. Their first results were billed %s, and all the changes %s.",
			l.Shape, words.Plural(l.Opened, "time"), words.Time(l.Lasted/time.Duration(l.Closed)), words.Plural(l.FirstReads, "read"), words.Count(l.ChangeReads)),
		Fix: "Keep each listener open for as long as its data may be wanted, instead of opening one for each screen.",
	}}
}
