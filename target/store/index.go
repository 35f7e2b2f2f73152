package store

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/tidwall/btree"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Index is the entries of one index. Tombstones have a tree of their own, so a
// scan can count those it passes without visiting each.
type Index struct {
	Space      *keyspace.Space
	live, dead *btree.BTreeG[Entry]
	deaths     []Entry // oldest first
}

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
	options := btree.Options{NoLocks: true}
	index := &Index{
		Space: space,
		live:  btree.NewBTreeGOptions(func(a, b Entry) bool { return a.Key < b.Key }, options),
		dead:  btree.NewBTreeGOptions(func(a, b Entry) bool { return a.Key < b.Key || a.Key == b.Key && a.Until < b.Until }, options),
	}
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
	slices.SortFunc(index.deaths, func(a, b Entry) int { return cmp.Compare(a.Until, b.Until) })
	return index
}

func (x *Index) replay(c *keyspace.Collection, record *Record, mutation *keyspace.Mutation) {
	var versions []*Version
	for version := &record.Version; version != nil; version = version.older {
		versions = append(versions, version)
	}
	before := &absent
	for _, version := range slices.Backward(versions) {
		mutation.Reset()
		mutation.Add(c, document.Name(record.Name), before.Content(), version.Content())
		for _, row := range slices.Concat(mutation.Rows, mutation.NameRows) {
			if row.Space == x.Space {
				x.Apply(&row, record, version.Updated, record.ReadyAt)
			}
		}
		before = version
	}
}

// Content returns what a version's index entries are made from.
func (v *Version) Content() keyspace.Content {
	return keyspace.Content{Fields: v.Fields, Exists: v.Exists}
}

// Apply inserts or deletes an entry, in a commit with the given timestamp and end.
func (x *Index) Apply(row *keyspace.Row, record *Record, at, readyAt time.Duration) {
	if row.Change == keyspace.Insert {
		x.live.Set(Entry{string(row.Key), record, at, readyAt})
	} else if entry, found := x.live.Delete(Entry{Key: string(row.Key)}); found {
		entry.Until = at
		x.dead.Set(entry)
		x.deaths = append(x.deaths, entry)
	}
}

func (x *Index) collect(before time.Duration) {
	for len(x.deaths) > 0 && x.deaths[0].Until < before {
		x.dead.Delete(x.deaths[0])
		x.deaths[0], x.deaths = Entry{}, x.deaths[1:]
	}
}

// rank is the number of entries whose keys are below key.
func rank(tree *btree.BTreeG[Entry], key string) int {
	return sort.Search(tree.Len(), func(i int) bool {
		entry, _ := tree.GetAt(i)
		return entry.Key >= key
	})
}
