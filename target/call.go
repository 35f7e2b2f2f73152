package target

import (
	"bytes"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/lock"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// call is a request that takes locks, and so may have to wait. Each time its
// wait ends it is tried again from the start; locks that it holds stay held.
type call struct {
	transaction *Transaction
	request     *Request
	waiter      lock.Waiter
	arrived     time.Duration
	blockedOn   *keyspace.Row
	awaited     *keyspace.Row // the last row that made it wait
	// resumptions counts calls of resumeAt. Only the last of them is acted on.
	resumptions int
	announced   bool
	answered    bool
}

func (c *call) acquire(l *lock.Lock, mode lock.Mode) bool {
	t := c.transaction
	t.lockedAt, c.blockedOn = min(t.lockedAt, t.db.now), &l.Row
	granted := l.Acquire(&c.waiter, mode)
	if !granted {
		c.awaited = &l.Row
	}
	return granted
}

// acquireToRead takes a shared lock, except on the row over which the last
// attempt was aborted. Sharing that again would only lead to the same abort.
func (c *call) acquireToRead(l *lock.Lock) bool {
	if lost := c.transaction.lostOver; lost != nil && lost.Space == l.Row.Space && bytes.Equal(lost.Key, l.Row.Key) {
		return c.acquire(l, lock.Exclusive)
	}
	return c.acquire(l, lock.Shared)
}

// resumeAt goes through the agenda even for the present, so that one request
// never runs in the middle of another.
func (c *call) resumeAt(due time.Duration) {
	c.resumptions++
	number := c.resumptions
	c.transaction.db.options.Agenda.At(due, agenda.Func(func(now time.Duration) {
		if number == c.resumptions && !c.answered {
			c.try(now)
		}
	}))
}

func (c *call) try(now time.Duration) {
	t := c.transaction
	switch t.db.now = now; {
	case t.ended.Code != trace.OK:
		r := c.bareResponse(now)
		r.Status, r.Conflict, r.Overstayed = t.ended, t.conflict, t.overstayed
		c.leave(now, r)
		t.db.respond(c.request, r)
	case c.request.Op == trace.Commit:
		t.db.commit(now, c.request, c)
	default:
		t.db.read(now, c.request, c)
	}
}

// announce tells observers of a commit that has begun to wait.
func (c *call) announce(now time.Duration) {
	r := c.bareResponse(now)
	r.Phase, c.announced = trace.Waiting, true
	c.transaction.db.options.Observe(&r.Event)
}

// bareResponse describes a request that has not been served: only its documents are known.
func (c *call) bareResponse(now time.Duration) *Response {
	db := c.transaction.db
	r := db.newResponse(now, c.request)
	if c.request.Op == trace.Query {
		r.Scan = db.newScan(c.request.Query)
	}
	for _, get := range c.request.Gets {
		r.Rows = append(r.Rows, keyspace.Row{Space: get.Collection.Documents, Key: get.Collection.Key(get.Name), Change: keyspace.Read})
	}
	for _, write := range c.request.Writes {
		row := keyspace.Row{Space: write.Collection.Documents, Key: write.Collection.Key(write.Name)}
		if write.Kind == Delete {
			row.Change = keyspace.Delete
		} else if db.store.Find(write.Collection, write.Name).At(store.Latest).Exists {
			row.Change = keyspace.Update
		}
		if write.Kind != Verify {
			r.Rows = append(r.Rows, row)
			r.Writes = append(r.Writes, trace.Write{Rows: r.Rows[len(r.Rows)-1:]})
		}
	}
	return r
}

func (c *call) leave(now time.Duration, r *Response) {
	t := c.transaction
	c.answered, t.calls = true, slices.DeleteFunc(t.calls, func(other *call) bool { return other == c })
	r.LockWait, r.Awaited = now-c.arrived, c.awaited
	t.waited += r.LockWait + r.Wait
	if c.announced {
		r.Phase = trace.Resumed
	}
}

func (c *call) finishRead(now time.Duration, r *Response) {
	t := c.transaction
	c.leave(now, r)
	t.lastUsed = max(t.lastUsed, r.End)
	for held := t.owner.Held(); t.counted < len(held); t.counted++ {
		if t.locked == nil {
			t.locked = map[string]int{}
		}
		if space := held[t.counted].Row.Space; space.Index == nil {
			t.locked[space.Collection]++
		}
	}
	if len(r.Rows) > 0 {
		r.Locked = t.locked[r.Rows[0].Space.Collection]
	}
	// Waiting for an earlier commit to end is not this transaction's own time either.
	t.waited += max(t.db.reading.readyAt-now-r.Wait, 0)
}

// finishCommit ends the transaction. If it is applied, its locks last until it ends.
func (c *call) finishCommit(now time.Duration, r *Response) {
	t := c.transaction
	c.leave(now, r)
	if r.Code != trace.OK || r.End == now || len(t.calls) > 0 {
		t.end(errExpired, nil)
		return
	}
	if t.lockedAt != agenda.Never {
		r.Held += max(now-t.lockedAt-(t.waited-r.Wait), 0)
	}
	t.ended, t.owner.Committing = errExpired, true
	t.db.options.Agenda.At(r.End, agenda.Func(t.release))
}
