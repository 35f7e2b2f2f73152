package target

import (
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/watch"
)

// Request is one call to the database. It must not change until Done is called.
type Request struct {
	Op     trace.Op
	Origin trace.Origin

	// Writes is what a commit applies, in order, all or none.
	Writes []Write
	// Gets is the documents to look up.
	Gets  []Get
	Query *query.Query
	// PlanOnly has a query planned and not run.
	PlanOnly bool

	// Transaction is the one that a read is part of, or that a commit ends.
	Transaction *Transaction
	// A Stale read outside a transaction sees the database as it was at ReadTime.
	Stale    bool
	ReadTime time.Duration

	// Done receives the outcome as soon as it is known, which is before its End.
	// It must not call the database, and the response is valid only until it returns.
	Done func(*Response)
}

// Get names a document to look up.
type Get struct {
	Collection *keyspace.Collection
	Name       document.Name
}

// WriteKind is what a write does.
type WriteKind uint8

// The kinds of write.
const (
	Set   WriteKind = iota // replaces the document, or creates it
	Merge                  // edits the document, or creates it
	Delete
	Verify // only checks its precondition
)

// Condition is what must hold of a document for a commit to go ahead.
type Condition uint8

// The conditions.
const (
	Always Condition = iota
	IfAbsent
	IfPresent
	IfUnchanged // it was last updated at Write.Version
)

// Write changes one document.
type Write struct {
	Kind       WriteKind
	Condition  Condition
	Version    time.Duration
	Collection *keyspace.Collection
	Name       document.Name
	// Fields is the content for Set.
	Fields document.Fields
	// Edits is the changes for Merge, as document.AppendEdited takes them.
	Edits []document.Edit
	// Transforms follow, one by one. An Assign with no operand stores the commit's time.
	Transforms []document.Edit
}

// Response is the outcome of a request.
type Response struct {
	trace.Event
	// Time is a commit's timestamp, or the time as of which a read is true.
	Time time.Duration
	// Documents has one for each get or write, or a query's results.
	Documents []Document
	// Previous has the document before each write, if Options.Realtime is set.
	// Its fields are valid only if there is a Retention.
	Previous []Document
	// Transformed is the result of each transform of each write, in order.
	Transformed []document.Value
	Aggregates  []document.Value
	// Position is the place of a query's last result, for query.Query.After.
	Position string
	// Indexes is those that a query uses.
	Indexes []*keyspace.Space
}

// Document is a document as a request found or left it.
type Document = watch.Document
