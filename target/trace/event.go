// Package trace defines what an observer learns about a request. Heatmaps,
// findings and bills are made from these events and from nothing else.
package trace

import (
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Event is one request and its outcome. Its source reuses it and all that it
// points to, so an observer copies what it wants to keep.
type Event struct {
	Start, End time.Duration
	Status
	// Rehearsal marks a request that only stands for traffic before the run.
	Rehearsal bool

	// Writes is the documents that a commit changed, or tried to.
	Writes []Write
	// Rows is all the rows of Writes, in order.
	Rows []keyspace.Row

	// Splits is how many splits took part. It is 0 if the request was turned
	// away before it reached any.
	Splits int
	// Wait is the time in the longest queue, and Bottleneck a row served there.
	Wait       time.Duration
	Bottleneck *keyspace.Row
	// Overloaded reports that the request failed because of that queue.
	Overloaded bool
}

// Write is one document's part in a commit.
type Write struct {
	// Rows is the document's own row, then the index entries that go or come.
	Rows []keyspace.Row
	// Entries is how many index entries the document has afterwards.
	Entries int
	// Widest is the field with most of them. It is set only where Entries is
	// over half the limit, since finding it takes a second pass.
	Widest        document.FieldPath
	WidestEntries int
}
