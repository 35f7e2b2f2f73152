package index

import (
	"cmp"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
)

const (
	maxCompositeFields = 100
	// Several times Firestore's quota of 1,000 each, which can be raised.
	maxComposites, maxOverrides = 10_000, 5_000
)

// ReadFile reads a firestore.indexes.json file, or one of gcloud's listings.
func ReadFile(path string) (*Config, error) {
	root, err := readJSON(path)
	if err != nil {
		return nil, err
	}
	var check input.Checker
	config := Read(&check, root)
	return config, check.Err()
}

func readJSON(path string) (*input.Node, error) {
	text, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return input.ParseJSON(path, text)
}

// Read takes the structure of an index file from root. Like the Firebase CLI it
// accepts the older spellings, and ignores the unknown keys that people use as comments.
func Read(check *input.Checker, root *input.Node) *Config {
	r := reader{check}
	return r.entries(r.outline(root))
}

type reader struct{ *input.Checker }

// outline is a file's entries, not yet read.
type outline struct {
	composites, overrides []*input.Node
	// listing marks the Admin API's own form, in which a name says where each entry belongs.
	listing bool
}

func (r reader) outline(root *input.Node) outline {
	file := r.findEntries(root)
	if len(file.composites) > maxComposites || len(file.overrides) > maxOverrides {
		r.Problem(root.Position, "the file has more than the limit of %d indexes or %d field overrides", maxComposites, maxOverrides)
		return outline{}
	}
	return file
}

func (r reader) findEntries(root *input.Node) outline {
	if result := root.Get("result"); result != nil && root.Get("status") != nil {
		root = result // the envelope of `firebase firestore:indexes --json`
	}
	if root.Is(input.List) {
		return r.listing(root)
	}
	if !r.Expect(root, input.Map, `a map with "indexes" and "fieldOverrides"`) {
		return outline{}
	}
	if len(root.Keys) > 0 && root.Get("indexes") == nil && root.Get("fieldOverrides") == nil {
		if root.Get("fields") != nil {
			r.Problem(root.Position, `this is one index, not an index file, and a deploy would ignore it; put it in {"indexes": [...]}`)
		} else {
			r.Problem(root.Position, `this is not an index file: it has neither "indexes" nor "fieldOverrides"`)
		}
	}
	r.checkSpelling(root, "indexes", "fieldOverrides")
	return outline{composites: r.List(root.Get("indexes")), overrides: r.List(root.Get("fieldOverrides"))}
}

// entries leaves out any that has a problem.
func (r reader) entries(file outline) *Config {
	config := &Config{}
	for _, node := range file.composites {
		problems := r.Count()
		if definition, ok := r.composite(node); ok && r.Count() == problems {
			config.Composites = append(config.Composites, definition)
		}
	}
	for _, node := range file.overrides {
		problems, read := r.Count(), r.override
		if file.listing {
			read = r.listedField
		}
		if override, ok := read(node); ok && r.Count() == problems {
			config.Overrides = append(config.Overrides, override)
		}
	}
	return config
}

// checkSpelling refuses a key that is nearly an optional one that is absent.
// Ignoring it would silently change which indexes exist.
func (r reader) checkSpelling(node *input.Node, optional ...string) {
	for _, key := range node.Keys {
		if meant := input.Nearest(key.Text, optional); meant != "" && node.Get(meant) == nil && key.Text[0] != '_' {
			r.Problem(key.Position, "unknown key %s, which a deploy would ignore; did you mean %q?", key, meant)
		}
	}
}

func (r reader) composite(node *input.Node) (definition Definition, ok bool) {
	if !r.Expect(node, input.Map, "an index") {
		return definition, false
	}
	r.checkSpelling(node, "queryScope")
	definition = Definition{Collection: r.collection(node), Scope: r.scope(node), Composite: true, At: node.Position}

	list := r.Require(node, "fields")
	items := r.List(list)
	if list.Is(input.List) && len(items) == 0 || list.Is(input.Null) || len(items) > maxCompositeFields {
		r.Problem(list.Position, "an index has 1 to %d fields, and this one has %d", maxCompositeFields, len(items))
	}
	var name Mode
	for _, item := range items {
		if item.Get("searchConfig") != nil {
			return definition, false // text search is not part of the Standard edition
		}
		switch field := r.field(item); {
		case field.Path.IsName():
			name = field.Mode
		case field.Mode == Contains && slices.ContainsFunc(definition.Fields, func(f Field) bool { return f.Mode == Contains }):
			r.Problem(item.Position, "an index holds at most one array field")
		default:
			definition.Fields = append(definition.Fields, field)
		}
	}
	definition.NameDescending = name == Descending || name == "" && definition.impliedNameDescending()
	return definition, true
}

func (r reader) collection(node *input.Node) string {
	if group := cmp.Or(node.Get("collectionGroup"), node.Get("collectionId")); group != nil {
		return r.Text(group)
	}
	collection, _, _ := parseResource(node)
	if collection == "" {
		r.Require(node, "collectionGroup")
	}
	return collection
}

func (r reader) field(node *input.Node) Field {
	if !r.Expect(node, input.Map, "a field of an index") {
		return Field{}
	}
	field := Field{Path: r.path(r.Require(node, "fieldPath")), Mode: r.mode(node)}
	if field.Mode == Vector && r.Expect(node.Get("vectorConfig"), input.Map, "a map") {
		field.Dimension = int(r.Int(r.Require(node.Get("vectorConfig"), "dimension"), 1, document.MaxDimensions, 1))
	}
	return field
}

func (r reader) override(node *input.Node) (override Override, ok bool) {
	if !r.Expect(node, input.Map, "a field override") {
		return override, false
	}
	override = Override{Collection: r.Text(r.Require(node, "collectionGroup")), TTL: r.Bool(node.Get("ttl")), At: node.Position}
	override.NoTTL = node.Get("ttl") != nil && !override.TTL
	r.checkSpelling(node, "ttl")
	if path := r.Require(node, "fieldPath"); path != nil && path.Text != "*" {
		override.Path = r.path(path)
	}
	for _, item := range r.List(r.Require(node, "indexes")) {
		if !r.Expect(item, input.Map, "an index of the field") {
			continue
		}
		r.checkSpelling(item, "queryScope")
		if single := (Single{r.scope(item), r.mode(item)}); single.Mode == Vector {
			r.Problem(item.Position, `a vector index belongs in "indexes", not in a field override`)
		} else if !slices.Contains(override.Indexes, single) {
			override.Indexes = append(override.Indexes, single)
		}
	}
	return override, true
}

func (r reader) path(node *input.Node) document.FieldPath {
	if !r.Expect(node, input.String, "a field path") {
		return nil
	}
	path, err := document.ParseFieldPath(node.Text)
	r.Check(node.Position, err)
	return path
}

func (r reader) scope(node *input.Node) Scope {
	return []Scope{Collection, CollectionGroup}[r.Choice(node.Get("queryScope"), "query scope", string(Collection), string(CollectionGroup))]
}

func (r reader) mode(node *input.Node) Mode {
	modes := []Mode{Ascending, Descending, Contains}
	switch {
	case node.Get("order") != nil:
		return modes[r.Choice(node.Get("order"), "order", string(Ascending), string(Descending))]
	case node.Get("arrayConfig") != nil:
		r.Choice(node.Get("arrayConfig"), "arrayConfig", string(Contains))
		return Contains
	case node.Get("vectorConfig") != nil:
		return Vector
	case node.Get("mode") != nil:
		return modes[r.Choice(node.Get("mode"), "mode", string(Ascending), string(Descending), "ARRAY_CONTAINS")]
	}
	r.Problem(node.Position, `expected one of "order", "arrayConfig" and "vectorConfig"`)
	return Ascending
}
