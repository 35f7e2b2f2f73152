package target

import (
	"time"

	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/lock"
	"github.com/firedrill/firedrill/target/trace"
)

// TransactionKind is what a transaction may do.
type TransactionKind uint8

// The kinds.
const (
	// ReadWrite locks what it reads, until it ends.
	ReadWrite TransactionKind = iota
	// ReadOnly reads at one time and takes no locks.
	ReadOnly
	// implicit is a lone commit that met a lock. Having read nothing, it can
	// simply start again if it is wounded.
	implicit
)

// Transaction is a series of reads, and the commit or rollback that ends it.
type Transaction struct {
	db       *Database
	kind     TransactionKind
	readTime time.Duration
	stale    bool

	owner  lock.Owner
	ranges []*rangeLock
	calls  []*call // those that are waiting
	losses int
	// locked counts its locks on documents, by collection ID, as far as counted of all that it holds.
	locked  map[string]int
	counted int

	// ended is what any further request gets, and conflict the row to blame.
	ended      trace.Status
	conflict   *keyspace.Row
	overstayed bool
	lostOver   *keyspace.Row // the conflict of the attempt before

	began, lastUsed, lockedAt time.Duration
	waited                    time.Duration // for locks and in queues, since lockedAt
}

// Begin starts a read-write transaction. If it retries an earlier one it takes
// over that one's age, so it cannot be wounded for ever.
func (db *Database) Begin(now time.Duration, retries *Transaction) *Transaction {
	return db.begin(now, ReadWrite, retries)
}

// BeginReadOnly starts a transaction that sees the database as it is now or, if
// stale, as it was at readTime.
func (db *Database) BeginReadOnly(now time.Duration, stale bool, readTime time.Duration) *Transaction {
	t := db.begin(now, ReadOnly, nil)
	if t.readTime, t.stale = db.Now(now), stale; stale {
		t.readTime = readTime
	}
	return t
}

func (db *Database) begin(now time.Duration, kind TransactionKind, retries *Transaction) *Transaction {
	db.locks.ages++
	t := &Transaction{db: db, kind: kind, losses: db.locks.losses, began: now, lastUsed: now, lockedAt: agenda.Never}
	if t.owner.Age, t.owner.Wounded = db.locks.ages, t.wounded; retries != nil {
		// They swap, so that no two owners ever have the same age.
		retries.Rollback(now)
		t.owner.Age, retries.owner.Age, t.lostOver = retries.owner.Age, t.owner.Age, retries.conflict
	}
	t.Run(now)
	return t
}

// Rollback ends t, if it has not ended, and frees its locks.
func (t *Transaction) Rollback(now time.Duration) {
	t.db.now = now
	t.end(errExpired, nil)
}

// Ended reports whether t has committed, been rolled back or expired.
func (t *Transaction) Ended() bool { return t.ended.Code != trace.OK }

// ReadTime returns the time that a read-only transaction sees.
func (t *Transaction) ReadTime() (at time.Duration, readOnly bool) {
	return t.readTime, t.kind == ReadOnly
}

// Run ends t if a deadline has passed, and otherwise looks again when one could have.
func (t *Transaction) Run(now time.Duration) {
	if t.ended.Code != trace.OK {
		return
	}
	t.db.now = now
	profile := &t.db.options.Profile
	expires, loses := min(t.began+profile.TransactionDeadline, t.lastUsed+profile.IdleDeadline), min(t.lockedAt, now)+profile.LockDeadline
	switch {
	case now >= loses && len(t.calls) > 0:
		t.end(errContention, t.calls[0].blockedOn)
	case now >= loses && len(t.owner.Held()) > 0:
		t.overstayed = true
		t.end(errLockDeadline, &t.owner.Held()[0].Row)
	case now >= loses:
		t.end(errLockDeadline, nil)
	case now >= expires:
		t.end(errExpired, nil)
	default:
		t.db.options.Agenda.At(min(expires, loses), t)
	}
}

func (t *Transaction) wounded(over *lock.Lock) {
	if t.kind != implicit {
		t.end(errContention, &over.Row)
		return
	}
	for _, c := range t.calls {
		c.resumeAt(t.db.now)
	}
}

// end frees t's locks, and fails its waiting calls.
func (t *Transaction) end(status trace.Status, conflict *keyspace.Row) {
	if t.ended.Code != trace.OK {
		return
	}
	t.ended, t.conflict = status, conflict
	t.release(t.db.now)
	for _, c := range t.calls {
		c.resumeAt(t.db.now)
	}
}

func (t *Transaction) release(now time.Duration) {
	t.db.now = now
	t.dropRanges()
	t.owner.Release()
}

// readRows returns a row for each lock of a read-write transaction. The splits
// that hold them take part in its commit.
func (t *Transaction) readRows() []keyspace.Row {
	var rows []keyspace.Row
	for i := 0; t.kind == ReadWrite && i < len(t.owner.Held()); i++ {
		rows = append(rows, t.owner.Held()[i].Row)
	}
	return rows
}

func (t *Transaction) submit(now time.Duration, request *Request) {
	t.db.now = now
	if t.losses != t.db.locks.losses && t.kind == ReadWrite {
		t.end(errLocksLost, nil)
	}
	if t.kind == ReadOnly && len(request.Writes) > 0 {
		t.end(invalid("A read-only transaction cannot write."), nil)
	}
	c := &call{transaction: t, request: request, arrived: now}
	c.waiter = lock.Waiter{Owner: &t.owner, Granted: func() { c.resumeAt(t.db.now) }}
	t.calls, t.lastUsed = append(t.calls, c), now
	if c.try(now); !c.answered && request.Op == trace.Commit {
		c.announce(now)
	}
}
