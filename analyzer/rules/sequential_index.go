package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
)

var sequentialIndex = Rule{
	Name:    "sequential-index",
	Summary: "An indexed field rises or falls, so new index entries all land in one split.",
	Why: "Firestore indexes every field unless told not to, and stores entries in value order. A timestamp, a serial number or a counter " +
		"puts each new entry next to the last, however random the document IDs are. Dividing the split only moves the traffic to its newer half.",
	When: "New entries in an automatic or composite index move steadily in one direction, in a field or a map's subfield. Each parent document, and each value of the " +
		"fields in front, has an edge of its own. The busiest is judged by its peak over a minute: a note under 400 writes a second, a warning up to 500, an error above. " +
		"It is also the error for an overloaded index whose entries crowd together less regularly, as those of a counter in many documents do. " +
		"Without traffic it is a guess, and a note: a composite index begins with a field that is named like the time of the write, or an export has an indexed timestamp so named.",
	Fix: "If no query filters or orders by the field, exempt it. Otherwise exempt it and serve the query from a composite index that has a field with many values in front: " +
		"a user, a device, or a shard number chosen at random. Exemptions do not affect composite indexes.",
	Example:  "timestamp-index",
	Needs:    evidence.Traffic | evidence.Content,
	check:    checkSequentialIndex,
	survey:   guessSequentialIndexes,
	fallback: crowdedIndex,
}

func checkSequentialIndex(s *subject) []Finding {
	var findings []Finding
	for _, edges := range s.edgesByField() {
		f := s.judgeSequential(edges[0].Writes)
		// A map's own index rises because a field inside it does, so name the deepest.
		cause, _ := maxBy(edges, func(e *evidence.Edge) float64 { return s.edgeRate(e) * (1 + 0.1*float64(len(movingField(e)))) })
		f.Field = movingField(cause).String()
		f.Message = fmt.Sprintf("The values of %s %s, so every new entry%s in the index %s lands at one end of one split. %s",
			cause.Part.Of, movement(cause), place(cause), cause.Space.Label(), f.Message)
		// The fix deals with every index that is as bad as the finding says.
		edges = slices.DeleteFunc(edges, func(e *evidence.Edge) bool { return s.edgeRate(e) < sequentialNear-1 && f.Severity != Note })
		var spaces []*evidence.Space
		shards := 2
		for _, e := range edges {
			spaces, shards = append(spaces, s.withMirror(e.Space)...), max(shards, s.shardsFor(e))
		}
		f.Ranges = labels(spaces)
		s.spread(&f, spaces, shards)
		f.forLater()
		findings = append(findings, f)
	}
	return findings
}

// edgesByField groups the edges in indexes by their top-level field, the busiest first in each.
func (s *subject) edgesByField() [][]*evidence.Edge {
	ttl := s.indexes.TTLField(s.ID)
	edges := s.edges(func(e *evidence.Edge) bool {
		if e.Space.Index == nil || e.Deleting {
			return false
		}
		explained := s.has(&ttlIndexed) && !e.Space.Index.Composite && !e.Space.Queried && slices.Equal(movingField(e), ttl)
		return !explained
	})
	slices.SortStableFunc(edges, func(a, b *evidence.Edge) int { return cmp.Compare(s.edgeRate(b), s.edgeRate(a)) })
	var groups [][]*evidence.Edge
	for _, e := range edges {
		path := movingField(e)
		at := slices.IndexFunc(groups, func(group []*evidence.Edge) bool { return movingField(group[0]).HasPrefix(path[:min(1, len(path))]) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], e)
	}
	return groups
}

func movingField(e *evidence.Edge) document.FieldPath {
	for _, field := range e.Space.Index.Fields {
		if e.Part.Role == keyspace.Field || field.Path.String() == e.Part.Of {
			return field.Path
		}
	}
	return nil
}

// shardsFor is how many values the shard field needs to keep each edge clear of the limit.
func (s *subject) shardsFor(e *evidence.Edge) int {
	if s.run.Unpaced() {
		return 0
	}
	rate := s.edgeRate(e)
	if isSharded(e.Space.Index) {
		rate /= e.Share // the field's present values already divide it
	}
	return int(rate/sequentialNear) + 1
}

// crowdedIndex explains an overloaded index in which no edge was fast or
// regular enough to be seen, such as that of a counter in many documents.
func crowdedIndex(s *subject) []Finding {
	space, _ := maxBy(s.Spaces, func(space *evidence.Space) float64 { return float64(space.Overloads.Count) })
	if !s.unexplainedOverloads() || space.Index == nil || space.Rows == 0 || len(space.Index.Fields) == 0 {
		return nil
	}
	o, spaces := space.Overloads, s.withMirror(space)
	f := Finding{Severity: Error, Field: space.Index.MainField().String(), Ranges: labels(spaces), overloads: true}
	f.Message = fmt.Sprintf("New entries in the index %s crowd into a narrow range, which moves on before its split can divide. From %s on, %s failed in the queue there, %s.",
		space.Label(), words.Time(o.First), words.Plural(s.Overloads, "request"), between(space, o))
	s.spread(&f, spaces, int(s.run.PeakRate(s.Operations)/sequentialNear)+2)
	return []Finding{f}
}
