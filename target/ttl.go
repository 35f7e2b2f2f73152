package target

import (
	"time"

	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

const (
	expiryRetry = time.Minute
	// An expiry further off than this, either way, is taken to be this far.
	farthestExpiry = 100 * 365 * 24 * time.Hour
)

// expiry returns when TTL will delete the document that a write leaves, or
// agenda.Never, and how long it is expected to last. For a delete, that is the
// time the document had left.
func (db *Database) expiry(write *Write, before, after *store.Version, now time.Duration) (due, lifetime time.Duration) {
	version := after
	if !after.Exists {
		version = before
	}
	value := version.Fields.Get(write.Collection.TTLField())
	if value.Kind() != document.Timestamp {
		return agenda.Never, 0
	}
	const farthest = int64(farthestExpiry / time.Microsecond)
	expires := max(time.Duration(min(max(value.Int()-db.options.Epoch.UnixMicro(), -farthest), farthest))*time.Microsecond, now, 0)
	lifetime = max(expires-now+db.options.Profile.TTLDelay/2, 1)
	if expires >= db.options.End || !after.Exists {
		return agenda.Never, lifetime
	}
	// By name, so that the delay does not depend on what else was written.
	stream := db.options.Seed.Fork(random.Label(string(write.Name)))
	if due = expires + time.Duration(stream.Float()*float64(db.options.Profile.TTLDelay)); due >= db.options.End {
		due = agenda.Never
	}
	return due, lifetime
}

// expiry deletes a document, unless it has been written since.
type expiry struct {
	db         *Database
	collection *keyspace.Collection
	record     *store.Record
	version    time.Duration
}

func (e *expiry) Run(now time.Duration) {
	if !e.record.Exists || e.record.Updated != e.version || now >= e.db.options.End {
		return
	}
	e.db.Submit(now, &Request{
		Origin: trace.Origin{Flow: trace.TTL},
		Writes: []Write{{Kind: Delete, Condition: IfUnchanged, Version: e.version, Collection: e.collection, Name: document.Name(e.record.Name)}},
		Done: func(r *Response) {
			if r.Code != trace.OK {
				e.db.options.Agenda.At(r.End+expiryRetry, e)
			}
		},
	})
}
