package keyspace

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

// The first byte of a row's place in the database.
const (
	documentsTable = "\x01"
	indexesTable   = "\x02"
)

// A map keyed by IDs makes new indexes without end. Past these counts the
// fields of a map share one pooled space, so that memory stays bounded.
const (
	maxTopFields   = 1000
	maxMapFields   = 64
	maxGroupFields = 2000
)

// Layout holds the spaces of one database. It makes each when first needed.
type Layout struct {
	config *index.Config
	*registry
	collections map[string]*Collection
	groups      map[string]*group
	// byNames is keyed by a name's collection IDs, as they are encoded in it.
	byNames map[string]*Collection
	scratch []byte
}

// registry numbers spaces and regions.
type registry struct {
	spaces  []*Space
	regions int
	// Private is copied to each space.
	Private bool
}

// Sibling returns a layout with other indexes, whose spaces are numbered along with l's.
func (l *Layout) Sibling(config *index.Config) *Layout {
	sibling := NewLayout(config)
	sibling.registry = l.registry
	return sibling
}

// NewLayout returns the layout of an empty database with the given indexes.
func NewLayout(config *index.Config) *Layout {
	return &Layout{config: config, registry: &registry{}, collections: map[string]*Collection{}, groups: map[string]*group{}, byNames: map[string]*Collection{}}
}

// Spaces returns the spaces so far, by ID.
func (l *Layout) Spaces() []*Space { return l.spaces }

// Collection stands for all the collections whose paths fit one pattern.
type Collection struct {
	Documents *Space
	group     *group
	rootLen   int // of a name's first segment, which Documents.Prefix holds
}

// Key returns the key of a document's row.
func (c *Collection) Key(name document.Name) []byte { return name[c.rootLen:] }

// Collection returns the collections at a pattern such as "users/*/events".
// Any document IDs in the pattern are taken as wildcards.
func (l *Layout) Collection(pattern string) *Collection {
	segments := strings.Split(pattern, "/")
	for i := 1; i < len(segments); i += 2 {
		segments[i] = "*"
	}
	pattern = strings.Join(segments, "/")
	collection := l.collections[pattern]
	if collection == nil {
		id, root := segments[len(segments)-1], document.NameOf(segments[0])
		documents := l.add(&Space{Collection: id, Pattern: pattern, Prefix: documentsTable + string(root), Region: l.newRegion()})
		collection = &Collection{Documents: documents, group: l.group(id), rootLen: len(root)}
		l.collections[pattern] = collection
		collection.group.collections = append(collection.group.collections, collection)
	}
	return collection
}

func (l *Layout) add(space *Space) *Space {
	space.ID, space.Private, space.Config = len(l.spaces), l.Private, l.config
	l.spaces = append(l.spaces, space)
	return space
}

func (l *Layout) newRegion() int {
	l.regions++
	return l.regions
}

// group holds the indexes of a collection group.
type group struct {
	layout      *Layout
	id          string
	region      int
	root        *field
	fields      int
	composites  []*entries
	names       []*entries
	collections []*Collection
	ttl         document.FieldPath
}

// entries is an index, with what building its keys needs at hand.
type entries struct {
	space          *Space
	groupScope     bool
	nameDescending bool
}

// field holds the automatic indexes of one field path.
type field struct {
	path     document.FieldPath
	name     string // the last of path; empty for a pool
	nameSize int
	ordered  []*entries
	contains []*entries
	pooled   bool
	// configured marks a field that has an override somewhere below it.
	configured bool

	children map[string]*field
	pool     *field
	// recent is the children that the last document had, in order. The next
	// document nearly always has the same, which saves the map lookups.
	recent []*field
}

func (l *Layout) group(id string) *group {
	if g := l.groups[id]; g != nil {
		return g
	}
	g := &group{layout: l, id: id, region: l.newRegion(), root: &field{}, ttl: l.config.TTLField(id)}
	l.groups[id] = g
	for _, override := range l.config.Overrides {
		for f := g.root; override.Collection == id && len(f.path) < len(override.Path); {
			f.configured = true
			f = g.namedChild(f, override.Path[len(f.path)])
		}
	}
	seen := map[string]bool{}
	for _, definition := range l.config.Composites {
		if name := definition.String(); definition.Collection == id && !seen[name] {
			seen[name] = true
			g.composites = append(g.composites, g.newEntries(definition, false))
		}
	}
	return g
}

func (g *group) newEntries(definition index.Definition, pooled bool) *entries {
	space := &Space{Collection: g.id, Index: &definition, Pooled: pooled, Region: g.region}
	kind := "automatic"
	if definition.Composite {
		kind = "composite"
	}
	space.Prefix = indexesTable + string(document.Name(nil).Append([]byte(g.id)).Append([]byte(kind+space.label())))
	return &entries{g.layout.add(space), definition.Scope == index.CollectionGroup, definition.NameDescending}
}

// recentChild returns the field that the last document had at a position, if it has this name.
func (f *field) recentChild(position int, name []byte) *field {
	if position < len(f.recent) && f.recent[position].name == string(name) {
		return f.recent[position]
	}
	return nil
}

// child returns the field with the given name, at position among its siblings.
func (g *group) child(parent *field, position int, name []byte) *field {
	if parent.pooled {
		return parent
	}
	f := parent.children[string(name)]
	if f == nil {
		f = g.newChild(parent, string(name))
	}
	if position < len(parent.recent) {
		parent.recent[position] = f
	} else if position == len(parent.recent) {
		parent.recent = append(parent.recent, f)
	}
	return f
}

func (g *group) newChild(parent *field, name string) *field {
	limit := maxMapFields
	if parent == g.root {
		limit = maxTopFields
	}
	if len(parent.children) < limit && g.fields < maxGroupFields {
		return g.namedChild(parent, name)
	}
	if parent.pool == nil {
		parent.pool = g.newField(append(slices.Clip(parent.path), "*"), true)
	}
	return parent.pool
}

func (g *group) namedChild(parent *field, name string) *field {
	if parent.children == nil {
		parent.children = map[string]*field{}
	}
	if parent.children[name] == nil {
		g.fields++
		parent.children[name] = g.newField(append(slices.Clip(parent.path), name), false)
	}
	return parent.children[name]
}

func (g *group) newField(path document.FieldPath, pooled bool) *field {
	f := &field{path: path, pooled: pooled, nameSize: len(strings.Join(path, ".")) + 1}
	if pooled {
		path = path[:len(path)-1]
		f.nameSize--
	} else {
		f.name = path[len(path)-1]
	}
	singles := g.layout.config.Singles(g.id, path)
	for _, single := range singles {
		e := g.newEntries(single.On(g.id, path), pooled)
		e.space.Mirror = single.Mode == index.Descending && slices.Contains(singles, index.Single{Scope: single.Scope, Mode: index.Ascending})
		if single.Mode == index.Contains {
			f.contains = append(f.contains, e)
		} else {
			f.ordered = append(f.ordered, e)
		}
	}
	return f
}

// unindexed reports that neither the field nor anything in it has an index.
func (f *field) unindexed() bool { return len(f.ordered)+len(f.contains) == 0 && !f.configured }
