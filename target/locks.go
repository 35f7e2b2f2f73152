package target

import (
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/lock"
	"github.com/firedrill/firedrill/target/store"
)

// lockTable is what locking needs beyond each record's own lock.
type lockTable struct {
	ages   uint64
	ranges map[*keyspace.Space][]*rangeLock
	// losses counts the faults in which every lock was lost.
	losses int
}

// rangeLock keeps entries from appearing in, or leaving, what a transaction's
// query scanned. Locks on its results alone would let a new document slip in.
type rangeLock struct {
	lock.Lock
	from, to string
	owner    *Transaction
}

func (db *Database) lockOf(c *keyspace.Collection, record *store.Record) *lock.Lock {
	if record.Lock == nil {
		record.Lock = &lock.Lock{
			Row: keyspace.Row{Space: c.Documents, Key: c.Key(document.Name(record.Name)), Change: keyspace.Read},
			Idle: func() {
				record.Lock = nil
				db.store.Close(c, record)
			},
		}
	}
	return record.Lock
}

func (c *call) lockRange(span *keyspace.Span) {
	t := c.transaction
	r := &rangeLock{from: string(span.From), to: string(span.To), owner: t}
	r.Row = keyspace.Row{Space: span.Space, Key: span.From, Change: keyspace.Read}
	c.acquire(&r.Lock, lock.Shared) // it is new, so nobody is in the way
	t.ranges, t.db.locks.ranges[span.Space] = append(t.ranges, r), append(t.db.locks.ranges[span.Space], r)
}

func (t *Transaction) dropRanges() {
	all := t.db.locks.ranges
	for _, r := range t.ranges {
		space := r.Row.Space
		if all[space] = slices.DeleteFunc(all[space], func(other *rangeLock) bool { return other == r }); len(all[space]) == 0 {
			delete(all, space)
		}
	}
	t.ranges = nil
}

// passRanges reports whether the staged commit is clear of other transactions' range locks.
func (db *Database) passRanges(c *call) bool {
	var hit []*rangeLock
	db.eachKeptEntry(func(index *store.Index, row *keyspace.Row, _ *stagedWrite) {
		for _, r := range db.locks.ranges[index.Space] {
			if r.from <= string(row.Key) && string(row.Key) < r.to && (c == nil || r.owner != c.transaction) {
				hit = append(hit, r)
			}
		}
	})
	return !slices.ContainsFunc(hit, func(r *rangeLock) bool { return c == nil || !c.acquire(&r.Lock, lock.Intent) })
}
