package target_test

import (
	"bytes"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
)

// The oracle answers a query by looking at every document and sorting.

func valueOf(path string, content M, field document.FieldPath) document.Value {
	if field.IsName() {
		return Value(Ref(path))
	}
	return Fields(content).Get(field)
}

func holds(f query.Filter, path string, content M) bool {
	inner := func(f query.Filter) bool { return holds(f, path, content) }
	if f.Operator == query.And {
		return !slices.ContainsFunc(f.Filters, func(f query.Filter) bool { return !inner(f) })
	}
	if f.Operator == query.Or {
		return slices.ContainsFunc(f.Filters, inner)
	}
	value := valueOf(path, content, f.Path)
	among := func(list, v document.Value) bool {
		return slices.ContainsFunc(list.Elements().All(), func(e document.Value) bool { return document.Compare(e, v) == 0 })
	}
	isNaN := func(v document.Value) bool { return v.IsNumber() && math.IsNaN(v.Float()) }
	findable := func(v document.Value) bool { return v.Kind() != document.Null && !isNaN(v) }
	if value == nil {
		return false
	}
	switch f.Operator {
	case query.Equal:
		return document.Compare(value, f.Value) == 0
	case query.In:
		return findable(value) && among(f.Value, value)
	case query.Contains:
		return findable(f.Value) && among(value, f.Value)
	case query.ContainsAny:
		return slices.ContainsFunc(f.Value.Elements().All(), func(v document.Value) bool { return findable(v) && among(value, v) })
	case query.NotEqual:
		return value.Kind() != document.Null && document.Compare(value, f.Value) != 0
	case query.NotIn:
		return value.Kind() != document.Null && (isNaN(value) || !among(f.Value, value)) && !among(f.Value, Value(nil))
	}
	if value.Kind() != f.Value.Kind() && (!value.IsNumber() || !f.Value.IsNumber()) || isNaN(value) || !findable(f.Value) {
		return false
	}
	order := document.Compare(value, f.Value)
	return map[query.Operator]bool{query.Less: order < 0, query.LessOrEqual: order <= 0, query.Greater: order > 0, query.GreaterOrEqual: order >= 0}[f.Operator]
}

func scanAndSort(data map[string]M, q *query.Query) []string {
	order := q.FullOrder()
	valuesOf := func(path string) (values []document.Value) {
		for _, o := range order {
			values = append(values, valueOf(path, data[path], o.Path))
		}
		return values
	}
	compare := func(a, b []document.Value) int {
		for i := range min(len(a), len(b)) {
			if c := document.Compare(a[i], b[i]); c != 0 {
				return map[bool]int{false: c, true: -c}[order[i].Descending]
			}
		}
		return 0
	}
	isPast := func(path string, cursor *query.Cursor) bool {
		c := compare(valuesOf(path), cursor.Values)
		return c > 0 || c == 0 && cursor.Before
	}
	paths := slices.DeleteFunc(slices.Collect(maps.Keys(data)), func(path string) bool {
		below, under := bytes.CutPrefix(document.NameOf(path), q.Parent)
		segments := document.Name(below).Segments()
		return !under || len(segments) < 2 || segments[len(segments)-2] != q.Collection || !q.Group && len(segments) > 2 ||
			!holds(q.Where, path, data[path]) || slices.ContainsFunc(valuesOf(path), func(v document.Value) bool { return v == nil }) ||
			q.Start != nil && !isPast(path, q.Start) || q.End != nil && isPast(path, q.End)
	})
	slices.SortFunc(paths, func(a, b string) int { return compare(valuesOf(a), valuesOf(b)) })
	if paths = paths[min(q.Offset, len(paths)):]; q.Limit != query.NoLimit {
		paths = paths[:min(q.Limit, len(paths))]
	}
	return paths
}

var (
	anyPath = rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"c/", "c/", "c/", "c/x/c/", "p/1/c/", "d/"}).Draw(t, "collection") + rapid.SampledFrom([]string{"x", "xx", "y", "z", "\x01", "k", "l"}).Draw(t, "id")
	})
	// Mostly a few small numbers, so that filters often match.
	anyScalar = rapid.OneOf(rapid.IntRange(0, 2).AsAny(), rapid.IntRange(0, 2).AsAny(), rapid.SampledFrom(A{nil, 1.0, 1.5, math.NaN(), "a", true}), Any(1).Filter(func(v any) bool { _, is := v.(A); return !is }))
	anyList   = rapid.SliceOfN(anyScalar, 1, 3)
	anyField  = rapid.SampledFrom([]string{"a", "a", "b", "m.a", "list", "__name__"})
)

func drawContent(t *rapid.T) M {
	content := M{"a": anyScalar.Draw(t, "a"), "b": anyScalar.Draw(t, "b"), "m": M{"a": anyScalar.Draw(t, "m.a")}, "list": anyList.Draw(t, "list")}
	delete(content, rapid.SampledFrom([]string{"", "", "", "a", "b", "m", "list"}).Draw(t, "missing"))
	return content
}

func drawOperand(t *rapid.T, field string) any {
	if field == "__name__" {
		return Ref(rapid.SampledFrom([]string{"c/x", "c/y", "c/k", "p/1/c/x", "p/1/c/y", "c/x/c/y", "a/a"}).Draw(t, "name"))
	}
	return anyScalar.Draw(t, "operand")
}

func drawFilter(t *rapid.T, depth int) query.Filter {
	operator := rapid.SampledFrom(query.Operators[2*(1-min(depth, 1)):]).Draw(t, "operator")
	if operator == "and" || operator == "or" {
		return query.Filter{Operator: map[string]query.Operator{"or": query.Or}[operator], Filters: []query.Filter{drawFilter(t, depth-1), drawFilter(t, depth-1)}}
	}
	field := anyField.Draw(t, "field")
	if strings.HasPrefix(operator, "array") {
		field = "list"
	}
	if f := where(field, operator, drawOperand(t, field)); !f.Operator.TakesList() {
		return f
	}
	return where(field, operator, A{drawOperand(t, field), drawOperand(t, field)})
}

func drawQuery(t *rapid.T) *query.Query {
	q := from(all())
	for range rapid.IntRange(0, 2).Draw(t, "filters") {
		q.Where.Filters = append(q.Where.Filters, drawFilter(t, 2))
	}
	for _, field := range rapid.SliceOfNDistinct(anyField, 0, 2, rapid.ID).Draw(t, "order") {
		q.OrderBy = append(q.OrderBy, query.Order{Path: strings.Split(field, "."), Descending: rapid.Bool().Draw(t, "descending")})
	}
	q.Group, q.Limit, q.Offset = rapid.Bool().Draw(t, "group"), rapid.SampledFrom([]int{-1, -1, -1, 0, 1, 3}).Draw(t, "limit"), rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "offset")
	if parent := rapid.SampledFrom([]string{"", "", "", "p/1", "c/x"}).Draw(t, "parent"); parent != "" {
		q.Parent = document.NameOf(parent)
	}
	for _, cursor := range []**query.Cursor{&q.Start, &q.End} {
		order := q.FullOrder()
		for _, o := range order[:max(rapid.IntRange(-4, len(order)).Draw(t, "cursor length"), 0)] {
			if *cursor == nil {
				*cursor = &query.Cursor{Before: rapid.Bool().Draw(t, "before")}
			}
			(*cursor).Values = append((*cursor).Values, Value(drawOperand(t, o.Path.String())))
		}
	}
	return q
}

func TestQueriesAgreeWithTheOracleWhateverIsSplitOrKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		queries := rapid.SliceOfN(rapid.Custom(drawQuery).Filter(func(q *query.Query) bool { return q.Check() == nil }), 30, 30).Draw(t, "queries")
		// One builds each index at its first use. The other has them all along, and splits every few rows.
		lazy, eager := newHarness(nil), newHarness(func(o *target.Options) { o.Profile.SplitSize, o.Profile.SplitTime = 2000, time.Second })
		for _, q := range queries {
			eager.Prepare(q)
		}
		data, earlier := map[string]M{}, map[string]M{}
		const writes = 80
		for i := range writes {
			path, content := anyPath.Draw(t, "path"), drawContent(t)
			if data[path] = content; rapid.IntRange(0, 5).Draw(t, "delete") == 5 {
				delete(data, path)
			}
			for _, h := range []*harness{lazy, eager} {
				h.send(commit(nil, h.write(path, data[path])), nil)
				h.wait(time.Second)
			}
			if i == writes/2 {
				earlier = maps.Clone(data)
			}
		}
		if splits := eager.Splits(eager.now); splits < 2 {
			t.Fatalf("%d splits", splits)
		}
		for _, q := range queries {
			past := ask(nil, q)
			past.Stale, past.ReadTime = true, writes/2*time.Second+time.Second/2
			checkQuery(t, lazy, eager, ask(nil, q), data)
			checkQuery(t, lazy, eager, past, earlier)
		}
	})
}

func checkQuery(t *rapid.T, lazy, eager *harness, request target.Request, data map[string]M) {
	q := request.Query
	got, other, want := lazy.do(request), eager.do(request), scanAndSort(data, q)
	if got.Code != trace.OK || !slices.Equal(got.names, want) {
		t.Fatalf("%s gives %q (%v), want %q", q.AppendShape(nil), got.names, got.Status, want)
	}
	if !slices.Equal(other.names, want) || other.entries != got.entries || other.tombstones != got.tombstones {
		t.Fatalf("%s gives %+v with its indexes built late, and %+v with them kept", q.AppendShape(nil), got, other)
	}
	for i, path := range want {
		if !bytes.Equal(got.documents[i].Fields, Fields(data[path])) {
			t.Fatalf("the wrong version of %s", path)
		}
	}

	counting, rest := *q, *q
	counting.Aggregations, request.Query = []query.Aggregation{{Function: query.Count}}, &counting
	if count := lazy.do(request).values; !reflect.DeepEqual(count, []document.Value{Value(len(want))}) {
		t.Fatalf("%s counts %d, want %d", q.AppendShape(nil), count[0].Int(), len(want))
	}
	if rest.Limit, request.Query = query.NoLimit, &rest; len(want) > 0 {
		remaining := scanAndSort(data, &rest)[len(want):]
		rest.Offset, rest.After = 0, []byte(got.position)
		if next := lazy.do(request).names; !slices.Equal(next, remaining) {
			t.Fatalf("%s goes on with %q, want %q", q.AppendShape(nil), next, remaining)
		}
	}
}
