package differential

import (
	"fmt"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func fieldAt(path string) *pb.StructuredQuery_FieldReference {
	return &pb.StructuredQuery_FieldReference{FieldPath: path}
}

func (g generator) parent(q *pb.StructuredQuery) string {
	if q.GetFrom()[0].GetAllDescendants() {
		return g.root() // the emulator runs collection groups nowhere else
	}
	return g.root() + pick(g, "", "", "", "", "/p/1", "/c/a")
}

func (g generator) query() *pb.StructuredQuery {
	q := &pb.StructuredQuery{From: []*pb.StructuredQuery_CollectionSelector{{CollectionId: "c", AllDescendants: g.oneIn(2)}}}
	if !g.oneIn(6) {
		// Production allows 30 disjunctions and 100 filters in them, and the emulator more.
		// It also allows one array filter in each, where the emulator overlooks a repeat.
		for q.Where == nil || disjunctions(q.Where) > 10 || arrayFilters(q.Where) > 1 {
			q.Where = g.filter(2)
		}
	}
	ordered := g.fields(0, 2)
	if g.oneIn(4) {
		ordered = append(ordered, "__name__")
	}
	for _, field := range ordered {
		direction := pick(g, pb.StructuredQuery_ASCENDING, pb.StructuredQuery_DESCENDING)
		if ordered[0] == "__name__" {
			direction = pb.StructuredQuery_ASCENDING // descending may need an index, which the emulator cannot have
		}
		q.OrderBy = append(q.OrderBy, &pb.StructuredQuery_Order{Field: fieldAt(field), Direction: direction})
	}
	q.StartAt, q.EndAt = g.cursor(ordered), g.cursor(ordered)
	if g.oneIn(6) {
		q.Offset = g.Int32N(4)
	}
	if g.oneIn(3) {
		q.Limit = wrapperspb.Int32(g.Int32N(8))
	}
	return q
}

func disjunctions(f *pb.StructuredQuery_Filter) int {
	switch f.GetFieldFilter().GetOp() {
	case pb.StructuredQuery_FieldFilter_IN, pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS_ANY:
		return len(f.GetFieldFilter().GetValue().GetArrayValue().GetValues())
	}
	sum, product := 0, 1
	for _, inner := range f.GetCompositeFilter().GetFilters() {
		n := disjunctions(inner)
		sum, product = sum+n, product*n
	}
	if f.GetCompositeFilter().GetOp() == pb.StructuredQuery_CompositeFilter_OR {
		return sum
	}
	return product
}

// arrayFilters returns the most that any disjunction has.
func arrayFilters(f *pb.StructuredQuery_Filter) (count int) {
	switch f.GetFieldFilter().GetOp() {
	case pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS, pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS_ANY:
		return 1
	}
	for _, inner := range f.GetCompositeFilter().GetFilters() {
		if f.GetCompositeFilter().GetOp() == pb.StructuredQuery_CompositeFilter_OR {
			count = max(count, arrayFilters(inner))
		} else {
			count += arrayFilters(inner)
		}
	}
	return count
}

func (g generator) cursor(ordered []string) *pb.Cursor {
	if len(ordered) == 0 || !g.oneIn(4) {
		return nil
	}
	cursor := &pb.Cursor{Before: g.oneIn(2)}
	for _, field := range ordered[:1+g.IntN(len(ordered))] {
		cursor.Values = append(cursor.Values, g.valueFor(field))
	}
	if g.oneIn(20) { // often one too many
		cursor.Values = append(cursor.Values, g.valueFor("__name__"))
	}
	return cursor
}

func (g generator) filter(depth int) *pb.StructuredQuery_Filter {
	switch {
	case depth > 0 && g.IntN(5) < depth:
		return &pb.StructuredQuery_Filter{FilterType: &pb.StructuredQuery_Filter_CompositeFilter{CompositeFilter: &pb.StructuredQuery_CompositeFilter{
			Op:      pick(g, pb.StructuredQuery_CompositeFilter_AND, pb.StructuredQuery_CompositeFilter_OR),
			Filters: several(g, 2, 3, func() *pb.StructuredQuery_Filter { return g.filter(depth - 1) }),
		}}}
	case g.oneIn(8):
		return &pb.StructuredQuery_Filter{FilterType: &pb.StructuredQuery_Filter_UnaryFilter{UnaryFilter: &pb.StructuredQuery_UnaryFilter{
			Op: pick(g, pb.StructuredQuery_UnaryFilter_IS_NULL, pb.StructuredQuery_UnaryFilter_IS_NOT_NULL,
				pb.StructuredQuery_UnaryFilter_IS_NAN, pb.StructuredQuery_UnaryFilter_IS_NOT_NAN),
			OperandType: &pb.StructuredQuery_UnaryFilter_Field{Field: fieldAt(g.field())},
		}}}
	}
	return &pb.StructuredQuery_Filter{FilterType: &pb.StructuredQuery_Filter_FieldFilter{FieldFilter: g.fieldFilter()}}
}

func (g generator) fieldFilter() *pb.StructuredQuery_FieldFilter {
	operator := pb.StructuredQuery_FieldFilter_Operator(1 + g.Int32N(int32(pb.StructuredQuery_FieldFilter_NOT_IN)))
	field := g.field()
	if g.oneIn(8) {
		field = "__name__"
	}
	operand := func() *pb.Value { return g.valueFor(field) }
	if operator == pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS || operator == pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS_ANY {
		field, operand = pick(g, "list", "list", "list", field), g.element
	}
	filter := &pb.StructuredQuery_FieldFilter{Field: fieldAt(field), Op: operator, Value: operand()}
	switch operator {
	case pb.StructuredQuery_FieldFilter_IN, pb.StructuredQuery_FieldFilter_NOT_IN, pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS_ANY:
		filter.Value = array(several(g, 1, 3, operand)...)
	}
	return filter
}

func (g generator) search() *pb.RunQueryRequest {
	q := g.query()
	if g.oneIn(5) {
		q.Select = &pb.StructuredQuery_Projection{}
		for _, field := range pick(g, g.fields(1, 3), g.fields(1, 3), []string{"__name__"}) {
			q.Select.Fields = append(q.Select.Fields, fieldAt(field))
		}
	}
	return &pb.RunQueryRequest{Parent: g.parent(q), QueryType: &pb.RunQueryRequest_StructuredQuery{StructuredQuery: q}}
}

func (g generator) aggregate() *pb.RunAggregationQueryRequest {
	q, aggregations := g.query(), several(g, 1, 2, g.aggregation)
	for i, aggregation := range aggregations {
		aggregation.Alias = pick(g, "", fmt.Sprint("n", i))
	}
	return &pb.RunAggregationQueryRequest{Parent: g.parent(q), QueryType: &pb.RunAggregationQueryRequest_StructuredAggregationQuery{
		StructuredAggregationQuery: &pb.StructuredAggregationQuery{
			QueryType:    &pb.StructuredAggregationQuery_StructuredQuery{StructuredQuery: q},
			Aggregations: aggregations,
		},
	}}
}

func (g generator) aggregation() *pb.StructuredAggregationQuery_Aggregation {
	aggregation := &pb.StructuredAggregationQuery_Aggregation{}
	switch g.IntN(4) {
	case 0:
		aggregation.Operator = &pb.StructuredAggregationQuery_Aggregation_Sum_{Sum: &pb.StructuredAggregationQuery_Aggregation_Sum{Field: fieldAt(g.field())}}
	case 1:
		aggregation.Operator = &pb.StructuredAggregationQuery_Aggregation_Avg_{Avg: &pb.StructuredAggregationQuery_Aggregation_Avg{Field: fieldAt(g.field())}}
	default:
		upTo := pick(g, nil, nil, wrapperspb.Int64(1+g.Int64N(5)))
		aggregation.Operator = &pb.StructuredAggregationQuery_Aggregation_Count_{Count: &pb.StructuredAggregationQuery_Aggregation_Count{UpTo: upTo}}
	}
	return aggregation
}
