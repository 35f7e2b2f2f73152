package scenario

import (
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/workloads/generate"
)

// Search describes a query, with generators where its values go.
type Search struct {
	Collection    string // its own ID
	Group         bool
	Where         Condition
	OrderBy       []query.Order
	Start, End    *Bound
	Limit, Offset generate.Shape // nil if there is none
	Select        []document.FieldPath
	Aggregations  []query.Aggregation
	Nearest       *Nearest

	// Resume starts after the last result that the flow saw.
	Resume bool
	// Pages is how many to read one after another, by cursor or else ByOffset.
	Pages    int
	ByOffset bool
	Then     Then
}

// Condition describes a query.Filter.
type Condition struct {
	Operator   query.Operator
	Path       document.FieldPath
	Value      generate.Shape
	Conditions []Condition
}

// Bound describes a query.Cursor.
type Bound struct {
	Values []generate.Shape
	Before bool
}

// Nearest describes a query.Nearest. Its limit is the query's.
type Nearest struct {
	Path    document.FieldPath
	Vector  generate.Shape
	Measure query.Measure
}

// Then is what a flow does with a query's results.
type Then int

// The things to do.
const (
	ThenNothing Then = iota
	ThenDelete
	ThenFirst  // the first becomes the current document
	ThenUpdate // each gets the step's Edits
)

// QueryMaker makes the queries of one Search.
type QueryMaker struct {
	search     *Search
	generators []generate.Generator // in the order that Make asks for values
}

// NewMaker returns a maker whose sequences are at their start.
func (s *Search) NewMaker() *QueryMaker { return &QueryMaker{search: s} }

// Sample returns a query that needs the same indexes as those made in a run.
func (s *Search) Sample(c *Collection) *query.Query {
	return s.NewMaker().Make(document.NameOf(c.Path), generate.TrialContext())
}

// Make returns a query. home is the collection's name, which in collection scope includes its parent's.
func (m *QueryMaker) Make(home document.Name, c *generate.Context) *query.Query {
	s, b := m.search, queryBuilder{QueryMaker: m, home: home, context: c}
	q := &query.Query{
		Collection: s.Collection, Group: s.Group, OrderBy: s.OrderBy, Select: s.Select, Aggregations: s.Aggregations,
		Where: b.filter(&s.Where), Limit: b.count(s.Limit, query.NoLimit), Offset: b.count(s.Offset, 0),
	}
	if !s.Group {
		q.Parent, _ = home.Split()
	}
	if s.Start != nil || s.End != nil {
		order := q.FullOrder()
		q.Start, q.End = b.cursor(s.Start, order), b.cursor(s.End, order)
	}
	if s.Nearest != nil {
		q.Nearest = &query.Nearest{Path: s.Nearest.Path, Vector: b.value(s.Nearest.Vector), Measure: s.Nearest.Measure, Limit: q.Limit}
		q.Limit = query.NoLimit
	}
	return q
}

type queryBuilder struct {
	*QueryMaker
	home    document.Name
	context *generate.Context
	values  []byte
	used    int
}

func (b *queryBuilder) value(shape generate.Shape) document.Value {
	if b.used == len(b.generators) {
		b.generators = append(b.generators, shape.New())
	}
	start := len(b.values)
	b.values = b.generators[b.used](b.values, b.context)
	b.used++
	return b.values[start:]
}

func (b *queryBuilder) count(shape generate.Shape, otherwise int) int {
	if shape == nil {
		return otherwise
	}
	return int(b.value(shape).Int())
}

func (b *queryBuilder) filter(c *Condition) query.Filter {
	f := query.Filter{Operator: c.Operator, Path: c.Path}
	if c.Value != nil {
		if f.Value = b.value(c.Value); c.Path.IsName() {
			f.Value = b.reference(f.Value)
		}
	}
	for i := range c.Conditions {
		f.Filters = append(f.Filters, b.filter(&c.Conditions[i]))
	}
	return f
}

func (b *queryBuilder) cursor(bound *Bound, order []query.Order) *query.Cursor {
	if bound == nil {
		return nil
	}
	cursor := &query.Cursor{Before: bound.Before}
	for i, shape := range bound.Values {
		value := b.value(shape)
		if i < len(order) && order[i].Path.IsName() {
			value = b.reference(value)
		}
		cursor.Values = append(cursor.Values, value)
	}
	return cursor
}

// reference turns a bare ID into a reference, as the SDKs do for __name__.
func (b *queryBuilder) reference(value document.Value) document.Value {
	switch {
	case value.Kind() == document.String && !b.search.Group:
		return document.AppendPayload(nil, document.Reference, b.home[:len(b.home):len(b.home)].Append(value.Bytes()))
	case value.Kind() == document.Array:
		list := document.Begin(nil, document.Array)
		for _, element := range value.Elements().All() {
			list = append(list, b.reference(element)...)
		}
		return document.End(list, 0)
	}
	return value
}
