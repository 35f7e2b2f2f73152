package fix

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// lockedShare is the part of the time for which each of a counter's shards is to be locked.
const lockedShare = 0.3

// shardCounter moves the increments of a hot document to one of several under it, and reads them all where it was read.
func shardCounter(d *draft, f fault) {
	needed := f.excessAtTarget() / lockedShare
	if needed*lockedShare <= 1 || d.isShards(f.Collection) {
		return
	}
	// Rounded up to two digits.
	unit := math.Pow(10, max(math.Floor(math.Log10(needed))-1, 0))
	shards := int(math.Ceil(needed/unit) * unit)

	id, homes := f.Collection+shardsSuffix, map[string]bool{}
	for _, step := range d.steps(f.Collection) {
		parent := counterPath(step)
		if parent == "" || step.Verb != scenario.Update || !slices.ContainsFunc(step.Edits, increments) {
			continue
		}
		path := parent + "/" + id
		d.root.Get("collections").Set(path, outline.Map("id", outline.Map("int", outline.List(1, shards)), "pick", "new"))
		homes[parent], d.sharded = true, true
		d.title = fmt.Sprintf("Shard the counter in %s %d ways", f.Collection, shards)
		d.must("Instead of changing %s, increment one of %d documents in %s, chosen at random, with set and merge.", shown(step), shards, shown(step)+"/"+id)
		moveIncrements(d, step, path)
	}
	for _, step := range d.steps(f.Collection) {
		if step.Verb == scenario.Get && homes[counterPath(step)] {
			readShards(d, step, counterPath(step)+"/"+id, shards)
		}
	}
	d.override(index.Override{Collection: id})
}

const shardsSuffix = "_shards"

func (d *draft) isShards(id string) bool {
	return strings.HasSuffix(id, shardsSuffix) && len(d.collections(strings.TrimSuffix(id, shardsSuffix))) > 0
}

func increments(e scenario.Edit) bool { return e.Action == document.Increment }

// fixedID returns the text of a generator that makes only one, or "".
func fixedID(shape generate.Shape) string {
	if _, ok := shape.(generate.Const); !ok {
		return ""
	}
	return string(generate.AppendText(nil, shape.New(), generate.TrialContext()))
}

// counterPath is the path of a step's document as a collection's path has it, or "" if it has a way of its own to choose one.
func counterPath(step *scenario.Step) string {
	switch {
	case step.Pick.Kind == scenario.Current && fixedID(step.Collection.ID) != "":
		return step.Collection.Path + "/" + fixedID(step.Collection.ID)
	case step.Pick.Kind == scenario.Current || step.Pick.Kind == step.Collection.Pick.Kind && step.Pick.Kind != scenario.ByID:
		return step.Collection.Path + "/*"
	case step.Pick.Kind == scenario.ByID && fixedID(step.Pick.ID) != "":
		return step.Collection.Path + "/" + fixedID(step.Pick.ID)
	}
	return ""
}

func shown(step *scenario.Step) string { return strings.ReplaceAll(counterPath(step), "*", "{id}") }

// moveIncrements moves the whole update, since what else it set would keep the document as hot.
func moveIncrements(d *draft, step *scenario.Step, path string) {
	n := d.node(step)
	n.Delete("pick")
	n.Set("update", path).Set("upsert", true)
	if slices.ContainsFunc(step.Edits, func(e scenario.Edit) bool { return !increments(e) }) {
		d.must("The other fields that this write sets go to the shard too; take the newest when reading.")
	}
}

func readShards(d *draft, step *scenario.Step, path string, shards int) {
	n := d.node(step)
	list := d.siblings(n)
	read := outline.Map("query", path)
	for _, key := range []string{"stale", "chance", "count"} {
		if n.Get(key) != nil {
			read.Set(key, n.Get(key))
		}
	}
	switch block := d.blockOf(step); {
	case block != nil && block.Verb == scenario.Transaction && !block.ReadOnly:
		// Reading every shard would lock every shard.
		list.Items = slices.DeleteFunc(list.Items, func(item *outline.Node) bool { return item == n })
		d.must("Stop reading %s in the transaction. If its value numbers documents, they need another kind of ID: shards give no next number.", shown(step))
		return
	case block != nil && block.Verb == scenario.Batch:
		outer := d.node(block)
		list = d.siblings(outer)
		list.Items = slices.Insert(list.Items, slices.Index(list.Items, outer)+1, read)
	case list != nil && hasOtherFields(step.Collection):
		list.Items = slices.Insert(list.Items, slices.Index(list.Items, n)+1, read)
	default:
		n.Delete("get", "pick", "if_missing")
		n.Items = append(read.Items[:1], n.Items...)
	}
	d.must("To read %s, add up its shards. That is billed as up to %d reads, so cache the total if it is wanted often.", shown(step), shards)
}

func hasOtherFields(c *scenario.Collection) bool {
	for _, shape := range c.Fields {
		if !shape.Traits().Kinds.Within(document.Int, document.Double, document.Timestamp) {
			return true
		}
	}
	return false
}

// blockOf returns the transaction that a step is in, or else the step that holds it, or nil.
func (d *draft) blockOf(step *scenario.Step) (block *scenario.Step) {
	d.from.EachStep(func(outer *scenario.Step) {
		inside := slices.Contains(outer.Steps, step)
		if outer.Verb == scenario.Transaction {
			scenario.EachStep(outer.Steps, func(inner *scenario.Step) { inside = inside || inner == step })
		}
		if inside && block == nil {
			block = outer
		}
	})
	return block
}
