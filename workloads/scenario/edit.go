package scenario

import (
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/generate"
)

const removeWord = "delete"

// In the order of document.Action, from Increment.
var transformNames = []string{"increment", "maximum", "minimum", "array_union", "array_remove"}

// edits reads an update's "set", whose keys are field paths.
func (r *reader) edits(node *input.Node) []Edit {
	keys, values := r.Map(node)
	var edits []Edit
	for i, key := range keys {
		path, err := document.ParseFieldPath(key.Text)
		r.Check(key.Position, err)
		for _, name := range path {
			r.Check(key.Position, document.CheckFieldName(name))
		}
		for _, other := range edits {
			if err == nil && (path.HasPrefix(other.Path) || other.Path.HasPrefix(path)) {
				r.Problem(key.Position, "one update cannot set both %s and %s", other.Path, path)
			}
		}
		if edit := r.edit(path, values[i]); err == nil {
			edits = append(edits, edit)
		}
	}
	slices.SortFunc(edits, func(a, b Edit) int { return slices.Compare(a.Path, b.Path) })
	return edits
}

func (r *reader) edit(path document.FieldPath, node *input.Node) Edit {
	if node.Is(input.String) && node.Text == removeWord {
		return Edit{path, document.Remove, generate.Const{}}
	}
	at := slices.IndexFunc(transformNames, func(name string) bool { return node.Get(name) != nil })
	if at < 0 {
		return Edit{path, document.Assign, r.checkValue(r.shapeAmong(node, transformNames), node, len(path)-1)}
	}
	r.Object(node, transformNames[at])
	edit, operand := Edit{Path: path, Action: document.Increment + document.Action(at)}, node.Get(transformNames[at])
	edit.Operand = r.literal(operand)
	if kinds := edit.Operand.Traits().Kinds; edit.Action < document.ArrayUnion {
		if !kinds.Within(document.Int, document.Double) {
			r.Problem(operand.Position, "%s takes a number, or a generator of numbers", transformNames[at])
		}
	} else if !kinds.Within(document.Array) {
		edit.Operand = generate.List{r.element(edit.Operand, operand)}
	}
	r.checkValue(edit.Operand, operand, len(path)-1)
	return edit
}
