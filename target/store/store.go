// Package store holds versions of the documents that something may later read
// or change, and the entries of the indexes that something queries.
package store

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/lock"
)

// Latest is the time to read at to see every commit.
const Latest = time.Duration(math.MaxInt64)

// Store is a database's rows.
type Store struct {
	retention     time.Duration
	tombstoneLife time.Duration

	records    []map[string]*Record // by the ID of the collection's space
	indexes    []*Index             // by the ID of the index's space
	built      []*Index
	all        *Index       // nil until asked for
	superseded []superseded // oldest first
}

// Record is the place of one document, which may not exist.
type Record struct {
	Name string
	Version
	// ReadyAt is when the latest commit to it ends. Until then, that commit has it locked.
	ReadyAt time.Duration
	// Lock is set while a transaction holds it, or a request waits for it.
	Lock *lock.Lock
}

// Version is a document from one commit until the next.
type Version struct {
	Fields           document.Fields
	Created, Updated time.Duration
	older            *Version
	// Its storage size, and the number and size of its index entries.
	Size, Entries, EntriesBytes int32
	Exists                      bool
	expired                     bool
}

type superseded struct {
	collection *keyspace.Collection
	record     *Record
	version    *Version
	at         time.Duration
}

// New returns an empty store. It keeps a version for retention after the next
// replaces it, and a deleted index entry for tombstoneLife.
func New(retention, tombstoneLife time.Duration) *Store {
	return &Store{retention: retention, tombstoneLife: max(retention, tombstoneLife)}
}

// Find returns the record for a name, or nil.
func (s *Store) Find(c *keyspace.Collection, name document.Name) *Record {
	if c.Documents.ID >= len(s.records) {
		return nil
	}
	return s.records[c.Documents.ID][string(name)]
}

// Open returns the record for a name, and makes one if need be. Close it afterwards.
func (s *Store) Open(c *keyspace.Collection, name document.Name) *Record {
	record := s.Find(c, name)
	if record == nil {
		for len(s.records) <= c.Documents.ID {
			s.records = append(s.records, nil)
		}
		if s.records[c.Documents.ID] == nil {
			s.records[c.Documents.ID] = map[string]*Record{}
		}
		record = &Record{Name: string(name), ReadyAt: math.MinInt64, Version: Version{Updated: math.MinInt64}}
		s.records[c.Documents.ID][record.Name] = record
	}
	return record
}

// Close forgets a record that has no document, no past and no lock.
func (s *Store) Close(c *keyspace.Collection, record *Record) {
	if !record.Exists && record.Lock == nil && (record.older == nil || record.older.expired) && s.records[c.Documents.ID][record.Name] == record {
		delete(s.records[c.Documents.ID], record.Name)
	}
}

// Write makes a copy of version the record's latest.
func (s *Store) Write(c *keyspace.Collection, record *Record, version Version) {
	if s.all != nil {
		s.all.track(record, &record.Version, &version)
	}
	memory := record.Fields[:0]
	if version.older = nil; s.retention > 0 && (record.Exists || record.older != nil) {
		version.older, memory = new(record.Version), nil
		s.superseded = append(s.superseded, superseded{c, record, version.older, version.Updated})
	}
	if version.Fields = append(memory, version.Fields...); !version.Exists {
		version.Fields = nil
	}
	record.Version = version
}

var absent Version

// At returns the document as it was at a time. A nil record never had one.
func (r *Record) At(t time.Duration) *Version {
	if r == nil {
		return &absent
	}
	for version := &r.Version; version != nil; version = version.older {
		if version.Updated <= t {
			return version
		}
	}
	return &absent
}

// Collect drops the versions and tombstones whose time is up.
func (s *Store) Collect(now time.Duration) {
	for len(s.superseded) > 0 && s.superseded[0].at < now-s.retention {
		old := s.superseded[0]
		// Emptying it takes no search for the version that points to it.
		*old.version = Version{Updated: math.MinInt64, expired: true}
		s.Close(old.collection, old.record)
		s.superseded[0], s.superseded = superseded{}, s.superseded[1:]
	}
	for _, index := range s.built {
		index.collect(now - s.tombstoneLife)
	}
}
