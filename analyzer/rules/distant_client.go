package rules

import (
	"fmt"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var distantClient = Rule{
	Name:    "distant-client",
	Summary: "A server is far from the database, so round trips are most of its latency.",
	Why:     "Each request crosses the distance, and a transaction does so for each read and again to commit, holding its locks all the while.",
	When:    "Servers' round trips take 30 ms or more, and over half of their requests' time. That is a note, and a warning if they hold locks meanwhile. Mobile clients are not judged.",
	Fix:     "Run the server in the database's region. Until then, send reads together and writes in one batch.",
	Needs:   evidence.Clients,
	survey:  surveyDistance,
}

const farRoundTrip = 30 * time.Millisecond

// The cause is the client's, so the finding is on no one collection.
func surveyDistance(p *project) []Finding {
	var far evidence.Travel
	for _, c := range p.Collections {
		if c.Trips > 0 && c.Distance/time.Duration(c.Trips) >= farRoundTrip && c.Distance > c.Latency/2 {
			far.Trips, far.LockedTrips = far.Trips+c.Trips, far.LockedTrips+c.LockedTrips
			far.Distance, far.Latency = far.Distance+c.Distance, far.Latency+c.Latency
		}
	}
	if far.Trips == 0 {
		return nil
	}
	f := Finding{Severity: Note, Fix: "Run the server in the database's region. Until then, send reads together and writes in one batch."}
	f.Message = fmt.Sprintf("Round trips of %s were %s of the time of %s.",
		words.Duration(far.Distance/time.Duration(far.Trips)), words.Percent(float64(far.Distance)/float64(far.Latency)), words.Plural(far.Trips, "request"))
	if far.LockedTrips > 0 {
		f.Severity = Warning
		f.Message += fmt.Sprintf(" Transactions held locks during %s of them.", words.Count(far.LockedTrips))
	}
	return []Finding{f}
}
