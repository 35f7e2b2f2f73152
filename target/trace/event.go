// Package trace defines what an observer learns about a request. Heatmaps,
// findings and bills are made from these events and from nothing else.
package trace

import (
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Op is a kind of request.
type Op uint8

// The kinds.
const (
	Commit Op = iota
	Lookup
	Query
	// These two are not requests, but what happens to listeners.
	Notify
	Unlisten
)

// Listening says why a listener reads.
type Listening uint8

// The reasons. The zero value is a read that is not a listener's.
const (
	FirstResults Listening = iota + 1
	Repoll                 // the service's own doing, and not billed
)

// DocumentsShape is the Shape of a listener to documents in a collection, rather than to a query.
func DocumentsShape(collection string) string { return "documents in " + collection }

// Delivery is one commit's changes to all who listen to one query, or the end of one listener.
type Delivery struct {
	Collection string
	Shape      []byte
	Listeners  int
	// Documents is how many changed, and Billed how many of those each listener pays for.
	Documents, Billed int
	// Their total size and fields, and the most in any one.
	Bytes, Fields, MostBytes, MostFields int
	// Shards is how many of the changelog's the query spans.
	Shards int
	// Lasted is how long a listener that ends was open.
	Lasted time.Duration
}

// Phase says which part of a request an event is about. A commit that has to
// wait for a lock gives two events, so that events are in time order and its
// documents are still counted when they were asked for.
type Phase uint8

// The phases.
const (
	Whole   Phase = iota
	Waiting       // it has arrived; only its documents' own rows are known
	Resumed       // the wait is over; its documents have been counted already
)

// Event is one request and its outcome. Its source reuses it and all that it
// points to, so an observer copies what it wants to keep.
type Event struct {
	Op    Op
	Phase Phase
	Origin
	// Start is when it was served, which is after any wait for a lock.
	Start, End time.Duration
	Status
	// Rehearsal marks a request that only stands for traffic before the run.
	Rehearsal bool

	// Rows is the rows of Writes in order, or else the documents read.
	Rows []keyspace.Row
	// Writes is the documents that a commit changed, or tried to.
	Writes []Write
	// Verified is the documents that a commit only checked.
	Verified int
	// Missing is how many of a lookup's documents do not exist.
	Missing  int
	Scan     *Scan     // of a query
	Delivery *Delivery // of Notify and Unlisten
	// Stale marks a read at a time in the past.
	Stale bool
	// Transactional marks a request that is part of a transaction.
	Transactional bool
	// Unnamed is how many documents a query returned beyond Rows, where the source gives only a count.
	Unnamed int

	// Splits is how many splits took part. It is 0 if the request was turned
	// away before it reached any.
	Splits int
	// Wait is the time in the longest queue.
	Wait time.Duration
	// Overloaded reports that the request failed because of that queue, and
	// Bottleneck is then one of its rows there.
	Overloaded bool
	Bottleneck keyspace.Row
	// LeaderTrip is what a read spent on being strong.
	LeaderTrip time.Duration
	// Census is set on the first event after each second in which the splits had work.
	Census *Census

	// LockWait is how long it waited for locks, before Start.
	LockWait time.Duration
	// Awaited is the last row that it had to wait for, if the source knows that.
	Awaited *keyspace.Row
	// Locked is how many documents of this collection its transaction has read and locked so far.
	Locked int
	// Held is how long a commit kept others from its documents, not counting waits of its own.
	Held time.Duration
	// Conflict is a row over which it failed because of another transaction, or nil.
	Conflict *keyspace.Row
	// Overstayed says instead that its own transaction held that row past the lock deadline.
	Overstayed bool
}

// Census is the splits of a database over one second.
type Census struct {
	// Middle is the middle of that second.
	Middle time.Duration
	// Starts is each split's first key in the whole database. It is never
	// changed, so an observer may keep it.
	Starts []string
	// Demand is the work that each was asked for, refused or not. A second's worth is all that it can do.
	Demand []time.Duration
}

// Origin is what a request says of its sender.
type Origin struct {
	// Flow numbers the part of the application that sent it, or is TTL.
	Flow int
	// Distance is the client's round trip to the database's region.
	Distance  time.Duration
	Mobile    bool
	Listening Listening
	// Established marks a listener that was there before the run: its first results are billed, but are no load.
	Established bool
	// Retry marks a second or later attempt, and WillRetry one that is not the last.
	Retry, WillRetry bool
	// Follows is how many lookups the client awaited, one by one, just before.
	Follows int
}

// TTL is the Flow of the deletes that the database makes itself.
const TTL = -1

// Applied reports whether the request has been served.
func (e *Event) Applied() bool { return e.Code == OK && e.Phase != Waiting }

// Offered reports whether the request was load on its rows, served or not.
// An invalid one is not.
func (e *Event) Offered() bool { return e.Splits > 0 || e.Phase == Waiting || e.Conflict != nil }

// Write is one document's part in a commit.
type Write struct {
	// Rows is the document's own row, then the index entries that go or come.
	Rows []keyspace.Row
	// Fields is the document afterwards, as far as the source knows it.
	Fields document.Fields
	// Entries is how many index entries the document has afterwards.
	Entries int
	// Widest is set where Entries is over half the limit: the fields with most
	// entries, as many as it takes to leave the rest under that.
	Widest []FieldEntries
	// Size is the document's afterwards. Growth is the change in stored bytes, index entries included.
	Size, Growth int
	// Lifetime, if above 0, is how long until TTL is expected to delete the document.
	Lifetime time.Duration
}

// FieldEntries is how many of a document's index entries one field causes.
type FieldEntries struct {
	Path    document.FieldPath
	Entries int
}

// ScanKind is what a query returns.
type ScanKind uint8

// The kinds of query, which are billed differently.
const (
	Documents ScanKind = iota
	Aggregates
	Neighbours
)

// Scan is what a query read.
type Scan struct {
	Kind       ScanKind
	Collection string
	// Shape is the query as text, without its values.
	Shape []byte
	Spans []keyspace.Span
	// Entries and Tombstones are the totals of Spans.
	Entries, Tombstones int
	// Skipped is the documents that its offset passed over.
	Skipped     int
	RangeFields int
	// MissingIndexes is those for lack of which it failed.
	MissingIndexes []index.Definition
}
