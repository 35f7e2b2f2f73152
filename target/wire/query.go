package wire

import (
	"errors"
	"math"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
)

const maxFilterDepth = 100

var (
	operators = map[pb.StructuredQuery_FieldFilter_Operator]query.Operator{
		pb.StructuredQuery_FieldFilter_LESS_THAN: query.Less, pb.StructuredQuery_FieldFilter_LESS_THAN_OR_EQUAL: query.LessOrEqual,
		pb.StructuredQuery_FieldFilter_GREATER_THAN: query.Greater, pb.StructuredQuery_FieldFilter_GREATER_THAN_OR_EQUAL: query.GreaterOrEqual,
		pb.StructuredQuery_FieldFilter_EQUAL: query.Equal, pb.StructuredQuery_FieldFilter_NOT_EQUAL: query.NotEqual,
		pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS: query.Contains, pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS_ANY: query.ContainsAny,
		pb.StructuredQuery_FieldFilter_IN: query.In, pb.StructuredQuery_FieldFilter_NOT_IN: query.NotIn,
	}
	unaryFilters = map[pb.StructuredQuery_UnaryFilter_Operator]query.Filter{
		pb.StructuredQuery_UnaryFilter_IS_NULL:     {Operator: query.Equal, Value: document.AppendNull(nil)},
		pb.StructuredQuery_UnaryFilter_IS_NOT_NULL: {Operator: query.NotEqual, Value: document.AppendNull(nil)},
		pb.StructuredQuery_UnaryFilter_IS_NAN:      {Operator: query.Equal, Value: document.AppendDouble(nil, math.NaN())},
		pb.StructuredQuery_UnaryFilter_IS_NOT_NAN:  {Operator: query.NotEqual, Value: document.AppendDouble(nil, math.NaN())},
	}
	measures = map[pb.StructuredQuery_FindNearest_DistanceMeasure]query.Measure{
		pb.StructuredQuery_FindNearest_EUCLIDEAN: query.Euclidean, pb.StructuredQuery_FindNearest_COSINE: query.Cosine, pb.StructuredQuery_FindNearest_DOT_PRODUCT: query.DotProduct,
	}
)

// queryReader keeps the first error, so that its caller need check only once.
type queryReader struct {
	Database
	err error
}

func (r *queryReader) check(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *queryReader) path(field *pb.StructuredQuery_FieldReference) document.FieldPath {
	path, err := Path(field.GetFieldPath())
	r.check(err)
	return path
}

func (r *queryReader) value(v *pb.Value) document.Value {
	value, err := r.Value(v)
	r.check(err)
	return value
}

// Query converts a query under parent. Its Collection is empty if it looks in all.
func Query(parent string, s *pb.StructuredQuery) (Database, *query.Query, error) {
	d, name, err := Parent(parent)
	r, q := &queryReader{d, err}, &query.Query{Parent: name, Offset: int(s.GetOffset()), Limit: query.NoLimit}
	if len(s.GetFrom()) != 1 {
		return d, nil, errors.New("a query needs exactly one collection to look in")
	}
	if q.Collection, q.Group = s.GetFrom()[0].GetCollectionId(), s.GetFrom()[0].GetAllDescendants(); q.Collection != "" {
		r.check(document.CheckID(q.Collection))
	}
	if s.GetWhere() != nil {
		q.Where = r.filter(s.GetWhere(), 0)
	}
	for _, order := range s.GetOrderBy() {
		q.OrderBy = append(q.OrderBy, query.Order{Path: r.path(order.GetField()), Descending: order.GetDirection() == pb.StructuredQuery_DESCENDING})
	}
	for _, field := range s.GetSelect().GetFields() {
		q.Select = append(q.Select, r.path(field))
	}
	if limit := s.GetLimit(); limit != nil {
		if q.Limit = int(limit.GetValue()); q.Limit < 0 {
			r.check(errors.New("a limit cannot be negative"))
		}
	}
	q.Start, q.End, q.Nearest = r.cursor(s.GetStartAt(), q.OrderBy), r.cursor(s.GetEndAt(), q.OrderBy), r.nearest(s.GetFindNearest())
	return d, q, r.err
}

func (r *queryReader) filter(f *pb.StructuredQuery_Filter, depth int) (filter query.Filter) {
	var known bool
	switch kind := f.GetFilterType().(type) {
	case *pb.StructuredQuery_Filter_FieldFilter:
		filter.Path, filter.Value = r.path(kind.FieldFilter.GetField()), r.value(kind.FieldFilter.GetValue())
		filter.Operator, known = operators[kind.FieldFilter.GetOp()]
		// Only a unary filter finds a null or a NaN, or tells a value from null.
		filter.Void = filter.Operator == query.Equal && query.Incomparable(filter.Value) || filter.Operator == query.NotEqual && filter.Value.Kind() == document.Null
	case *pb.StructuredQuery_Filter_UnaryFilter:
		filter, known = unaryFilters[kind.UnaryFilter.GetOp()]
		filter.Path = r.path(kind.UnaryFilter.GetField())
	case *pb.StructuredQuery_Filter_CompositeFilter:
		if known = depth < maxFilterDepth; kind.CompositeFilter.GetOp() == pb.StructuredQuery_CompositeFilter_OR {
			filter.Operator = query.Or
		}
		for i := 0; known && i < len(kind.CompositeFilter.GetFilters()); i++ {
			filter.Filters = append(filter.Filters, r.filter(kind.CompositeFilter.GetFilters()[i], depth+1))
		}
	}
	if !known {
		r.check(errors.New("a filter has no known operator, or is nested too deeply"))
	}
	return filter
}

func (r *queryReader) cursor(c *pb.Cursor, order []query.Order) *query.Cursor {
	if len(c.GetValues()) == 0 {
		return nil
	}
	if len(c.GetValues()) > len(order) { // those that Firestore adds do not count
		r.check(errors.New("a cursor has more values than the query has sort orders"))
	}
	cursor := &query.Cursor{Before: c.GetBefore()}
	for _, value := range c.GetValues() {
		cursor.Values = append(cursor.Values, r.value(value))
	}
	return cursor
}

func (r *queryReader) nearest(n *pb.StructuredQuery_FindNearest) *query.Nearest {
	if n == nil {
		return nil
	}
	measure, known := measures[n.GetDistanceMeasure()]
	if !known {
		r.check(errors.New("a nearest-neighbour search needs a distance measure"))
	}
	nearest := &query.Nearest{Path: r.path(n.GetVectorField()), Vector: r.value(n.GetQueryVector()), Measure: measure, Limit: int(n.GetLimit().GetValue())}
	if threshold := n.GetDistanceThreshold(); threshold != nil {
		nearest.Threshold = new(threshold.GetValue())
	}
	return nearest
}

// Aggregation converts one aggregation.
func Aggregation(a *pb.StructuredAggregationQuery_Aggregation) (query.Aggregation, error) {
	var r queryReader
	var aggregation query.Aggregation
	switch kind := a.GetOperator().(type) {
	case *pb.StructuredAggregationQuery_Aggregation_Count_:
		if aggregation.UpTo = int(kind.Count.GetUpTo().GetValue()); kind.Count.GetUpTo() != nil && aggregation.UpTo <= 0 {
			r.err = errors.New("a count's up_to must be above 0")
		}
	case *pb.StructuredAggregationQuery_Aggregation_Sum_:
		aggregation = query.Aggregation{Function: query.Sum, Path: r.path(kind.Sum.GetField())}
	case *pb.StructuredAggregationQuery_Aggregation_Avg_:
		aggregation = query.Aggregation{Function: query.Average, Path: r.path(kind.Avg.GetField())}
	default:
		r.err = errors.New("an aggregation is a count, a sum or an average")
	}
	return aggregation, r.err
}
