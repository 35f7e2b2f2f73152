package fix

import (
	"fmt"
	"math"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
)

const (
	shardField = "shard"
	// shardLoad is the share of the documented 500 writes a second that each shard is given.
	shardLoad = 0.75
	// maxBranches is the most disjunctions that Firestore allows in a query.
	maxBranches = 30

	unseenQueries = "Before you deploy the index file, check that no query which the scenario lacks needs an index that goes."
)

// addIndexes leaves the work to draft.scenario.
func addIndexes(d *draft, _ fault) {
	d.title = "Add the indexes that queries lack"
	d.must("Deploy the index file before the code that needs it.")
}

// exempt drops the automatic indexes that the finding says no query needs.
func exempt(d *draft, f fault) {
	for _, override := range f.Edit.Set {
		d.override(override)
		d.title = "Drop the unused indexes of " + f.Subject()
	}
	d.must("No code changes. " + unseenQueries)
}

// spreadIndex exempts a rising field if that is enough, and otherwise puts a shard field in front of it.
func spreadIndex(d *draft, f fault) {
	var hot []index.Definition
	for _, c := range f.seen.Evidence.Collections {
		for _, space := range c.Spaces {
			if space.Index != nil && slices.Contains(f.Ranges, space.Label()) {
				hot = append(hot, *space.Index)
			}
		}
	}
	// An exemption does not reach a composite index, and one that no known query uses may serve another.
	kept := slices.DeleteFunc(slices.Clone(hot), func(definition index.Definition) bool { return !definition.Composite })
	var queries []*scenario.Step
	eachQuery(d.from, func(step *scenario.Step, used []*keyspace.Space) {
		for _, space := range used {
			if has(hot, *space.Index) {
				if kept = append(kept, *space.Index); !slices.Contains(queries, step) {
					queries = append(queries, step)
				}
			}
		}
	})
	if len(kept) == 0 && len(f.Edit.Set) > 0 {
		exempt(d, f)
		return
	}
	for _, definition := range hot {
		if !definition.Composite && len(definition.Fields) > 0 {
			d.override(index.Override{Collection: definition.Collection, Path: definition.MainField()})
		}
	}
	if len(kept) > 0 {
		shardIndexes(d, f, kept, queries)
	} else if len(hot) > 0 {
		d.title = "Drop the unused indexes of " + f.Subject()
		d.must("No code changes. " + unseenQueries)
	}
}

func has(definitions []index.Definition, wanted index.Definition) bool {
	return slices.ContainsFunc(definitions, func(d index.Definition) bool { return d.String() == wanted.String() })
}

func isSharded(definition index.Definition) bool {
	return slices.ContainsFunc(definition.Fields, func(field index.Field) bool { return field.Path.String() == shardField })
}

func shardIndexes(d *draft, f fault, hot []index.Definition, queries []*scenario.Step) {
	present, usable := presentShards(d.collections(f.Collection))
	needed := f.excessAtTarget() / shardLoad
	if slices.ContainsFunc(hot, isSharded) {
		if f.excessAtTarget() <= 1 {
			return // there are enough
		}
		needed *= float64(present)
	}
	for _, step := range d.steps(f.Collection) { // one that is sharded already must list any new values too
		if step.Search != nil && slices.ContainsFunc(step.Search.Where.Conditions, listsShards) && !slices.Contains(queries, step) {
			queries = append(queries, step)
		}
	}
	shards := max(int(math.Ceil(needed-0.05)), present)
	for _, step := range queries {
		shards = min(shards, maxBranches/branches(step.Search.Where))
	}
	shards = min(shards, maxBranches)
	unsharded := slices.DeleteFunc(slices.Clone(hot), isSharded)
	if !usable || needed <= 1 || shards < max(present, 2) || shards == present && len(unsharded) == 0 {
		return
	}

	d.sharded = true
	d.title = fmt.Sprintf("Shard %s %d ways", f.Subject(), shards)
	d.must("Give each document in %s a field %s, a random whole number from 1 to %d.", f.Collection, shardField, shards)
	if present == 0 {
		d.must("Add it to existing documents too, or the rewritten queries will not find them.")
	}
	for _, c := range d.collections(f.Collection) {
		d.body(c).Ensure("fields").Set(shardField, outline.Map("int", outline.List(1, shards)))
	}
	if present == 0 {
		d.override(index.Override{Collection: f.Collection, Path: document.FieldPath{shardField}})
	}
	for _, definition := range unsharded {
		d.indexes.Composites = slices.DeleteFunc(d.indexes.Composites, func(other index.Definition) bool { return other.String() == definition.String() })
		definition.Composite, definition.Fields = true, append([]index.Field{{Path: document.FieldPath{shardField}, Mode: index.Ascending}}, definition.Fields...)
		d.indexes = d.indexes.With([]index.Definition{definition})
	}
	for _, step := range queries {
		values := filterByShard(d.node(step), step, shards)
		d.must("Rewrite the query %s with where(%q, \"in\", %s).", shapeOf(step), shardField, values)
	}
	d.must(unseenQueries)
}

// presentShards returns the number of values of a group's shard field, and false if it has a field of that name for something else.
func presentShards(collections []*scenario.Collection) (shards int, usable bool) {
	for _, c := range collections {
		if values, ok := c.Fields[shardField].(generate.Int); ok && values.High-values.Low < maxBranches {
			shards = max(shards, int(values.High-values.Low+1))
		} else if c.Fields[shardField] != nil {
			return 0, false
		}
	}
	return shards, true
}

func listsShards(c scenario.Condition) bool {
	return c.Operator == query.In && c.Path.String() == shardField
}

// branches counts the disjunctions of a filter, other than by shard.
func branches(c scenario.Condition) int {
	count := 1
	switch {
	case c.Operator == query.And:
		for _, inner := range c.Conditions {
			count *= branches(inner)
		}
	case c.Operator == query.Or:
		count = 0
		for _, inner := range c.Conditions {
			count += branches(inner)
		}
	case (c.Operator == query.In || c.Operator == query.ContainsAny) && !listsShards(c):
		count = len(document.Value(c.Value.New()(nil, generate.TrialContext())).Elements().All())
	}
	return max(count, 1)
}

// filterByShard makes a query ask for every shard, and returns the list of them.
func filterByShard(n *outline.Node, step *scenario.Step, shards int) *outline.Node {
	values := outline.List()
	for shard := range shards {
		values.Add(shard + 1)
	}
	var others []*outline.Node
	if where := n.Get("where"); where != nil && len(where.Items) > 0 && where.Items[0].Kind == input.String {
		others = []*outline.Node{{Kind: input.List, Items: where.Items}} // one filter, without the outer brackets
	} else if where != nil {
		others = where.Items
	}
	where := outline.List(outline.List(shardField, "in", values))
	for i, other := range others {
		if !listsShards(step.Search.Where.Conditions[i]) {
			where.Add(other)
		}
	}
	n.Set("where", where)
	return values
}
