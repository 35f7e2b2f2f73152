package store

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Index is the entries of one index. Tombstones have a tree of their own, so a
// scan can count those it passes without visiting each.
type Index struct {
	Space      *keyspace.Space
	live, dead tree
	buried     uint64
	deaths     []death // oldest first
}

// death is a tombstone's key, and when it was made. One key can be deleted many
// times, so in the tree of tombstones a number of deathLen bytes follows it.
type death struct {
	key string
	at  time.Duration
}

const deathLen = 8

// Entry is an index entry, or its tombstone.
type Entry struct {
	Key string
	// Record is nil if the document is not kept.
	Record *Record
	Added  time.Duration
	// Until is when the commit that added it ends or, for a tombstone, when it was deleted.
	Until time.Duration
}

// Index returns the entries of a space, or nil if they are not being kept.
func (s *Store) Index(space *keyspace.Space) *Index {
	if space.ID >= len(s.indexes) {
		return nil
	}
	return s.indexes[space.ID]
}

// HasIndexes reports whether the entries of any space are being kept.
func (s *Store) HasIndexes() bool { return len(s.built) > 0 }

// Build starts keeping a space's entries. It replays the versions at hand, so
// the result is as if it had always been kept, as far back as they go.
func (s *Store) Build(space *keyspace.Space, collections []*keyspace.Collection) *Index {
	index := &Index{Space: space, live: newTree(), dead: newTree()}
	for len(s.indexes) <= space.ID {
		s.indexes = append(s.indexes, nil)
	}
	s.indexes[space.ID], s.built = index, append(s.built, index)

	var mutation keyspace.Mutation
	for _, c := range collections {
		if c.Documents.ID < len(s.records) {
			for _, record := range s.records[c.Documents.ID] {
				index.replay(c, record, &mutation)
			}
		}
	}
	index.sortDeaths()
	return index
}

// All returns an index of every kept document, whose keys are their names.
func (s *Store) All() *Index {
	if s.all == nil {
		s.all = &Index{live: newTree(), dead: newTree()}
		for _, records := range s.records {
			for _, record := range records {
				record.eachChange(func(before, after *Version) { s.all.track(record, before, after) })
			}
		}
		s.all.sortDeaths()
		s.built = append(s.built, s.all)
	}
	return s.all
}

func (x *Index) track(record *Record, before, after *Version) {
	if row := (keyspace.Row{Key: []byte(record.Name)}); before.Exists != after.Exists {
		if before.Exists {
			row.Change = keyspace.Delete
		}
		x.Apply(&row, record, after.Updated, after.Updated)
	}
}

func (x *Index) sortDeaths() {
	slices.SortFunc(x.deaths, func(a, b death) int { return cmp.Compare(a.at, b.at) })
}

// eachChange visits the versions at hand, oldest first.
func (r *Record) eachChange(visit func(before, after *Version)) {
	var versions []*Version
	for version := &r.Version; version != nil; version = version.older {
		versions = append(versions, version)
	}
	before := &absent
	for _, version := range slices.Backward(versions) {
		visit(before, version)
		before = version
	}
}

func (x *Index) replay(c *keyspace.Collection, record *Record, mutation *keyspace.Mutation) {
	record.eachChange(func(before, version *Version) {
		mutation.Reset()
		mutation.Add(c, document.Name(record.Name), before.Content(), version.Content())
		for _, row := range slices.Concat(mutation.Rows, mutation.NameRows) {
			if row.Space == x.Space {
				x.Apply(&row, record, version.Updated, record.ReadyAt)
			}
		}
	})
}

// Content returns what a version's index entries are made from.
func (v *Version) Content() keyspace.Content {
	return keyspace.Content{Fields: v.Fields, Exists: v.Exists}
}

// Apply inserts or deletes an entry, in a commit with the given timestamp and end.
func (x *Index) Apply(row *keyspace.Row, record *Record, at, readyAt time.Duration) {
	if row.Change == keyspace.Insert {
		x.live.insert(Entry{string(row.Key), record, at, readyAt})
	} else if entry, found := x.live.delete(string(row.Key)); found {
		x.buried++
		entry.Key, entry.Until = entry.Key+string(binary.BigEndian.AppendUint64(nil, x.buried)), at
		x.dead.insert(entry)
		x.deaths = append(x.deaths, death{entry.Key, at})
	}
}

func (x *Index) collect(before time.Duration) {
	for len(x.deaths) > 0 && x.deaths[0].at < before {
		x.dead.delete(x.deaths[0].key)
		x.deaths[0], x.deaths = death{}, x.deaths[1:]
	}
}
