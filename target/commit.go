package target

import (
	"errors"
	"math"
	"time"

	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/lock"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// commit answers the request, or else reports that something is in its way.
// With a call, that call then waits for it, and runs commit again afterwards.
// Without one no lock is made, which is all that an uncontended write needs.
func (db *Database) commit(now time.Duration, request *Request, c *call) (answered bool) {
	writes := request.Writes
	db.open(writes)
	defer db.close(writes)
	if !db.rehearsing && !db.lockDocuments(now, writes, c) {
		return false
	}
	r := db.newResponse(now, request)
	r.Time = max(db.clock+time.Microsecond, now/time.Microsecond*time.Microsecond)
	db.stage(writes, r)
	if r.Code == trace.OK && len(db.locks.ranges) > 0 && !db.passRanges(c) {
		return false
	}

	var locked []keyspace.Row
	if c != nil {
		locked = c.transaction.readRows()
	}
	if r.Code == trace.OK && len(r.Rows) > 0 {
		outcome := db.cluster.Commit(now, r.Rows, locked)
		if !db.served(r, outcome, errOverloaded) && outcome.Bottleneck < len(r.Rows) {
			r.Bottleneck = r.Rows[outcome.Bottleneck]
		} else if r.Overloaded {
			r.Bottleneck = locked[outcome.Bottleneck-len(r.Rows)]
		}
		r.Held = r.End - now - r.Wait
	}
	if db.watching != nil && (r.Code == trace.OK || r.Overloaded) {
		db.capture(writes)
		db.log(now, r)
	}
	if r.Code == trace.OK && !db.rehearsing {
		db.apply(writes, r.Time, r.End)
	}
	for i := 0; r.Code == trace.OK && i < len(writes); i++ {
		r.addDocument(writes[i].Name, &db.staging.writes[i].after)
	}
	if c != nil {
		c.finishCommit(now, r)
	}
	timestamp, end, applied := r.Time, r.End, r.Code == trace.OK
	if db.respond(request, r); applied && db.watching != nil {
		db.deliver(now, timestamp, end)
	}
	return true
}

func (r *Response) addDocument(name []byte, version *store.Version) *Document {
	r.Documents = append(r.Documents, Document{})
	d := &r.Documents[len(r.Documents)-1]
	d.Name, d.Exists, d.Fields, d.Created, d.Updated = name, version.Exists, version.Fields, version.Created, version.Updated
	return d
}

// lockDocuments reports whether the opened documents are the commit's alone.
func (db *Database) lockDocuments(now time.Duration, writes []Write, c *call) bool {
	readyAt := time.Duration(math.MinInt64)
	for i := range writes {
		record := db.staging.writes[i].record
		if record == nil {
			continue
		}
		if c != nil && !record.Exists {
			// Wounding for an earlier write may have freed this one's lock, and its record with it.
			record = db.store.Open(writes[i].Collection, writes[i].Name)
			db.staging.writes[i].record = record
		}
		mode := lock.Exclusive
		if writes[i].Kind == Verify {
			mode = lock.Shared
		}
		if c == nil && record.Lock != nil || c != nil && !c.acquire(db.lockOf(writes[i].Collection, record), mode) {
			return false
		}
		if c != nil && record.ReadyAt > max(readyAt, now) {
			c.awaited = c.blockedOn // the row whose lock it has just taken
		}
		readyAt = max(readyAt, record.ReadyAt)
	}
	if readyAt > now && c != nil {
		c.resumeAt(readyAt)
	}
	return readyAt <= now
}

// apply makes the staged writes visible from timestamp at, in a commit that ends at end.
func (db *Database) apply(writes []Write, at, end time.Duration) {
	db.clock = max(db.clock, at)
	for i := range writes {
		write, staged := &writes[i], &db.staging.writes[i]
		expires := staged.changed && staged.expiresAt != agenda.Never
		if expires && staged.record == nil {
			staged.record = db.store.Open(write.Collection, write.Name)
		}
		if staged.record == nil || write.Kind == Verify {
			continue
		}
		if staged.record.ReadyAt = end; staged.changed {
			db.store.Write(write.Collection, staged.record, staged.after)
		}
		if expires {
			db.options.Agenda.At(staged.expiresAt, &expiry{db, write.Collection, staged.record, at})
		}
	}
	db.eachKeptEntry(func(index *store.Index, row *keyspace.Row, staged *stagedWrite) {
		index.Apply(row, staged.record, at, end)
	})
}

// Load puts a document in place as if it had been there for as long as any read
// can look back. It is free and unobserved. What it returns is valid until the next call.
func (db *Database) Load(write Write) (*trace.Write, error) {
	writes := []Write{write}
	db.open(writes)
	defer db.close(writes)
	r := db.newResponse(db.options.Start, &Request{})
	r.Time = db.options.Start - db.options.Retention
	if db.stage(writes, r); r.Code != trace.OK {
		return nil, errors.New(r.Message)
	}
	db.apply(writes, r.Time, r.Time)
	db.cluster.Load(db.options.Start, r.Rows)
	return &r.Writes[0], nil
}
