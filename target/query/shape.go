package query

import (
	"slices"
	"strconv"

	"github.com/firedrill/firedrill/target/document"
)

// AppendShape appends q as text without its values, as in
// "orders where status == ? order by createdAt desc".
func (q *Query) AppendShape(dst []byte) []byte {
	for i, aggregation := range q.Aggregations {
		dst = append(dst, []string{"count", "sum ", "avg "}[aggregation.Function]...)
		if dst = aggregation.Path.Append(dst); i < len(q.Aggregations)-1 {
			dst = append(dst, ", "...)
		} else {
			dst = append(dst, " of "...)
		}
	}
	// Some SDKs spell out the final order by name that others leave implied.
	order := q.OrderBy
	if last := len(order) - 1; last >= 0 && order[last].Path.IsName() && order[last].Descending == (last > 0 && order[last-1].Descending) {
		order = order[:last]
	}
	return q.appendShape(dst, &q.Where, order)
}

func (q *Query) appendShape(dst []byte, where *Filter, order []Order) []byte {
	if q.Group {
		dst = append(dst, "group "...)
	}
	dst = document.FieldPath{q.Collection}.Append(dst)
	if where.Operator != And || len(where.Filters) > 0 {
		dst = where.appendShape(append(dst, " where "...), false)
	}
	for i, o := range order {
		if i == 0 {
			dst = append(dst, " order by "...)
		} else {
			dst = append(dst, ", "...)
		}
		if dst = o.Path.Append(dst); o.Descending {
			dst = append(dst, " desc"...)
		}
	}
	if q.Nearest != nil {
		dst = append(q.Nearest.Path.Append(append(dst, " nearest by "...)), " in "...)
		dst = append(strconv.AppendInt(dst, int64(q.Nearest.Vector.Dimensions()), 10), " dimensions"...)
	}
	return dst
}

func (f *Filter) appendShape(dst []byte, nested bool) []byte {
	if f.Operator > Or {
		return append(append(append(f.Path.Append(dst), ' '), Operators[f.Operator]...), " ?"...)
	}
	bracketed := nested && len(f.Filters) > 1
	if bracketed {
		dst = append(dst, '(')
	}
	for i := range f.Filters {
		if i > 0 {
			dst = append(append(append(dst, ' '), Operators[f.Operator]...), ' ')
		}
		dst = f.Filters[i].appendShape(dst, nested || len(f.Filters) > 1)
	}
	if bracketed {
		dst = append(dst, ')')
	}
	return dst
}

// RangeFields counts the fields that Firestore's prices treat as ranges: those
// with an inequality, the name if it is filtered at all, and, if there is any
// such field, those that the query orders by.
func (q *Query) RangeFields() int {
	fields := q.inequalityFields()
	q.Where.each(func(f *Filter) {
		if f.Path.IsName() {
			fields = append(fields, f.Path)
		}
	})
	for i := 0; len(fields) > 0 && i < len(q.OrderBy); i++ {
		if path := q.OrderBy[i].Path; !path.IsName() {
			fields = append(fields, path)
		}
	}
	slices.SortFunc(fields, slices.Compare)
	return len(slices.CompactFunc(fields, slices.Equal))
}
