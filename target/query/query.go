// Package query checks, plans and runs Firestore queries.
//
// A query's filter is expanded into branches joined by OR. Each branch scans
// one index, or intersects several that end in the same order, and the branches
// are merged. Filters and cursors work on keys alone, so a query costs what it
// scans and needs no document until it returns one.
package query

import (
	"math"
	"slices"

	"github.com/firedrill/firedrill/target/document"
)

// NoLimit is the Limit of a query that has none.
const NoLimit = -1

// Query is a structured query.
type Query struct {
	// Parent is the document under which to look; empty for the database's root.
	Parent     document.Name
	Collection string
	// Group takes in collections with that ID at any depth.
	Group bool

	Where      Filter
	OrderBy    []Order
	Start, End *Cursor
	// After is the Position of an earlier result of the same query, to go on from.
	After         []byte
	Offset, Limit int

	// Select, unless nil, is the only fields to return.
	Select       []document.FieldPath
	Aggregations []Aggregation
	Nearest      *Nearest
}

// Operator is what a Filter tests.
type Operator uint8

// The operators. The zero Filter, an And of nothing, matches everything.
const (
	And Operator = iota
	Or
	Equal
	In
	Contains
	ContainsAny
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	NotEqual
	NotIn
)

// Operators is how the SDKs spell each operator, in the order above.
var Operators = []string{"and", "or", "==", "in", "array-contains", "array-contains-any", "<", "<=", ">", ">=", "!=", "not-in"}

func (o Operator) isInequality() bool { return o >= Less }

// TakesList reports whether the operand is an array of alternatives.
func (o Operator) TakesList() bool { return o == In || o == ContainsAny || o == NotIn }

// Filter tests one field, or joins Filters by And or Or.
type Filter struct {
	Operator Operator
	Path     document.FieldPath
	Value    document.Value
	Filters  []Filter
	// Void has an Equal or a NotEqual match nothing. Without it they test for null
	// or NaN when given one, as in the SDKs.
	Void bool
}

// Incomparable reports whether a value is null or NaN, which as an operand is
// not equal to, less than or greater than anything.
func Incomparable(v document.Value) bool {
	return v.Kind() == document.Null || v.Kind() == document.Double && math.IsNaN(v.Float())
}

// isVoid reports whether a filter's operand keeps it from matching anything, and
// from implying an order.
func (f *Filter) isVoid() bool {
	if f.Operator == NotIn { // any other value in the list still implies an order
		return !slices.ContainsFunc(f.Value.Elements().All(), func(v document.Value) bool { return v.Kind() != document.Null })
	}
	return f.Void || f.Operator != Equal && f.Operator != NotEqual && Incomparable(f.Value)
}

// each visits the filter and all inside it.
func (f *Filter) each(visit func(*Filter)) {
	visit(f)
	for i := range f.Filters {
		f.Filters[i].each(visit)
	}
}

// Order sorts by one field.
type Order struct {
	Path       document.FieldPath
	Descending bool
}

// Cursor is a place in the order: just Before the documents that have these
// values in the first ordered fields, or else just after them.
type Cursor struct {
	Values []document.Value
	Before bool
}

// Function is what an Aggregation works out.
type Function uint8

// The functions.
const (
	Count Function = iota
	Sum
	Average
)

// Aggregation reduces a query's results to one value.
type Aggregation struct {
	Function Function
	Path     document.FieldPath // for Sum and Average
	UpTo     int                // for Count; 0 has no bound
}

// Measure is a distance between vectors.
type Measure uint8

// The measures. With DotProduct, more is nearer.
const (
	Euclidean Measure = iota
	Cosine
	DotProduct
)

// Nearest asks for the documents whose vectors are nearest to one given.
type Nearest struct {
	Path      document.FieldPath
	Vector    document.Value
	Measure   Measure
	Limit     int
	Threshold *float64
}

var namePath = document.FieldPath{document.NameField}

// FullOrder returns the order of the results. After the fields asked for come
// those with inequalities, by name, then aggregated ones, and last the
// document's name, each in the last direction asked for.
func (q *Query) FullOrder() []Order {
	order := append(make([]Order, 0, len(q.OrderBy)+2), q.OrderBy...)
	descending := len(order) > 0 && order[len(order)-1].Descending
	add := func(path document.FieldPath) {
		if orderAt(order, path) < 0 {
			order = append(order, Order{path, descending})
		}
	}
	for _, path := range q.inequalityFields() {
		if !path.IsName() {
			add(path)
		}
	}
	for _, path := range q.aggregatedFields() {
		if q.filtersName() {
			add(namePath) // no index has fields after it, so Check refuses a new one
		}
		add(path)
	}
	add(namePath)
	return order
}

func (q *Query) aggregatedFields() (paths []document.FieldPath) {
	for _, aggregation := range q.Aggregations {
		if aggregation.Function != Count && !aggregation.Path.IsName() {
			paths = append(paths, aggregation.Path)
		}
	}
	slices.SortFunc(paths, slices.Compare)
	return paths
}

func (q *Query) filtersName() (found bool) {
	q.Where.each(func(f *Filter) { found = found || f.Path.IsName() })
	return found
}

func orderAt(order []Order, path document.FieldPath) int {
	return slices.IndexFunc(order, func(o Order) bool { return slices.Equal(o.Path, path) })
}

func (q *Query) inequalityFields() []document.FieldPath {
	var paths []document.FieldPath
	q.Where.each(func(f *Filter) {
		if f.Operator.isInequality() && !f.isVoid() {
			paths = append(paths, f.Path)
		}
	})
	slices.SortFunc(paths, slices.Compare)
	return slices.CompactFunc(paths, slices.Equal)
}

// branches expands the filter to an OR of ANDs, with one value in each equality.
func (f *Filter) branches() [][]Filter {
	var branches [][]Filter
	switch f.Operator {
	case And:
		branches = [][]Filter{nil}
		for i := range f.Filters {
			var product [][]Filter
			for _, right := range f.Filters[i].branches() {
				for _, left := range branches {
					product = append(product, slices.Concat(left, right))
				}
			}
			branches = product
		}
	case Or:
		for i := range f.Filters {
			branches = append(branches, f.Filters[i].branches()...)
		}
	case In, ContainsAny:
		for _, value := range f.Value.Elements().All() {
			branches = append(branches, []Filter{{Operator: f.Operator - 1, Path: f.Path, Value: value, Void: Incomparable(value)}})
		}
	default:
		branches = [][]Filter{{*f}}
	}
	return branches
}
