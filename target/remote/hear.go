package remote

import (
	"math/rand/v2"
	"slices"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/trace"
)

// reopenAfter is how long a listener whose stream has broken waits, give or take half.
const reopenAfter = time.Second

func (l *listener) handle() {
	if l.closed {
		return
	}
	c := l.client
	now := l.arrived.Sub(c.zero)
	snapshot := target.Snapshot{Time: max(now, 0), First: !l.heard, Polled: l.polled}
	if l.status.Code != trace.OK {
		l.fail(max(now, 0))
		return
	}
	if l.polled {
		l.observePoll(max(now, 0))
	}
	if l.heard && l.delivery.Documents > 0 {
		l.observeDelivery(trace.Notify, max(now, 0), l.delivery)
		if committed := time.Unix(0, int64(l.committed)).Sub(c.dateOf(0)); committed >= 0 {
			snapshot.Time, snapshot.Committed = min(committed, now), min(committed, now)
			snapshot.Changes = slices.Grow(c.changes[:0], l.delivery.Documents)[:l.delivery.Documents]
			c.changes = snapshot.Changes
		}
	}
	l.settle()
	l.heard = true
	l.Notify(&snapshot, max(now, 0))
	l.handled <- struct{}{}
}

// settle stops the start from waiting for l.
func (l *listener) settle() {
	if l.origin.Established && !l.heard {
		l.client.opening--
	}
}

func (l *listener) observePoll(now time.Duration) {
	c, took := l.client, l.arrived.Sub(l.opened)
	r := c.newResponse(trace.Lookup, l.origin, max(now-took, 0), max(now, took))
	if r.Listening, r.Status = trace.FirstResults, l.status; l.heard {
		r.Listening, r.Established, r.Start, r.End = trace.Repoll, false, now, now
	}
	if l.Query == nil {
		c.addRead(r, l.Gets[0].Collection, l.Gets[0].Name)
		r.Missing = 1 - min(len(l.names), 1)
	} else {
		r.Op = trace.Query
		c.describeQuery(r, l.Query)
		for _, name := range l.names {
			c.addRead(r, c.layout.CollectionOf(name), name)
		}
		r.Scan.Entries, r.Scan.Skipped = len(l.names)+l.Query.Offset, l.Query.Offset
	}
	c.purse.settle(&l.claim, &r.Event)
	c.observe(&r.Event)
}

func (l *listener) observeDelivery(op trace.Op, now time.Duration, d trace.Delivery) {
	r := l.client.newResponse(op, l.origin, now, now)
	d.Collection, d.Shape, d.Listeners = l.collection, l.shape, 1
	r.Delivery, r.Splits, r.Established = &d, 0, false
	l.client.observe(&r.Event)
}

// fail counts the failure and, as an SDK would, opens the listener again if the cause may pass.
func (l *listener) fail(now time.Duration) {
	c := l.client
	if !l.heard {
		l.observePoll(now)
	}
	c.Unlisten(now, l.Listener)
	c.options.Failed(l.Listener, now, l.status)
	if !isTransient(codes.Code(l.status.Code)) {
		return
	}
	c.listeners[l.Listener] = l
	c.options.Agenda.At(now+reopenAfter/2+rand.N(reopenAfter), agenda.Func(func(now time.Duration) {
		if c.listeners[l.Listener] == l {
			l.Origin.Established = false
			c.Listen(now, l.Listener)
		}
	}))
}

// Unlisten ends a listener, if it has begun and not ended.
func (c *Client) Unlisten(now time.Duration, from *target.Listener) {
	l := c.listeners[from]
	delete(c.listeners, from)
	if l == nil || l.closed {
		return
	}
	// The server may have read the first results of one that leaves before they come.
	c.purse.charge(c.purse.price(min(l.claim.aside, c.purse.mostReads[l.claim.kind]), 0, 0))
	c.purse.settle(&l.claim, nil)
	l.closed = true
	l.cancel()
	c.pool.release(l.conn)
	if l.settle(); l.heard {
		l.observeDelivery(trace.Unlisten, now, trace.Delivery{Lasted: now - max(l.opened.Sub(c.zero), 0)})
	}
}
