package scenario

import (
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/generate"
)

type shapeReader func(*input.Node) generate.Shape

// compound reads the generators that are made of others.
func (r *reader) compound(name string, node, argument *input.Node) generate.Shape {
	switch name {
	case "map":
		return r.mapOfShapes(argument, r.shape)
	case "array":
		return generate.Array{Of: r.element(r.shape(argument), argument), Length: r.length(r.Require(node, "length"))}
	case "map_of":
		shape := generate.MapOf{Keys: generate.Auto, Values: r.shape(argument), Length: r.length(r.Require(node, "length"))}
		if shape.Values.Traits().Kinds.Has(document.Missing) {
			r.Problem(argument.Position, "the values of a map_of cannot be left out; vary its length instead")
		}
		if keys := node.Get("keys"); keys != nil {
			shape.Keys = r.nameShape(keys, r.shape, document.CheckFieldName)
		}
		return shape
	case "join":
		var parts generate.Join
		for _, item := range r.List(argument) {
			parts = append(parts, r.textShape(item, r.itemReader([]*input.Node{item})))
		}
		return parts
	case "in_turn":
		if choices, ok := r.oneOf(argument, nil).(generate.OneOf); ok {
			return generate.InTurn(choices.Choices)
		}
		return placeholder
	case "maybe":
		chance := r.Number(node.Get("chance"), 0, 1, 0.5)
		return generate.OneOf{Choices: []generate.Shape{r.shape(argument), generate.Const{}}, Weights: []float64{chance, 1 - chance}}
	default:
		return r.oneOf(argument, node.Get("weights"))
	}
}

func (r *reader) oneOf(choices, weights *input.Node) generate.Shape {
	var shape generate.OneOf
	read := r.itemReader(choices.Items)
	for _, item := range r.List(choices) {
		shape.Choices = append(shape.Choices, read(item))
	}
	if len(shape.Choices) == 0 {
		if choices.Is(input.List) || choices.Is(input.Null) {
			r.Problem(choices.Position, "expected at least one choice")
		}
		return placeholder
	}
	for _, item := range r.List(weights) {
		shape.Weights = append(shape.Weights, r.Number(item, 0, 1e15, 1))
	}
	if weights.Is(input.List) && (len(shape.Weights) != len(shape.Choices) || slices.Max(shape.Weights) == 0) {
		r.Problem(weights.Position, "expected a weight for each of the %d choices, not all 0", len(shape.Choices))
		return placeholder
	}
	return shape
}

func (r *reader) list(node *input.Node, read shapeReader) generate.Shape {
	var list generate.List
	for _, item := range node.Items {
		list = append(list, r.element(read(item), item))
	}
	return list
}

func (r *reader) element(shape generate.Shape, node *input.Node) generate.Shape {
	if shape.Traits().Kinds.Has(document.Array) {
		r.Problem(node.Position, "Firestore does not allow an array directly inside an array")
	}
	return shape
}

func (r *reader) mapOfShapes(node *input.Node, read shapeReader) generate.Map {
	shapes := generate.Map{}
	keys, values := r.Map(node)
	for i, key := range keys {
		r.Check(key.Position, document.CheckFieldName(key.Text))
		shapes[key.Text] = read(values[i])
	}
	return shapes
}

// fields reads the content of a document.
func (r *reader) fields(node *input.Node) generate.Map {
	before := r.Count()
	fields := r.mapOfShapes(node, func(n *input.Node) generate.Shape { return r.checkValue(r.shape(n), n, 0) })
	if r.Count() == before && fields.Traits().MaxBytes > MaxValueBytes {
		r.tooLarge(node, fields)
	}
	return fields
}

// checkValue checks the whole value of a field that lies depth maps deep.
func (r *reader) checkValue(shape generate.Shape, node *input.Node, depth int) generate.Shape {
	traits := shape.Traits()
	if traits.Nesting+depth > document.MaxNesting {
		r.Problem(node.Position, "Firestore allows maps and arrays %d deep, and this is %d", document.MaxNesting, traits.Nesting+depth)
	}
	if traits.MaxBytes > MaxValueBytes {
		r.tooLarge(node, shape)
	}
	return shape
}

func (r *reader) tooLarge(node *input.Node, shape generate.Shape) {
	r.Problem(node.Position, "this makes up to %.3g MiB, and a document holds 1 MiB", shape.Traits().MaxBytes/(1<<20))
}

func (r *reader) textShape(node *input.Node, read shapeReader) generate.Shape {
	shape := read(node)
	if !shape.Traits().Kinds.Within(document.String, document.Int) {
		r.Problem(node.Position, "expected text or whole numbers here; for a time, write {now: 0s, as: iso}")
		return placeholder
	}
	return shape
}

func (r *reader) idShape(node *input.Node, read shapeReader) generate.Shape {
	return r.nameShape(node, read, document.CheckID)
}

// nameShape reads a generator of IDs or field names, and checks a trial run of
// it. Firestore's rules concern a name's fixed text, which a trial shows.
func (r *reader) nameShape(node *input.Node, read shapeReader, check func(string) error) generate.Shape {
	const trials = 200
	before := r.Count()
	shape := r.textShape(node, read)
	if shape.Traits().MaxBytes > 2*document.MaxIDSize {
		r.Problem(node.Position, "a name holds at most %d bytes", document.MaxIDSize)
	}
	if r.Count() > before {
		return placeholder
	}
	generator, context := shape.New(), generate.TrialContext()
	for i := 0; i < trials && r.Count() == before; i++ {
		r.Check(node.Position, check(string(generate.AppendText(nil, generator, context))))
	}
	return shape
}
