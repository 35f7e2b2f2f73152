// Package store holds the documents that something may later read or change.
package store

import "github.com/firedrill/firedrill/target/document"

// Store is documents by name.
type Store struct {
	records map[string]*Record
}

// Record is the place of one document, which may not exist.
type Record struct {
	name string
	Version
}

// Version is a document's content, and the size of its index entries.
type Version struct {
	Fields       document.Fields
	Exists       bool
	Entries      int32
	EntriesBytes int32
}

// New returns an empty store.
func New() *Store { return &Store{records: map[string]*Record{}} }

// Open returns the record for a name. Close it if it is not then written.
func (s *Store) Open(name document.Name) *Record {
	record := s.records[string(name)]
	if record == nil {
		record = &Record{name: string(name)}
		s.records[record.name] = record
	}
	return record
}

// Write replaces a record's content with a copy of version.
func (r *Record) Write(version Version) {
	version.Fields = append(r.Fields[:0], version.Fields...)
	r.Version = version
}

// Close forgets a record that holds no document.
func (s *Store) Close(record *Record) {
	if !record.Exists {
		delete(s.records, record.name)
	}
}
