package index

import (
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
)

const maxCompositeFields = 100

// ReadFile reads a firestore.indexes.json file.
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
	config := &Config{}
	if result := root.Get("result"); result != nil && root.Get("status") != nil {
		root = result // the envelope of `firebase firestore:indexes --json`
	}
	if !check.Expect(root, input.Map, `a map with "indexes" and "fieldOverrides"`) {
		return config
	}
	if len(root.Keys) > 0 && root.Get("indexes") == nil && root.Get("fieldOverrides") == nil {
		if root.Get("fields") != nil {
			check.Problem(root.Position, `this is one index, not an index file, and a deploy would ignore it; put it in {"indexes": [...]}`)
		} else {
			check.Problem(root.Position, `this is not an index file: it has neither "indexes" nor "fieldOverrides"`)
		}
	}
	r := reader{check}
	r.checkSpelling(root, "indexes", "fieldOverrides")
	for _, node := range check.List(root.Get("indexes")) {
		if definition, ok := r.composite(node); ok {
			config.Composites = append(config.Composites, definition)
		}
	}
	for _, node := range check.List(root.Get("fieldOverrides")) {
		if check.Expect(node, input.Map, "a field override") {
			config.Overrides = append(config.Overrides, r.override(node))
		}
	}
	return config
}

type reader struct{ *input.Checker }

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
	group := node.Get("collectionId")
	if group == nil || node.Get("collectionGroup") != nil {
		group = r.Require(node, "collectionGroup")
	}
	definition = Definition{Collection: r.Text(group), Scope: r.scope(node), Composite: true}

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

func (r reader) override(node *input.Node) Override {
	override := Override{Collection: r.Text(r.Require(node, "collectionGroup")), TTL: r.Bool(node.Get("ttl"))}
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
	return override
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
