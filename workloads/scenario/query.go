package scenario

import (
	"math"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/workloads/generate"
)

var (
	nearestKeys = []string{"field", "to", "distance"}
	// In the order of query.Measure.
	measureNames = []string{"euclidean", "cosine", "dot_product"}
)

func (r *reader) readSearch(step *Step, node, subject *input.Node) {
	before := r.Count()
	s := &Search{Group: r.Bool(node.Get("group")), Resume: r.Bool(node.Get("cursor"))}
	step.Search, step.Collection = s, r.searched(subject, s.Group)
	s.Where = r.conditions(query.And, node.Get("where"))
	for _, item := range r.oneOrMany(node.Get("order_by")) {
		s.OrderBy = append(s.OrderBy, r.order(item))
	}
	s.Limit, s.Offset = r.wholeNumbers(node.Get("limit")), r.wholeNumbers(node.Get("offset"))
	s.Start, s.End = r.bound(node, "start_at", "start_after"), r.bound(node, "end_before", "end_at")
	if fields := node.Get("select"); fields != nil {
		s.Select = append([]document.FieldPath{}, r.paths(fields)...)
	}
	r.readAggregations(step, node)
	if nearest := node.Get("nearest"); r.Expect(nearest, input.Map, "{field: embedding, to: {vector: 768}}") {
		s.Nearest = r.nearest(nearest)
	}
	s.Pages = int(r.Int(node.Get("pages"), 1, MaxRepeat, 1))
	s.ByOffset = choice(r, node.Get("page_by"), "way to page", "cursor", "offset") == "offset"
	r.readThen(step, node)
	r.stepNeeds[step], r.references = r.references, nil
	step.Steps = r.steps(node.Get("with"))

	if r.Count() == before && step.Collection != nil {
		s.Collection = step.Collection.LastID()
		r.checkSearch(step, node)
	}
}

// searched returns the collection named. For a group, its own ID will do.
func (r *reader) searched(subject *input.Node, group bool) *Collection {
	if !r.Expect(subject, input.String, "a collection") {
		return nil
	}
	if at := slices.IndexFunc(r.scenario.Collections, func(c *Collection) bool { return c.LastID() == subject.Text }); at >= 0 && group {
		return r.scenario.Collections[at]
	}
	return r.collection(subject.Text, subject.Position)
}

func (r *reader) checkSearch(step *Step, node *input.Node) {
	s := step.Search
	switch follows := s.Resume || s.Pages > 1; {
	case len(s.Aggregations) > 0 && (follows || s.Then != ThenNothing || s.Select != nil):
		r.Problem(step.Position, "a query with sum or avg returns no documents to select from, page through or act on")
	case s.Nearest != nil && follows:
		r.Problem(step.Position, "a nearest-neighbour search has no cursor or pages")
	case s.Pages > 1 && s.Limit == nil:
		r.Problem(node.Get("pages").Position, "pages need a limit, which is their size")
	case step.Steps != nil && s.Then != ThenDelete && s.Then != ThenUpdate:
		r.Problem(node.Get("with").Position, `"with" adds to the batch that "then" commits, and there is none`)
	}
	// Firestore's rules concern a query's shape and the lengths of its lists, which trials show.
	const trials = 50
	maker, context, before := s.NewMaker(), generate.TrialContext(), r.Count()
	for i := 0; i < trials && r.Count() == before; i++ {
		if err := maker.Make(document.NameOf(step.Collection.Path), context).Check(); err != nil {
			r.Problem(step.Position, "Firestore would refuse this query: %s", strings.ReplaceAll(err.Error(), "\n", "; "))
		}
	}
}

// oneOrMany lets a list of one be written without its brackets.
func (r *reader) oneOrMany(node *input.Node) []*input.Node {
	if node == nil || node.Is(input.List) || node.Is(input.Null) {
		return r.List(node)
	}
	return []*input.Node{node}
}

func (r *reader) paths(node *input.Node) []document.FieldPath {
	var paths []document.FieldPath
	for _, item := range r.oneOrMany(node) {
		paths = append(paths, r.path(r.Text(item), item))
	}
	return paths
}

func (r *reader) path(text string, at *input.Node) document.FieldPath {
	path, err := document.ParseFieldPath(text)
	if at != nil && at.Kind != input.List && at.Kind != input.Map {
		r.Check(at.Position, err)
	}
	return path
}

func (r *reader) order(node *input.Node) query.Order {
	text, descending := r.Text(node), false
	if at := strings.LastIndex(text, " "); at >= 0 && !strings.HasSuffix(text, "`") {
		direction := &input.Node{Position: node.Position, Kind: input.String, Text: strings.ToLower(text[at+1:])}
		text, descending = strings.TrimSpace(text[:at]), choice(r, direction, "direction", "asc", "desc") == "desc"
	}
	return query.Order{Path: r.path(text, node), Descending: descending}
}

func (r *reader) conditions(operator query.Operator, list *input.Node) Condition {
	joined := Condition{Operator: operator}
	items := r.List(list)
	if len(items) > 0 && items[0].Is(input.String) {
		items = []*input.Node{list} // one filter, without the outer brackets
	}
	for _, node := range items {
		joined.Conditions = append(joined.Conditions, r.condition(node))
	}
	return joined
}

func (r *reader) condition(node *input.Node) Condition {
	for _, operator := range []query.Operator{query.And, query.Or} {
		if name := query.Operators[operator]; node.Get(name) != nil {
			r.Object(node, name)
			return r.conditions(operator, node.Get(name))
		}
	}
	if !node.Is(input.List) || len(node.Items) != 3 {
		r.Problem(node.Position, `expected a filter such as [status, "==", paid], or {or: [...]}, found %s`, node)
		return Condition{}
	}
	return Condition{
		Path:     r.path(r.Text(node.Items[0]), node.Items[0]),
		Operator: query.Equal + query.Operator(r.Choice(node.Items[1], "operator", query.Operators[query.Equal:]...)),
		Value:    r.operand(node.Items[2]),
	}
}

func (r *reader) operand(node *input.Node) generate.Shape {
	shape := r.checkValue(r.literal(node), node, 0)
	if shape.Traits().Kinds.Has(document.Missing) {
		r.Problem(node.Position, "a query's value cannot be left out")
	}
	return shape
}

func (r *reader) wholeNumbers(node *input.Node) generate.Shape {
	if node == nil {
		return nil
	}
	if !node.Is(input.Map) {
		return generate.Const{Value: document.AppendInt(nil, r.Int(node, 0, math.MaxInt32, 0))}
	}
	shape := r.shape(node)
	if !shape.Traits().Kinds.Within(document.Int) {
		r.Problem(node.Position, "expected a whole number, or a generator of them")
	}
	return shape
}

func (r *reader) bound(node *input.Node, beforeKey, afterKey string) *Bound {
	values, bound := node.Get(afterKey), &Bound{}
	if before := node.Get(beforeKey); before != nil {
		if values != nil {
			r.Problem(before.Position, "a query has %s or %s, not both", beforeKey, afterKey)
		}
		values, bound.Before = before, true
	}
	if values == nil {
		return nil
	}
	for _, item := range r.oneOrMany(values) {
		bound.Values = append(bound.Values, r.operand(item))
	}
	return bound
}

func (r *reader) readAggregations(step *Step, node *input.Node) {
	s := step.Search
	if step.Verb == Count {
		s.Aggregations = []query.Aggregation{{Function: query.Count}}
	}
	for i, key := range []string{"sum", "avg"} {
		for _, path := range r.paths(node.Get(key)) {
			s.Aggregations = append(s.Aggregations, query.Aggregation{Function: query.Sum + query.Function(i), Path: path})
		}
	}
}

func (r *reader) nearest(node *input.Node) *Nearest {
	r.Object(node, nearestKeys...)
	field := r.Require(node, "field")
	nearest := &Nearest{Path: r.path(r.Text(field), field), Measure: query.Measure(r.Choice(node.Get("distance"), "distance", measureNames...))}
	if to := r.Require(node, "to"); to != nil {
		nearest.Vector = r.operand(to)
	}
	return nearest
}

func (r *reader) readThen(step *Step, node *input.Node) {
	switch then := node.Get("then"); {
	case then == nil:
	case then.Is(input.Map):
		r.Object(then, "set")
		step.Search.Then, step.Edits = ThenUpdate, r.edits(r.Require(then, "set"))
	default:
		step.Search.Then = ThenDelete + Then(r.Choice(then, "thing to do with the results", "delete", "first"))
	}
}
