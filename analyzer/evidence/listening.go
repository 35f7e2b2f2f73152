package evidence

import (
	"time"

	"github.com/firedrill/firedrill/target/trace"
)

// oneShot is the longest that a listener stays if it is only a client's way of reading once.
const oneShot = time.Second

// Listened is the listeners to queries of one shape.
type Listened struct {
	Shape string
	// Opened counts first results. FirstReads and FirstTime are their totals.
	Opened, FirstReads int64
	FirstTime          time.Duration
	// Closed counts those that ended after more than a one-shot read, and Lasted is their total time.
	Closed int64
	Lasted time.Duration
	// ChangeReads is billed for changes. PerListener is the documents that the
	// average listener got in each window.
	ChangeReads int64
	PerListener Series

	MostShards, MostBytes, MostFields int

	open, mostOpen, delivered int64 // the last two in this window
}

func (c *Collector) observeListening(event *trace.Event) {
	c.advance(event.Start)
	switch d := event.Delivery; {
	case event.Op == trace.Notify:
		l := c.listenedTo(d.Collection, d.Shape)
		l.ChangeReads, l.delivered = l.ChangeReads+int64(d.Listeners*d.Billed), l.delivered+int64(d.Listeners*d.Documents)
		l.MostShards, l.MostBytes, l.MostFields = max(l.MostShards, d.Shards), max(l.MostBytes, d.MostBytes), max(l.MostFields, d.MostFields)
	case event.Op == trace.Unlisten:
		l := c.listenedTo(d.Collection, d.Shape)
		if l.open = max(l.open-1, 0); d.Lasted > oneShot {
			l.Closed, l.Lasted = l.Closed+1, l.Lasted+d.Lasted
		}
	case event.Listening == trace.FirstResults && event.Applied():
		var l *Listened
		if event.Op == trace.Query {
			l = c.listenedTo(event.Scan.Collection, event.Scan.Shape)
		} else {
			id := event.Rows[0].Space.Collection
			l = c.listenedTo(id, []byte(trace.DocumentsShape(id)))
		}
		reads, _, _ := event.Billed()
		l.Opened, l.FirstReads, l.FirstTime, l.open = l.Opened+1, l.FirstReads+int64(reads), l.FirstTime+event.End-event.Start, l.open+1
		l.mostOpen = max(l.mostOpen, l.open)
	}
}

func (c *Collector) listenedTo(collection string, shape []byte) *Listened {
	l := c.listened[string(shape)]
	if l == nil {
		l = &Listened{Shape: string(shape)}
		of := c.collection(collection)
		c.listened[l.Shape], of.Listened = l, append(of.Listened, l)
	}
	return l
}

func (l *Listened) closeWindow(window int) {
	if l.delivered > 0 {
		l.PerListener.raise(window, float64(l.delivered)/float64(max(l.mostOpen, 1)))
	}
	l.delivered, l.mostOpen = 0, l.open
}
