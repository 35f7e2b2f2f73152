package keyspace

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

// Span is a stretch of an index that a query scanned, from From up to To.
type Span struct {
	Space               *Space
	From, To            []byte
	Entries, Tombstones int
}

// CollectionOf returns the collection that a document is in.
func (l *Layout) CollectionOf(name document.Name) *Collection {
	pattern := l.scratch[:0]
	for rest := name; len(rest) > 0; {
		var segment document.Name
		segment, rest = rest.Cut()
		pattern = append(pattern, segment...)
		_, rest = rest.Cut()
	}
	l.scratch = pattern
	collection := l.byNames[string(pattern)]
	if collection == nil {
		collection = l.Collection(strings.Join(document.Name(pattern).Segments(), "/*/"))
		l.byNames[string(pattern)] = collection
	}
	return collection
}

// Name returns the name of the document whose row has the given key.
func (s *Space) Name(key []byte) document.Name {
	return append(document.Name(s.Prefix[len(documentsTable):]), key...)
}

// Under returns the keys, in the whole database, of the documents whose names begin with prefix.
func Under(prefix document.Name) (from, to string) {
	return documentsTable + string(prefix), documentsTable + string(prefix) + "\xff"
}

// Group returns the collections so far that have the given ID.
func (l *Layout) Group(id string) []*Collection { return l.group(id).collections }

// Composites returns the composite indexes of a collection group.
func (l *Layout) Composites(id string) []*Space {
	var spaces []*Space
	for _, e := range l.group(id).composites {
		spaces = append(spaces, e.space)
	}
	return spaces
}

// Single returns one of a field's own indexes, or nil if it has no such index.
// All the field's keys in that space begin with prefix.
func (l *Layout) Single(id string, path document.FieldPath, single index.Single) (space *Space, prefix []byte) {
	g := l.group(id)
	f := g.root
	for depth, name := range path {
		if f = g.child(f, len(f.recent)+1, []byte(name)); f.pooled {
			prefix = document.Name(nil).Append([]byte(strings.Join(path[depth:], ".")))
			break
		}
	}
	for _, e := range slices.Concat(f.ordered, f.contains) {
		if e.space.Index.Scope == single.Scope && e.space.Index.Fields[0].Mode == single.Mode {
			return e.space, prefix
		}
	}
	return nil, nil
}

// Names returns a collection group's documents in order of name, as an index
// with no fields. The Documents table is in that order already, so writes pay nothing for it.
func (l *Layout) Names(id string, scope index.Scope) *Space {
	g := l.group(id)
	at := slices.IndexFunc(g.names, func(e *entries) bool { return e.space.Index.Scope == scope })
	if at < 0 {
		at, g.names = len(g.names), append(g.names, g.newEntries(index.Definition{Collection: id, Scope: scope}, false))
	}
	return g.names[at].space
}

// Assume adds an index that a query needs and the configuration lacks.
func (l *Layout) Assume(definition index.Definition) *Space {
	g := l.group(definition.Collection)
	e := g.newEntries(definition, false)
	e.space.Assumed, g.composites = true, append(g.composites, e)
	return e.space
}

// TTLField returns the field by which c's documents expire, or nil.
func (c *Collection) TTLField() document.FieldPath { return c.group.ttl }
