package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

const maxInValues = 30

var shardField = document.FieldPath{"shard"}

// exemptions returns overrides that remove the automatic indexes of some fields
// and of all inside them. They keep each index that a query used or lacked, unless it is
// being replaced, and a TTL policy, which a deploy would otherwise delete.
func (s *subject) exemptions(paths []document.FieldPath, replaced []*evidence.Space) []index.Override {
	var overrides []index.Override
	override := func(path document.FieldPath) *index.Override {
		at := slices.IndexFunc(overrides, func(o index.Override) bool { return slices.Equal(o.Path, path) })
		if at < 0 {
			at, overrides = len(overrides), append(overrides, index.Override{Collection: s.ID, Path: path, TTL: len(path) > 0 && slices.Equal(path, s.indexes.TTLField(s.ID))})
		}
		return &overrides[at]
	}
	for _, path := range paths {
		// One with an override of its own does not inherit the exemption of its map.
		if s.indexes.Override(s.ID, path) != nil || !slices.ContainsFunc(paths, func(outer document.FieldPath) bool { return len(outer) < len(path) && path.HasPrefix(outer) }) {
			override(path)
		}
	}
	var needed []index.Definition
	for _, q := range s.Queries {
		needed = append(needed, q.MissingIndexes...)
	}
	for _, space := range s.Spaces {
		if space.Queried && !slices.Contains(replaced, space) {
			needed = append(needed, *space.Index)
		}
	}
	for _, d := range needed {
		if !d.Composite && len(d.Fields) > 0 && slices.ContainsFunc(paths, d.MainField().HasPrefix) {
			if kept, single := override(d.MainField()), (index.Single{Scope: d.Scope, Mode: d.Fields[0].Mode}); !slices.Contains(kept.Indexes, single) {
				kept.Indexes = append(kept.Indexes, single)
			}
		}
	}
	return overrides
}

// spread has f say how to take the load off some indexes: exempt the automatic
// ones, and put a shard field in front of any that is needed.
func (s *subject) spread(f *Finding, spaces []*evidence.Space, shards int) {
	const manyFields = 3
	var paths []document.FieldPath
	var sharded []string
	for _, space := range spaces {
		definition := *space.Index
		if path := definition.MainField(); !definition.Composite && !slices.ContainsFunc(paths, func(p document.FieldPath) bool { return slices.Equal(p, path) }) {
			paths = append(paths, path)
		}
		if isSharded(&definition) {
			f.Fix = fmt.Sprintf("Give the shard field %s.", shardAdvice(shards))
			return
		}
		if definition.Composite || space.Queried {
			definition.Fields = append([]index.Field{{Path: shardField, Mode: index.Ascending}}, definition.Fields...)
			sharded = append(sharded, definition.JSON())
		}
	}
	if len(paths) > manyFields && len(paths[0]) > 0 { // a map keyed by data
		paths = []document.FieldPath{paths[0][:1]}
	}
	if len(sharded) == 0 {
		overrides := s.exemptions(paths, spaces)
		reason := "No query in this run needs these entries, so"
		if !s.run.Shows(evidence.Queries) {
			reason = "If no query needs these entries,"
		}
		f.exempt(fmt.Sprintf("%s exempt %s%s. If a query does, exempt it too, and serve that from a composite index with a user, a device or a random shard of %d or more values in front. ",
			reason, pathText(overrides[0].Path), s.insideText(overrides[0].Path), shards), overrides...)
		return
	}
	f.Fix = fmt.Sprintf("Write a field shard with %s. In firestore.indexes.json, put these in place of the present indexes on this field:\n\"indexes\": [\n  %s\n],\n\"fieldOverrides\": [\n  %s\n]",
		shardAdvice(shards), strings.Join(sharded, ",\n  "), overridesJSON(s.exemptions(append(paths, shardField), spaces), ",\n  "))
}

func shardAdvice(shards int) string {
	advice := fmt.Sprintf("%d or more values, chosen at random, and query with an \"in\" filter on it", shards)
	if shards > maxInValues {
		advice += fmt.Sprintf(" (in several queries, since one takes %d values)", maxInValues)
	}
	return advice
}

func isSharded(definition *index.Definition) bool {
	return len(definition.Fields) > 1 && slices.ContainsFunc(definition.Fields[:len(definition.Fields)-1], func(f index.Field) bool { return slices.Equal(f.Path, shardField) })
}

func (s *subject) insideText(path document.FieldPath) string {
	if slices.ContainsFunc(s.Spaces, func(space *evidence.Space) bool {
		return space.Index != nil && len(space.Index.MainField()) > len(path) && space.Index.MainField().HasPrefix(path)
	}) {
		return ", which covers every field inside it"
	}
	return ""
}

// withMirror returns an index and, for an automatic one, that of the other direction.
func (s *subject) withMirror(space *evidence.Space) []*evidence.Space {
	spaces, of := []*evidence.Space{space}, space.Index
	for _, other := range s.Spaces {
		if other.Index != nil && other.Mirror != space.Mirror && !of.Composite && !other.Index.Composite && len(other.Index.Fields) == 1 &&
			other.Index.Scope == of.Scope && other.Index.Fields[0].Mode != index.Contains && slices.Equal(of.MainField(), other.Index.MainField()) {
			spaces = append(spaces, other)
		}
	}
	return spaces
}

func labels(spaces []*evidence.Space) []string {
	var labels []string
	for _, space := range spaces {
		if !slices.Contains(labels, space.Label()) {
			labels = append(labels, space.Label())
		}
	}
	return labels
}

// exempt ends the fix with some advice, and the overrides to paste.
func (f *Finding) exempt(advice string, overrides ...index.Override) {
	f.Fix += advice + "In firestore.indexes.json, put this in \"fieldOverrides\", in place of any entry for the same field:\n" + overridesJSON(overrides, ",\n")
	f.Edit.Set = overrides
}

func overridesJSON(overrides []index.Override, separator string) string {
	lines := make([]string, len(overrides))
	for i, override := range overrides {
		lines[i] = override.JSON()
	}
	return strings.Join(lines, separator)
}

func pathText(path document.FieldPath) string {
	if len(path) == 0 {
		return "all the fields"
	}
	return path.String()
}
