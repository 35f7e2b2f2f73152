package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
)

var sequentialIndex = Rule{
	Name:    "sequential-index",
	Summary: "An indexed field rises or falls, so new index entries all land in one split.",
	Why: "Firestore indexes every field unless told not to, and stores entries in value order. A timestamp, a serial number or a counter " +
		"puts each new entry next to the last, however random the document IDs are. Dividing the split only moves the traffic to its newer half.",
	When: "New entries in an automatic or composite index move steadily in one direction, in a field or a map's subfield. Each parent document, and each value of the " +
		"fields in front, has an edge of its own. The busiest is judged by its peak over a minute: a note under 400 writes a second, a warning up to 500, an error above.",
	Fix: "If no query filters or orders by the field, exempt it. Otherwise exempt it and serve the query from a composite index that has a field with many values in front: " +
		"a user, a device, or a shard number chosen at random. Exemptions do not affect composite indexes.",
	Example: "timestamp-index",
	check:   checkSequentialIndex,
}

func checkSequentialIndex(s *subject) []Finding {
	var findings []Finding
	for _, field := range s.sequentialFields() {
		edges := field.edges
		if s.has(func(f Finding) bool { return f.Rule == ttlIndexed.Name && f.Field == field.path.String() }) {
			edges = slices.DeleteFunc(edges, func(e *evidence.Edge) bool { return !e.Space.Index.Composite })
		}
		if len(edges) == 0 {
			continue
		}
		f, rate := s.judgeSequential(edges[0].Writes)
		f.Field = field.path.String()
		f.Message = fmt.Sprintf("The values of %s %s, so every new entry%s in the index %s lands at one end of one split. %s",
			edges[0].Part.Of, movement(edges[0]), place(edges[0]), edges[0].Space.Label(), f.Message)
		f.Fix, f.Ranges = s.sequentialIndexFix(edges, f.Severity, rate), s.rangesOf(edges)
		findings = append(findings, f)
	}
	return findings
}

// sequentialField is the edges that one field causes, the busiest first.
type sequentialField struct {
	path  document.FieldPath
	edges []*evidence.Edge
}

func (s *subject) sequentialFields() []sequentialField {
	edges := slices.DeleteFunc(slices.Clone(s.Edges), func(e *evidence.Edge) bool { return e.Space.Index == nil })
	// Deepest first: a map's own index rises because a field inside it does.
	slices.SortStableFunc(edges, func(a, b *evidence.Edge) int { return cmp.Compare(len(movingField(b)), len(movingField(a))) })
	var fields []sequentialField
	for _, e := range edges {
		at := slices.IndexFunc(fields, func(f sequentialField) bool { return f.path.HasPrefix(movingField(e)) })
		if at < 0 {
			at, fields = len(fields), append(fields, sequentialField{path: movingField(e)})
		}
		fields[at].edges = append(fields[at].edges, e)
	}
	for _, field := range fields {
		slices.SortStableFunc(field.edges, func(a, b *evidence.Edge) int { return cmp.Compare(s.run.PeakRate(b.Writes), s.run.PeakRate(a.Writes)) })
	}
	return fields
}

func movingField(e *evidence.Edge) document.FieldPath {
	for _, field := range e.Space.Index.Fields {
		if e.Part.Role == keyspace.Field || field.Path.String() == e.Part.Of {
			return field.Path
		}
	}
	return nil
}

// sequentialIndexFix deals with every index in which the field is as bad as the finding says.
func (s *subject) sequentialIndexFix(edges []*evidence.Edge, severity Severity, rate float64) string {
	var exempt document.FieldPath
	var hasAutomatic bool
	var sharded []string
	for _, e := range edges {
		if judged, _ := s.judgeSequential(e.Writes); judged.Severity == Note && severity != Note {
			continue
		}
		if path := movingField(e); e.Space.Index.Composite {
			sharded = append(sharded, withShard(*e.Space.Index).JSON())
		} else if !hasAutomatic || len(path) < len(exempt) {
			exempt, hasAutomatic = path, true
		}
	}
	shards := max(shardsFor(rate), 2)
	if len(sharded) == 0 {
		advice := fmt.Sprintf("If no query filters or orders by %s, exempt it. If one does, exempt it too, and query a composite index that has a random shard field of %d or more values in front. ", pathText(exempt), shards)
		return advice + addOverrides(s.exemption(exempt))
	}
	overrides := []index.Override{s.exemption(shardField)}
	if hasAutomatic {
		overrides = append(overrides, s.exemption(exempt))
	}
	return fmt.Sprintf("Write a field shard with one of %d or more values, chosen at random, and query with an \"in\" filter on it. "+
		"In firestore.indexes.json, replace the composite indexes on this field and add the overrides:\n\"indexes\": [\n  %s\n],\n\"fieldOverrides\": [\n  %s\n]",
		shards, strings.Join(sharded, ",\n  "), overridesJSON(overrides, ",\n  "))
}

var shardField = document.FieldPath{"shard"}

func withShard(definition index.Definition) index.Definition {
	if !slices.ContainsFunc(definition.Fields, func(f index.Field) bool { return slices.Equal(f.Path, shardField) }) {
		definition.Fields = append([]index.Field{{Path: shardField, Mode: index.Ascending}}, definition.Fields...)
	}
	return definition
}

// rangesOf lists the edges' indexes, and the descending twins that mirror them.
func (s *subject) rangesOf(edges []*evidence.Edge) []string {
	var ranges []string
	for _, space := range s.Spaces {
		if slices.ContainsFunc(edges, func(e *evidence.Edge) bool {
			of := e.Space.Index
			return e.Space == space || space.Mirror && !of.Composite && of.Scope == space.Index.Scope && slices.Equal(of.MainField(), space.Index.MainField())
		}) {
			ranges = append(ranges, space.Label())
		}
	}
	return ranges
}
