// Package keyspace lays a database out as sorted rows, and works out which rows
// a write changes.
//
// There are two tables. A row of Documents is keyed by the document's name. A
// row of Indexes is keyed by (index, parent, values, ID) in collection scope
// and by (index, values, name) in collection-group scope.
package keyspace

import (
	"github.com/firedrill/firedrill/target/index"
)

// Space is the documents of one collection, or the entries of one index.
type Space struct {
	// ID numbers a database's spaces from 0, so that observers can use slices.
	ID int `json:"id"`
	// Collection is the collection's own ID, as in "events".
	Collection string `json:"collection"`
	// Pattern is set for documents, as in "users/*/events".
	Pattern string `json:"pattern,omitempty"`
	// Index is set for index entries.
	Index *index.Definition `json:"index,omitempty"`
	// Pooled marks a space that holds the automatic indexes of all the fields
	// of a map beyond the first few. Its keys begin with the field's path.
	Pooled bool `json:"pooled,omitempty"`
	// Mirror marks a descending index whose ascending twin exists too.
	Mirror bool `json:"mirror,omitempty"`
	// Assumed marks an index that exists only because a query needed it.
	Assumed bool `json:"assumed,omitempty"`
	// Private marks real data: its text shows no string or bytes value, and no name that looks personal.
	Private bool `json:"-"`
	// Config is the indexes of its database.
	Config *index.Config `json:"-"`

	// Prefix followed by a row's Key is the row's place in the whole database.
	// Subcollections share the prefix of their root collection.
	Prefix string `json:"-"`
	// Region is the same for the spaces that lie between two collection borders.
	Region int `json:"-"`
}

// Tag packs the space's region and ID into the tag of a sampled key.
func (s *Space) Tag() int64 { return int64(s.Region)<<32 | int64(s.ID) }

// RegionOf unpacks a Tag.
func RegionOf(tag int64) int64 { return tag >> 32 }

// Label names the space for people.
func (s *Space) Label() string {
	if s.Private {
		return MaskNames(s.label())
	}
	return s.label()
}

func (s *Space) label() string {
	switch {
	case s.Index == nil:
		return s.Pattern
	case s.Pooled:
		return s.Index.String() + ", other fields"
	default:
		return s.Index.String()
	}
}

// Change is what happens to a row.
type Change uint8

// The changes. Only a document's row is ever updated in place, or read alone.
const (
	Insert Change = iota
	Update
	Delete
	Read
)

// Row is one row that an operation touches.
type Row struct {
	Space  *Space
	Key    []byte
	Growth int32 // in stored bytes; negative if the row shrinks or goes
	Change Change
}
