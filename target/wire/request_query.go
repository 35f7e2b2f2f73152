package wire

import (
	"slices"
	"strconv"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
)

// Parent returns what a query is asked of. Google's emulator takes a collection-group query only at the top of a database.
func (d Root) Parent(q *query.Query) string {
	if q.Group {
		return d.top().Resource(nil)
	}
	return d.Resource(q.Parent)
}

// Confines reports whether a query can be kept to the documents under a root. A collection-group query is kept
// there by a range of names, which Firestore does not allow with a sum, an average or a nearest-neighbour search.
func Confines(q *query.Query) bool {
	return !q.Group || q.Nearest == nil && !slices.ContainsFunc(q.Aggregations, func(a query.Aggregation) bool { return a.Function != query.Count })
}

// confine adds the range of names that lie under d. No name of another root sorts between d's and d's followed by "!".
func (d Root) confine(where *pb.StructuredQuery_Filter) *pb.StructuredQuery_Filter {
	all := &pb.StructuredQuery_CompositeFilter{Op: pb.StructuredQuery_CompositeFilter_AND}
	if composite := where.GetCompositeFilter(); composite.GetOp() == all.GetOp() {
		all = composite
	} else if where != nil {
		all.Filters = append(all.Filters, where)
	}
	bound := func(op pb.StructuredQuery_FieldFilter_Operator, resource string) *pb.StructuredQuery_Filter {
		return &pb.StructuredQuery_Filter{FilterType: &pb.StructuredQuery_Filter_FieldFilter{FieldFilter: &pb.StructuredQuery_FieldFilter{
			Field: fieldOf(document.FieldPath{document.NameField}), Op: op, Value: &pb.Value{ValueType: &pb.Value_ReferenceValue{ReferenceValue: resource}},
		}}}
	}
	all.Filters = append(all.Filters,
		bound(pb.StructuredQuery_FieldFilter_GREATER_THAN, d.Resource(nil)), bound(pb.StructuredQuery_FieldFilter_LESS_THAN, d.Resource(nil)+"!"))
	return &pb.StructuredQuery_Filter{FilterType: &pb.StructuredQuery_Filter_CompositeFilter{CompositeFilter: all}}
}

// NewQuery returns q as a message, without its aggregations. Its After is the values of a document, in q's full order.
func (d Root) NewQuery(q *query.Query) *pb.StructuredQuery {
	s := &pb.StructuredQuery{
		From:    []*pb.StructuredQuery_CollectionSelector{{CollectionId: q.Collection, AllDescendants: q.Group}},
		Offset:  int32(q.Offset),
		StartAt: d.newCursor(laterStart(q)), EndAt: d.newCursor(q.End),
	}
	if q.Where.Operator != query.And || len(q.Where.Filters) > 0 {
		s.Where = d.newFilter(&q.Where)
	}
	if q.Group && Confines(q) {
		s.Where = d.confine(s.Where)
	}
	order := q.OrderBy
	// A cursor's values need their fields spelt out, and the range of names must not come first in the order.
	if s.StartAt != nil || s.EndAt != nil || q.Group && Confines(q) {
		order = q.FullOrder()
	}
	for _, o := range order {
		direction := pb.StructuredQuery_ASCENDING
		if o.Descending {
			direction = pb.StructuredQuery_DESCENDING
		}
		s.OrderBy = append(s.OrderBy, &pb.StructuredQuery_Order{Field: fieldOf(o.Path), Direction: direction})
	}
	if q.Limit != query.NoLimit {
		s.Limit = wrapperspb.Int32(int32(q.Limit))
	}
	if q.Select != nil {
		s.Select = newProjection(q)
	}
	if n := q.Nearest; n != nil {
		s.FindNearest = &pb.StructuredQuery_FindNearest{
			VectorField: fieldOf(n.Path), QueryVector: d.newValue(n.Vector),
			DistanceMeasure: keyOf(measures, n.Measure), Limit: wrapperspb.Int32(int32(n.Limit)),
		}
	}
	return s
}

// newProjection adds the ordered fields to those selected, since the next page starts from them.
func newProjection(q *query.Query) *pb.StructuredQuery_Projection {
	projection, paths := &pb.StructuredQuery_Projection{}, slices.Clone(q.Select)
	for _, o := range q.FullOrder() {
		if !slices.ContainsFunc(paths, o.Path.HasPrefix) && (len(paths) == 0 || !o.Path.IsName()) {
			paths = append(paths, o.Path)
		}
	}
	for _, path := range paths {
		projection.Fields = append(projection.Fields, fieldOf(path))
	}
	return projection
}

// laterStart chooses between a query's Start and its After, since the API has one place for both.
func laterStart(q *query.Query) *query.Cursor {
	if len(q.After) == 0 {
		return q.Start
	}
	after := &query.Cursor{Values: document.Elements(q.After).All()}
	if q.Start == nil {
		return after
	}
	for i, o := range q.FullOrder()[:len(q.Start.Values)] {
		if order := document.Compare(q.Start.Values[i], after.Values[i]); order != 0 && order > 0 == o.Descending {
			return after
		} else if order != 0 {
			return q.Start
		}
	}
	if q.Start.Before {
		return after
	}
	return q.Start
}

func (d Root) newCursor(c *query.Cursor) *pb.Cursor {
	if c == nil {
		return nil
	}
	cursor := &pb.Cursor{Before: c.Before}
	for _, value := range c.Values {
		cursor.Values = append(cursor.Values, d.newValue(value))
	}
	return cursor
}

func (d Root) newFilter(f *query.Filter) *pb.StructuredQuery_Filter {
	if f.Operator <= query.Or {
		if len(f.Filters) == 1 {
			return d.newFilter(&f.Filters[0])
		}
		composite := &pb.StructuredQuery_CompositeFilter{Op: pb.StructuredQuery_CompositeFilter_AND}
		if f.Operator == query.Or {
			composite.Op = pb.StructuredQuery_CompositeFilter_OR
		}
		for i := range f.Filters {
			composite.Filters = append(composite.Filters, d.newFilter(&f.Filters[i]))
		}
		return &pb.StructuredQuery_Filter{FilterType: &pb.StructuredQuery_Filter_CompositeFilter{CompositeFilter: composite}}
	}
	for op, unary := range unaryFilters {
		if query.Incomparable(f.Value) && unary.Operator == f.Operator && unary.Value.Kind() == f.Value.Kind() {
			return &pb.StructuredQuery_Filter{FilterType: &pb.StructuredQuery_Filter_UnaryFilter{UnaryFilter: &pb.StructuredQuery_UnaryFilter{
				Op: op, OperandType: &pb.StructuredQuery_UnaryFilter_Field{Field: fieldOf(f.Path)},
			}}}
		}
	}
	return &pb.StructuredQuery_Filter{FilterType: &pb.StructuredQuery_Filter_FieldFilter{FieldFilter: &pb.StructuredQuery_FieldFilter{
		Field: fieldOf(f.Path), Op: keyOf(operators, f.Operator), Value: d.newValue(f.Value),
	}}}
}

// countAlias names the count in an aggregation query's result.
const countAlias = "count"

// NewAggregation returns an aggregation query. It counts as well where there is
// room, because the index entries that it reads are what is billed.
func (d Root) NewAggregation(q *query.Query) *pb.StructuredAggregationQuery {
	const most = 5
	type aggregation = pb.StructuredAggregationQuery_Aggregation
	s := &pb.StructuredAggregationQuery{QueryType: &pb.StructuredAggregationQuery_StructuredQuery{StructuredQuery: d.NewQuery(q)}}
	for i, a := range q.Aggregations {
		added := &aggregation{Alias: "a" + strconv.Itoa(i)}
		switch a.Function {
		case query.Count:
			continue
		case query.Sum:
			added.Operator = &pb.StructuredAggregationQuery_Aggregation_Sum_{Sum: &pb.StructuredAggregationQuery_Aggregation_Sum{Field: fieldOf(a.Path)}}
		default:
			added.Operator = &pb.StructuredAggregationQuery_Aggregation_Avg_{Avg: &pb.StructuredAggregationQuery_Aggregation_Avg{Field: fieldOf(a.Path)}}
		}
		s.Aggregations = append(s.Aggregations, added)
	}
	if len(s.Aggregations) < most {
		count := &pb.StructuredAggregationQuery_Aggregation_Count_{Count: &pb.StructuredAggregationQuery_Aggregation_Count{}}
		s.Aggregations = append(s.Aggregations, &aggregation{Alias: countAlias, Operator: count})
	}
	return s
}

func fieldOf(path document.FieldPath) *pb.StructuredQuery_FieldReference {
	return &pb.StructuredQuery_FieldReference{FieldPath: path.String()}
}

func keyOf[K, V comparable](table map[K]V, value V) (none K) {
	for key, candidate := range table {
		if candidate == value {
			return key
		}
	}
	return none
}
