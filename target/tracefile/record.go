// Package tracefile writes and reads recordings of an application's requests.
//
// A trace is the line "firedrill trace", then frames: a length as a uvarint, that
// many bytes, and their CRC-32C. The first frame is a Header in JSON, and each
// later one a Record. One that was cut short is good up to its last whole frame.
package tracefile

import (
	"hash/crc32"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
)

// Format is the version of the traces that this package writes.
const Format = 1

const (
	magic = "firedrill trace\n"
	// maxFrame is above a commit of 10 MiB together with all that it replaced.
	maxFrame = 1 << 30
)

var crcTable = crc32.MakeTable(crc32.Castagnoli)

// Header says how a trace was recorded.
type Header struct {
	Format int `json:"format"`
	// Epoch is the date at time 0.
	Epoch time.Time `json:"epoch"`
	// Realistic says that requests were delayed and refused as the model would.
	Realistic bool `json:"realistic"`
	// Indexes is by database ID, with "" for any other. It is empty if none were given.
	Indexes map[string]*index.Config `json:"indexes,omitempty"`
}

// Kind is what a Record tells of.
type Kind uint8

// The kinds. The first three are trace.Op's.
const (
	Commit Kind = iota
	Lookup
	Query
	Listen
	Unlisten
	Clear   // a database was emptied
	Notify  // listeners were told of a commit
	Refused // a request named a document by an ID that Firestore does not allow
)

// Record is one request and its outcome.
type Record struct {
	Kind     Kind
	Database string
	// Start is when it was served, after LockWait. A Latency below 0 is not known.
	Start, LockWait, Latency time.Duration
	Code                     trace.Code
	// Session numbers its transaction or its listener, or is 0.
	Session uint64
	Mobile  bool
	// Staleness is how far in the past a read looked.
	Staleness time.Duration

	Writes []Write
	Query  *query.Query
	// Documents is those asked for by name or, for a query, those returned.
	Documents []Document
	// What a query stepped over, and how many it returned that Documents lacks.
	Entries, Tombstones, Skipped, Unnamed int

	Outcome
	// Delivery is set for Notify. Without a Shape it is to the listener that Session numbers.
	Delivery *trace.Delivery
	// Collection and ID are set for Refused.
	Collection, ID string
}

// Outcome is what became of a request in the database. The fields are trace.Event's.
type Outcome struct {
	Splits, Locked         int
	Wait, Held, LeaderTrip time.Duration
	Retry, WillRetry       bool
	Overloaded, Overstayed bool
	// Bottleneck says which of the request's rows it is.
	Bottleneck int
	// Conflict is the document, or any of the request's if the conflict was over an index range.
	Conflict document.Name
	// Resumed marks a listener that went on from results that its client had.
	Resumed bool
}

// Write is what a commit asked of one document, and what that came to.
type Write struct {
	Kind      target.WriteKind
	Condition target.Condition
	Name      document.Name
	// Edits has the paths and actions of its mask and transforms, without operands.
	Edits []document.Edit
	// Before and After are known as far as the commit was worked out.
	Before, After   document.Fields
	Existed, Exists bool
}

// Document is one that was read.
type Document struct {
	Name   document.Name
	Exists bool
}
