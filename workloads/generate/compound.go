package generate

import (
	"bytes"
	"maps"
	"slices"
	"sort"
	"strconv"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/sample"
)

// Map is maps with fixed field names. It is also the content of a document.
type Map map[string]Shape

// Traits implements Shape.
func (s Map) Traits() Traits {
	traits := scalar(document.Map, 0)
	traits.Nesting = 1
	for name, shape := range s {
		field := shape.Traits()
		traits.MaxBytes += float64(2+len(name)) + field.MaxBytes
		traits.Nesting = max(traits.Nesting, field.Nesting+1)
	}
	return traits
}

// New implements Shape.
func (s Map) New() Generator {
	fields := s.NewFields(nil)
	return func(dst []byte, c *Context) []byte {
		return document.End(fields.Append(document.Begin(dst, document.Map), c), len(dst))
	}
}

// Fields generates the fields of a map or a document, in order.
type Fields []Field

// Field is one of them.
type Field struct {
	Name     string
	label    uint64
	generate Generator
}

// NewField returns a field with a random stream of its own.
func NewField(name string, shape Shape) Field { return Field{name, random.Label(name), shape.New()} }

// NewFields returns generators for the fields of s, and those of shared that s
// does not replace. The latter go on with the same sequences.
func (s Map) NewFields(shared Fields) Fields {
	byName := map[string]Field{}
	for _, field := range shared {
		byName[field.Name] = field
	}
	for name, shape := range s {
		byName[name] = NewField(name, shape)
	}
	fields := make(Fields, 0, len(byName))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		fields = append(fields, byName[name])
	}
	return fields
}

// AppendValue appends the field's value, and leaves the context's stream as it was.
func (f *Field) AppendValue(dst []byte, c *Context) []byte {
	outer := c.Random
	c.Random = outer.Fork(f.label)
	dst = f.generate(dst, c)
	c.Random = outer
	return dst
}

// Append appends document.Fields.
func (f Fields) Append(dst []byte, c *Context) []byte {
	for i := range f {
		named := document.AppendFieldName(dst, f[i].Name)
		if out := f[i].AppendValue(named, c); len(out) > len(named) {
			dst = out
		}
	}
	c.Random.Uint64() // so that the next map in an array differs
	return dst
}

// MapOf is maps whose field names are data, such as user IDs.
type MapOf struct {
	Keys, Values Shape
	Length       Range
}

// Traits implements Shape.
func (s MapOf) Traits() Traits {
	values := s.Values.Traits()
	traits := scalar(document.Map, float64(s.Length.High)*(s.Keys.Traits().MaxBytes+values.MaxBytes))
	traits.Nesting = values.Nesting + 1
	return traits
}

// New implements Shape.
func (s MapOf) New() Generator {
	key, value := s.Keys.New(), s.Values.New()
	var text []byte
	var names []sample.Item
	return func(dst []byte, c *Context) []byte {
		text, names = text[:0], names[:0]
		for range s.Length.draw(&c.Random) {
			start := len(text)
			text = AppendText(text, key, c)
			names = append(names, sample.Item{Key: text[start:]})
		}
		sample.Sort(names)
		out := document.Begin(dst, document.Map)
		for i, name := range names {
			if i == 0 || !bytes.Equal(name.Key, names[i-1].Key) {
				out = value(document.AppendFieldName(out, name.Key), c)
			}
		}
		return document.End(out, len(dst))
	}
}

// List is arrays with a shape for each element.
type List []Shape

// Traits implements Shape.
func (s List) Traits() Traits { return containerTraits(document.Array, s) }

// New implements Shape.
func (s List) New() Generator {
	elements := newEach(s)
	return func(dst []byte, c *Context) []byte {
		out := document.Begin(dst, document.Array)
		for _, element := range elements {
			out = element(out, c)
		}
		return document.End(out, len(dst))
	}
}

// Array is arrays whose elements all have one shape.
type Array struct {
	Of     Shape
	Length Range
}

// Traits implements Shape.
func (s Array) Traits() Traits {
	traits := List{s.Of}.Traits()
	traits.MaxBytes = valueOverhead + float64(s.Length.High)*s.Of.Traits().MaxBytes
	return traits
}

// New implements Shape.
func (s Array) New() Generator {
	element := s.Of.New()
	return func(dst []byte, c *Context) []byte {
		out := document.Begin(dst, document.Array)
		for range s.Length.draw(&c.Random) {
			out = element(out, c)
		}
		return document.End(out, len(dst))
	}
}

// Join is strings made of parts, each a string or an integer.
type Join []Shape

// Traits implements Shape.
func (s Join) Traits() Traits {
	traits := containerTraits(document.String, s)
	traits.Nesting = 0
	traits.Unique = slices.ContainsFunc(s, func(part Shape) bool { return part.Traits().Unique })
	return traits
}

// New implements Shape.
func (s Join) New() Generator {
	parts := newEach(s)
	return func(dst []byte, c *Context) []byte {
		out := document.Begin(dst, document.String)
		for _, part := range parts {
			out = AppendText(out, part, c)
		}
		return document.End(out, len(dst))
	}
}

// AppendText appends, as bare text, a value that is a string or an integer.
func AppendText(dst []byte, generate Generator, c *Context) []byte {
	out := generate(dst, c)
	value := document.Value(out[len(dst):])
	if value.Kind() == document.Int {
		return strconv.AppendInt(out[:len(dst)], value.Int(), 10)
	}
	return append(out[:len(dst)], value.Bytes()...)
}

// OneOf chooses among shapes, in proportion to Weights or else evenly.
type OneOf struct {
	Choices []Shape
	Weights []float64
}

// Traits implements Shape.
func (s OneOf) Traits() Traits {
	var traits Traits
	for _, shape := range s.Choices {
		choice := shape.Traits()
		traits.Kinds |= choice.Kinds
		traits.MaxBytes, traits.Nesting = max(traits.MaxBytes, choice.MaxBytes), max(traits.Nesting, choice.Nesting)
	}
	return traits
}

// New implements Shape.
func (s OneOf) New() Generator {
	choices := newEach(s.Choices)
	if s.Weights == nil {
		return func(dst []byte, c *Context) []byte { return choices[c.Random.Below(len(choices))](dst, c) }
	}
	upTo, total := make([]float64, len(choices)), 0.0
	for i, weight := range s.Weights {
		total += weight
		upTo[i] = total
	}
	return func(dst []byte, c *Context) []byte {
		return choices[sort.SearchFloat64s(upTo, (1-c.Random.Float())*total)](dst, c)
	}
}

func newEach(shapes []Shape) []Generator {
	generators := make([]Generator, len(shapes))
	for i, shape := range shapes {
		generators[i] = shape.New()
	}
	return generators
}

func containerTraits(kind document.Kind, parts []Shape) Traits {
	traits := scalar(kind, 0)
	traits.Nesting = 1
	for _, shape := range parts {
		part := shape.Traits()
		traits.MaxBytes += part.MaxBytes
		traits.Nesting = max(traits.Nesting, part.Nesting+1)
	}
	return traits
}

// InTurn is each of some shapes, one after another, and then round again.
type InTurn []Shape

// Traits implements Shape.
func (s InTurn) Traits() Traits {
	traits := OneOf{Choices: s}.Traits()
	traits.Unique = false
	return traits
}

// New implements Shape.
func (s InTurn) New() Generator {
	generators, turn := make([]Generator, len(s)), -1
	for i, shape := range s {
		generators[i] = shape.New()
	}
	return func(dst []byte, c *Context) []byte {
		turn = (turn + 1) % len(generators)
		return generators[turn](dst, c)
	}
}
