package target_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/index/indextest"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
)

// composites takes indexes on c such as "a -b []tags": ascending, descending and contains.
func composites(indexes ...string) string {
	var entries []string
	for _, index := range indexes {
		var fields []string
		for field := range strings.FieldsSeq(index) {
			mode := map[byte]string{'-': "DESCENDING", '[': "ARRAY_CONTAINS"}[field[0]]
			if mode == "" {
				mode = "ASCENDING"
			}
			fields = append(fields, fmt.Sprintf("{fieldPath: %s, mode: %s}", strings.TrimLeft(field, "-[]"), mode))
		}
		entries = append(entries, "{collectionGroup: c, fields: ["+strings.Join(fields, ", ")+"]}")
	}
	return "indexes: [" + strings.Join(entries, ", ") + "]"
}

func with(q *query.Query, change func(*query.Query)) *query.Query {
	change(q)
	return q
}

func TestWhichQueriesNeedAnIndex(t *testing.T) {
	a, b, d := where("a", "==", 1), where("b", "==", 1), where("d", "in", A{1, 2})
	tagged := where("tags", "array-contains", 1)
	group := func(q *query.Query) { q.Group = true }
	const exemptA = "\nfieldOverrides: [{collectionGroup: c, fieldPath: a, indexes: []}]"
	for name, test := range map[string]struct {
		indexes string
		query   *query.Query
		missing string
	}{
		"nothing":                          {"", from(all()), ""},
		"a range and its order":            {"", from(where("a", ">", 1), "-a"), ""},
		"a subfield":                       {"", from(where("m.a", "!=", 1)), ""},
		"equalities merge":                 {"", from(all(a, b, d, tagged)), ""},
		"equalities by falling name":       {"", from(all(a, b), "-__name__"), ""},
		"in, ordered by that field":        {"", from(d, "-d"), ""},
		"an equality and a range of names": {"", from(all(a, where("__name__", ">", Ref("c/x")))), ""},
		"an or of equalities":              {"", from(query.Filter{Operator: query.Or, Filters: []query.Filter{a, b}}), ""},
		"a bare group":                     {"", with(from(all()), group), ""},
		"falling names":                    {"", from(all(), "-__name__"), "c (__name__ desc)"},
		"an equality and an order":         {"", from(all(b, a), "-s"), "c (a asc, b asc, s desc)"},
		"an equality and a range":          {"", from(all(a, where("s", "<", 1))), "c (a asc, s asc)"},
		"an array and an order":            {"", from(all(a, tagged), "s"), "c (tags contains, a asc, s asc)"},
		"two ranges":                       {"", from(all(where("z", "<", 1), where("y", "<", 1)), "-s"), "c (s desc, y desc, z desc)"},
		"the name against the order":       {"", from(all(), "-a", "__name__"), "c (a desc, __name__ asc)"},
		"a filtered group":                 {"", with(from(a), group), "COLLECTION_GROUP_ASC index for collection c and field a"},
		"a sum under a filter":             {"", with(from(a), func(q *query.Query) { q.Aggregations = []query.Aggregation{{Function: query.Sum, Path: []string{"n"}}} }), "c (a asc, n asc)"},
		"two sums": {"", with(from(all()), func(q *query.Query) {
			q.Aggregations = []query.Aggregation{{Function: query.Sum, Path: []string{"z"}}, {Function: query.Sum, Path: []string{"n"}}}
		}), "c (n asc, z asc)"},
		"neighbours": {"", with(from(a), func(q *query.Query) {
			q.Nearest = &query.Nearest{Path: []string{"v"}, Vector: Value(Vector{1}), Limit: 1}
		}), "c (a asc, v vector 1)"},
		"equalities in any order":          {composites("-b a -s"), from(all(a, b), "-s"), ""},
		"composites merge":                 {composites("a s", "b d s", "[]tags s"), from(all(a, b, d, tagged), "s"), ""},
		"merging needs every equality":     {composites("a s", "b -s"), from(all(a, b), "s"), "c (a asc, b asc, s asc)"},
		"the wrong direction":              {composites("a s"), from(a, "-s"), "c (a asc, s desc)"},
		"an index with a field too many":   {composites("a b s"), from(a, "s"), "c (a asc, s asc)"},
		"a collection index for a group":   {composites("a s"), with(from(a, "s"), group), "c (a asc, s asc) group"},
		"each side of an or":               {composites("a s"), from(query.Filter{Operator: query.Or, Filters: []query.Filter{a, b}}, "s"), "c (b asc, s asc)"},
		"an exempt field":                  {composites() + exemptA, from(all(a, b)), "COLLECTION_ASC index for collection c and field a"},
		"an exempt field with a composite": {composites("a b") + exemptA, from(all(a, b)), ""},
	} {
		h := newHarness(func(o *target.Options) {
			o.AssumeIndexes, o.Layout = false, keyspace.NewLayout(indextest.Must(cmp.Or(test.indexes, "{}")))
		})
		got := h.do(ask(nil, test.query)).Status
		if want := map[bool]trace.Code{false: trace.FailedPrecondition}[test.missing == ""]; got.Code != want || !strings.HasSuffix(strings.TrimSuffix(got.Message, "."), test.missing) {
			t.Errorf("%s: %v, want %s", name, got, test.missing)
		}
	}
}

func TestQueriesThatProductionRefuses(t *testing.T) {
	values := func(n int) (list A) {
		for i := range n {
			list = append(list, i)
		}
		return list
	}
	in := func(field string, n int) query.Filter { return where(field, "in", values(n)) }
	or := func(filters ...query.Filter) query.Filter { return query.Filter{Operator: query.Or, Filters: filters} }
	sum := func(q *query.Query) { q.Aggregations = []query.Aggregation{{Function: query.Sum, Path: []string{"n"}}} }
	var ranges []query.Filter
	for i := range 11 {
		ranges = append(ranges, where(fmt.Sprint("f", i), ">", 0))
	}
	for name, test := range map[string]struct {
		query *query.Query
		valid bool
	}{
		"30 disjunctions":               {from(all(in("a", 5), in("b", 6))), true},
		"50 disjunctions":               {from(all(in("a", 5), in("b", 10))), false},
		"20 disjunctions by or":         {from(or(in("a", 10), in("b", 10))), true},
		"an empty in":                   {from(where("a", "in", A{})), false},
		"not-in 10":                     {from(where("a", "not-in", values(10))), true},
		"not-in 11":                     {from(where("a", "not-in", values(11))), false},
		"not-in with in":                {from(all(where("a", "not-in", A{1}), in("b", 2))), false},
		"two !=":                        {from(all(where("a", "!=", 1), where("b", "!=", 1))), false},
		"two arrays":                    {from(all(where("a", "array-contains", 1), where("b", "array-contains-any", A{1}))), false},
		"two arrays by or":              {from(or(where("a", "array-contains", 1), where("b", "array-contains", 1))), true},
		"10 range fields":               {from(all(ranges[:10]...)), true},
		"11 range fields":               {from(all(ranges...)), false},
		"120 filters once expanded":     {from(all(in("a", 30), where("b", "==", 1), where("c", "==", 1), where("d", "==", 1))), false},
		"a range and an equal name":     {from(all(ranges[0], where("__name__", "==", Ref("c/x")))), false},
		"a name that is no reference":   {from(where("__name__", "==", "x")), false},
		"an order after the name":       {from(all(), "__name__", "a"), false},
		"one order twice":               {from(all(), "a", "-a"), false},
		"a cursor with too many values": {with(from(all()), func(q *query.Query) { q.End = &query.Cursor{Values: []document.Value{Value(1), Value(2)}} }), false},
		"a range and a name in a list":  {from(all(ranges[0], where("__name__", "in", A{Ref("c/x")}))), false},
		"a sum in order of name":        {with(from(all(), "__name__"), sum), false},
		"a sum in its own order":        {with(from(all(), "n", "__name__"), sum), true},
		"a sum over a range of names":   {with(from(where("__name__", ">", Ref("c/x"))), sum), false},
		"six aggregations":              {with(from(all()), func(q *query.Query) { q.Aggregations = make([]query.Aggregation, 6) }), false},
	} {
		if got := newHarness(nil).do(ask(nil, test.query)).Status; got.Code != map[bool]trace.Code{false: trace.InvalidArgument}[test.valid] {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func filled(count int, content func(i int) M) *harness {
	h := newHarness(nil)
	for i := range count {
		h.do(commit(nil, h.write(fmt.Sprintf("c/%05d", i), content(i))))
	}
	return h
}

func TestAQueryCostsWhatItScans(t *testing.T) {
	h := filled(5000, func(i int) M { return M{"n": i, "rare": i%1000 == 0, "same": true} })
	for i := range 3000 {
		h.do(commit(nil, h.write(fmt.Sprintf("c/%05d", i), nil)))
	}
	limit := func(q *query.Query) { q.Limit = 10 }
	front := with(from(all(), "n"), limit)
	for name, test := range map[string]struct {
		query                        *query.Query
		results, entries, tombstones int
	}{
		"from the front":         {front, 10, 10, 3000},
		"from the back":          {with(from(all(), "-n"), limit), 10, 10, 0},
		"past the deleted":       {with(from(where("n", ">=", 2990)), limit), 10, 10, 10},
		"a range of the deleted": {from(all(where("n", ">=", 100), where("n", "<", 600))), 0, 0, 500},
		"an offset":              {with(from(all(), "-n"), func(q *query.Query) { q.Offset, q.Limit = 1500, 10 }), 10, 1510, 0},
		"a count":                {with(from(all()), func(q *query.Query) { q.Aggregations = []query.Aggregation{{}} }), 0, 2000, 3000},
		"all but the common":     {from(where("rare", "!=", false)), 2, 2, 3},
		"a merge":                {from(all(where("rare", "==", true), where("same", "==", true))), 2, 4, 3003},
	} {
		if got := h.do(ask(nil, test.query)); len(got.names) != test.results || got.entries != test.entries || got.tombstones != test.tombstones {
			t.Errorf("%s: %d results, %d entries and %d tombstones, want %+v", name, len(got.names), got.entries, got.tombstones, test)
		}
	}
	if h.wait(61 * time.Minute); h.do(ask(nil, front)).tombstones > 0 {
		t.Error("tombstones outlive their hour")
	}
}

func TestNullAndNaNAsOperands(t *testing.T) {
	nan := math.NaN()
	values := A{nil, nan, 1, A{nil, nan, 1}}
	h := filled(len(values), func(i int) M { return M{"v": values[i]} })
	void := where("v", "==", nil)
	void.Void = true
	for name, test := range map[string]struct {
		filter query.Filter
		want   string
	}{
		"is null":             {where("v", "==", nil), "0"},
		"is NaN":              {where("v", "==", nan), "1"},
		"is not null":         {where("v", "!=", nil), "1 2 3"},
		"is not NaN":          {where("v", "!=", nan), "2 3"},
		"equals null":         {void, ""},
		"at least null":       {where("v", ">=", nil), ""},
		"at most NaN":         {where("v", "<=", nan), ""},
		"in":                  {where("v", "in", A{nil, nan, 1}), "2"},
		"not in null":         {where("v", "not-in", A{nil}), ""},
		"not in 2 or null":    {where("v", "not-in", A{2, nil}), ""},
		"not in NaN":          {where("v", "not-in", A{nan}), "1 2 3"},
		"contains null":       {where("v", "array-contains", nil), ""},
		"contains either":     {where("v", "array-contains-any", A{nil, nan}), ""},
		"no order is implied": {query.Filter{Operator: query.Or, Filters: []query.Filter{where("absent", ">", nil), where("v", "==", 1)}}, "2"},
	} {
		if got := strings.ReplaceAll(strings.Join(h.do(ask(nil, from(test.filter))).names, " "), "c/0000", ""); got != test.want {
			t.Errorf("%s gives %q, want %q", name, got, test.want)
		}
	}
}

func TestADescendantsNameSortsJustAfterItsAncestor(t *testing.T) {
	h := filled(3, func(int) M { return M{"a": 1} })
	for _, test := range []struct{ operator, order, want string }{
		{">", "a", "c/00002"},
		{">", "-a", "c/00002"},
		{"<", "a", "c/00000 c/00001"},
		{"<", "-a", "c/00001 c/00000"},
	} {
		if got := h.do(ask(nil, from(where("__name__", test.operator, Ref("c/00001/d/x")), test.order))).names; strings.Join(got, " ") != test.want {
			t.Errorf("%+v gives %q", test, got)
		}
	}
}

func TestSumsAndAverages(t *testing.T) {
	for _, test := range []struct {
		values           A
		count, sum, mean any
	}{
		{A{}, 0, 0, nil},
		{A{1, 2, "x", nil}, 4, 3, 1.5},
		{A{1, 2.0}, 2, 3.0, 1.5},
		{A{math.MaxInt64, math.MaxInt64}, 2, float64(1 << 64), float64(1 << 63)},
		{A{math.MinInt64, -5, 10, 10}, 4, math.MinInt64 + 15, float64(-1 << 61)},
		{A{1, math.Inf(1)}, 2, math.Inf(1), math.Inf(1)},
	} {
		h := filled(len(test.values), func(i int) M { return M{"n": test.values[i]} })
		h.do(commit(nil, h.write("c/other", M{"m": 1})))
		q := from(all())
		q.Aggregations = []query.Aggregation{{}, {Function: query.Sum, Path: []string{"n"}}, {Function: query.Average, Path: []string{"n"}}}
		if got := h.do(ask(nil, q)).values; !slices.EqualFunc(got, A{test.count, test.sum, test.mean}, func(got document.Value, want any) bool { return bytes.Equal(got, Value(want)) }) {
			t.Errorf("%v gives %v", test.values, got)
		}
	}
}

func TestNearestNeighbours(t *testing.T) {
	vectors := A{Vector{1, 0}, Vector{10, 1}, Vector{0, 1}, Vector{-1, 0}, Vector{1, 0, 0}, "none"}
	h := filled(len(vectors), func(i int) M { return M{"v": vectors[i]} })
	for want, nearest := range map[string]query.Nearest{
		"0 2 3": {Measure: query.Euclidean, Limit: 3},
		"0 1":   {Measure: query.Cosine, Limit: 9, Threshold: new(0.5)},
		"1 0 2": {Measure: query.DotProduct, Limit: 9, Threshold: new(0.0)},
	} {
		nearest.Path, nearest.Vector = []string{"v"}, Value(Vector{1, 0})
		got := h.do(ask(nil, with(from(all()), func(q *query.Query) { q.Nearest = &nearest })))
		if ids := strings.ReplaceAll(strings.Join(got.names, " "), "c/0000", ""); ids != want || got.entries != 4 {
			t.Errorf("%+v gives %s from %d entries, want %s", nearest, ids, got.entries, want)
		}
	}
}

func TestProjection(t *testing.T) {
	h := filled(1, func(int) M { return M{"a": 1, "b": 2, "m": M{"x": 1, "y": 2}, "n": M{"x": 1}} })
	q := from(all())
	q.Select = []document.FieldPath{{"n", "x"}, {"m", "y"}, {"a"}, {"n"}, {"none"}}
	if got := h.do(ask(nil, q)).documents[0].Fields; !bytes.Equal(got, Fields(M{"a": 1, "m": M{"y": 2}, "n": M{"x": 1}})) {
		t.Errorf("got %q", got)
	}
}

func TestAFieldInAPooledSpaceCanBeQueried(t *testing.T) {
	h := filled(200, func(i int) M { return M{"m": M{fmt.Sprint("k", i): M{"n": i}}} })
	if got := h.do(ask(nil, from(where("m.k150.n", ">", 0)))).names; !slices.Equal(got, []string{"c/00150"}) {
		t.Errorf("got %q", got)
	}
}
