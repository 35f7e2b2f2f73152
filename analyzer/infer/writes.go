package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// editsOf returns what a write to a document that exists changed. Replacing a document is taken for a change of
// the fields that differ, and a transaction's new number for an increment.
func editsOf(w *write) []document.Edit {
	edits := slices.Clone(w.Edits)
	if w.Kind == target.Set && w.Existed {
		for fields := w.After; len(fields) > 0; {
			name, value, rest := fields.Next()
			if path := (document.FieldPath{string(name)}); !slices.Equal(value, w.Before.Get(path)) {
				edits = append(edits, document.Edit{Path: path})
			}
			fields = rest
		}
	} else if w.Kind == target.Set && w.doc.shared {
		eachLeaf(w.After, nil, func(path document.FieldPath, _ document.Value) {
			edits = append(edits, document.Edit{Path: slices.Clone(path)})
		})
	}
	for i, e := range edits {
		before, after := w.Before.Get(e.Path), w.After.Get(e.Path)
		_, _, isTime := timeOf(sample{value: after})
		counted := before.IsNumber() && !slices.Equal(before, after) || w.doc.shared && !w.Existed
		if e.Action == document.Assign && after.IsNumber() && counted && !isTime && (w.request.session != 0 || w.doc.shared || w.Condition == target.IfUnchanged) {
			edits[i].Action = document.Increment
		}
	}
	return edits
}

// change is an edit with no data in its path. recorded is one path that it stands for.
type change struct {
	document.Edit
	recorded document.FieldPath
}

// changesOf returns a write's edits in order. An edit under a key that is data becomes one of the whole map.
func (c *collection) changesOf(w *write) []change {
	var changes []change
	for _, e := range editsOf(w) {
		next := change{e, e.Path}
		if _, rest := c.at(e.Path); len(rest) == len(e.Path) {
			next.Path, next.Action = document.FieldPath{anyKey}, document.Assign
		} else if len(rest) > 0 {
			next.Path, next.Action = e.Path[:len(e.Path)-len(rest)], document.Assign
		}
		changes = append(changes, next)
	}
	return tidy(changes)
}

// tidy sorts changes, and drops those that repeat another or lie inside it.
func tidy(changes []change) []change {
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Or(slices.Compare(a.Path, b.Path), cmp.Compare(b.Action, a.Action)) })
	var kept []change
	for _, next := range changes {
		if len(kept) == 0 || !next.Path.HasPrefix(kept[len(kept)-1].Path) {
			kept = append(kept, next)
		}
	}
	return kept
}

// writeStep returns the step that a write is one round of.
func (t *recording) writeStep(w *write) *step {
	c := t.home(w.doc)
	s := &step{verb: scenario.Update, collection: c, writes: []*write{w}}
	if w.doc.shared {
		s.shared = w.doc
	}
	only := w.doc.shared || c.ids.fixed > 0 || c.ids.daily
	switch {
	case w.Kind == target.Delete:
		s.verb = scenario.Delete
	case w.creates() && !only && (w.Kind == target.Set || !w.transforms()) && (w.Kind == target.Set || !w.request.failed):
		s.verb = scenario.Create
	default:
		s.changes = c.changesOf(w)
		if len(s.changes) == 0 {
			s.verb = scenario.Set
		}
		// Which fields a replacement happened to change says little, so all of them are one step.
		for i := 0; w.Kind == target.Merge && i < len(s.changes); i++ {
			s.detail += " " + s.changes[i].Path.String()
		}
	}
	return s
}

var transformNames = map[document.Action]string{
	document.Increment: "increment", document.Maximum: "maximum", document.Minimum: "minimum",
	document.ArrayUnion: "array_union", document.ArrayRemove: "array_remove",
}

// edits writes the "set" of an update.
func (s *step) edits() *outline.Node {
	set := outline.Map()
	for _, ch := range s.changes {
		set.Set(ch.Path.String(), s.operand(ch))
	}
	return set
}

func (s *step) operand(ch change) *outline.Node {
	v, rest := s.collection.at(ch.Path)
	if len(rest) > 0 || ch.Path[0] == anyKey {
		return outline.Map("text", 8)
	}
	switch ch.Action {
	case document.Remove:
		return outline.Of("delete")
	case document.Increment:
		return outline.Map("increment", typicalStep(s.writes, ch.recorded))
	case document.Maximum, document.Minimum:
		return outline.Map(transformNames[ch.Action], outline.Map("int", outline.List(0, counterRange)))
	case document.ArrayUnion, document.ArrayRemove:
		element := outline.Map("text", 8)
		if v.element != nil && !v.keyed {
			element = v.element.generator
		}
		return outline.Map(transformNames[ch.Action], outline.List(element))
	}
	var written []document.Value
	for _, w := range s.writes {
		written = append(written, w.After.Get(ch.Path))
	}
	if constant := v.constant(written); constant != nil {
		return outline.Map("const", constant)
	}
	return v.generator
}

// constant returns what stands for some values if they are all the same, and one of a few. Otherwise it returns nil.
func (v *values) constant(all []document.Value) *outline.Node {
	if len(all) == 0 || slices.ContainsFunc(all, func(other document.Value) bool { return !slices.Equal(other, all[0]) }) {
		return nil
	}
	switch value := all[0]; value.Kind() {
	case document.Null:
		return outline.Of(nil)
	case document.Bool:
		return outline.Of(value.Bool())
	case document.String:
		if label, ok := v.labels[string(value.Bytes())]; ok {
			return outline.Of(label)
		}
	}
	return nil
}

// deleteOrder returns the pick of a job that sweeps through a collection, or "".
func (s *step) deleteOrder() string {
	writes := thin(s.writes)
	switch {
	case len(s.writes) < 2*manyUses:
		return ""
	case trend(len(writes), func(a, b int) int { return strings.Compare(writes[a].doc.id, writes[b].doc.id) }) != 0:
		return "key_order"
	case trend(len(writes), func(a, b int) int { return writes[a].doc.order - writes[b].doc.order }) != 0:
		return "in_order"
	}
	return ""
}
