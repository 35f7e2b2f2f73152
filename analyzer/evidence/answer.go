package evidence

import "github.com/firedrill/firedrill/target/trace"

// ObserveAnswer adds what Observe passes over in the answer to a lookup that was counted when it was sent.
func (c *Collector) ObserveAnswer(event *trace.Event) {
	if event.Op == trace.Lookup && event.Missing > 0 && event.Locked == 0 && c.countsInRates(event) {
		c.space(event.Rows[len(event.Rows)-1].Space).collection.missing += int64(event.Missing)
	}
}
