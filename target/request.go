package target

import (
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// Request is one call to the database. It must not change until Done is called.
type Request struct {
	// Writes are applied in order, all or none.
	Writes []Write
	// Done receives the outcome as soon as it is known, which is before its End.
	Done func(*trace.Event)
}

// WriteKind is what a write does.
type WriteKind uint8

// The kinds of write.
const (
	Create WriteKind = iota // fails if the document exists
	Set                     // replaces the document, or creates it
	Update                  // edits the document, and fails if there is none
	Merge                   // edits the document, or creates it
	Delete
)

// Write changes one document.
type Write struct {
	Kind       WriteKind
	Collection *keyspace.Collection
	Name       document.Name
	// Fields is the content for Create and Set.
	Fields document.Fields
	// Edits is the changes for Update and Merge, as document.AppendEdited takes them.
	Edits []document.Edit
}
