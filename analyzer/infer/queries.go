package infer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// usualResults stands for the size of a result that nothing bounds, if the recording's were smaller.
const usualResults = 20

// queryStep returns the step that a query is one round of.
func (t *recording) queryStep(r *request) *step {
	c, q := t.searched(r), *r.query
	s := &step{verb: scenario.Query, collection: c, queries: []*request{r}}
	if len(q.Aggregations) > 0 && slices.ContainsFunc(q.Aggregations, func(a query.Aggregation) bool { return a.Function == query.Count }) {
		s.verb = scenario.Count
	}
	q.Collection, q.Where, q.OrderBy = c.id, c.publicFilter(q.Where), slices.Clone(q.OrderBy)
	for i := range q.OrderBy {
		q.OrderBy[i].Path = c.public(q.OrderBy[i].Path)
	}
	s.detail = fmt.Sprint(string(q.AppendShape(nil)), q.Limit == query.NoLimit, r.stale > 0)
	if len(r.then) > 0 {
		s.detail += " then " + t.writeStep(r.then[0].writes[0]).key()
	}
	return s
}

func (c *collection) publicFilter(f query.Filter) query.Filter {
	if f.Operator > query.Or {
		f.Path = c.public(f.Path)
	}
	f.Filters = slices.Clone(f.Filters)
	for i := range f.Filters {
		f.Filters[i] = c.publicFilter(f.Filters[i])
	}
	return f
}

// search writes a query. A listener's has fewer options.
func (s *step) search(listening bool) *outline.Node {
	c, first := s.collection, s.queries[0]
	q := first.query
	c.need()
	n := outline.Map(string(s.verb), c.path)
	if q.Group {
		n.Set("group", true)
	}
	filters := make([]*query.Filter, len(s.queries))
	for i, r := range s.queries {
		filters[i] = &r.query.Where
	}
	if where := s.conditions(filters); len(where.Items) > 0 {
		n.Set("where", where)
	}
	s.addOrder(n)
	s.addLimit(n)
	if listening {
		return n
	}
	for _, a := range q.Aggregations {
		if a.Function != query.Count {
			key := map[query.Function]string{query.Sum: "sum", query.Average: "avg"}[a.Function]
			n.Set(key, cmp.Or(n.Get(key), outline.List()).Add(c.public(a.Path).String()))
		}
	}
	if near := q.Nearest; near != nil {
		to := outline.Map("vector", max(near.Vector.Dimensions(), 1))
		n.Set("nearest", outline.Map("field", c.public(near.Path).String(), "to", to, "distance", []string{"euclidean", "cosine", "dot_product"}[near.Measure]))
	}
	s.addThen(n)
	return n
}

func (s *step) addOrder(n *outline.Node) {
	q, order := s.queries[0].query, outline.List()
	for i, o := range q.OrderBy {
		if implied := o.Path.IsName() && i == len(q.OrderBy)-1 && o.Descending == (i > 0 && q.OrderBy[i-1].Descending); implied {
			continue
		}
		text := s.collection.public(o.Path).String()
		if o.Descending {
			text += " desc"
		}
		order.Add(text)
	}
	if len(order.Items) > 0 {
		n.Set("order_by", order)
	}
}

func (s *step) addLimit(n *outline.Node) {
	var limits []int
	offset, returned := 0, 0
	for _, r := range s.queries {
		limit := r.query.Limit
		if r.query.Nearest != nil {
			limit = r.query.Nearest.Limit
		}
		limits, offset, returned = append(limits, limit), max(offset, r.query.Offset), max(returned, len(r.docs))
		if len(r.query.Aggregations) > 0 {
			returned = max(returned, r.entries)
		}
	}
	if limit := quantile(limits, 0.5); limit != query.NoLimit {
		n.Set("limit", max(limit, 1))
	} else if s.collection.ids.fixed == 0 {
		doubt := fmt.Sprintf("the query has no limit and found at most %d; this stands for what it finds in production", returned)
		n.Set("limit", outline.Of(max(roundUp(returned), usualResults)).Note(guess(doubt)))
	}
	if offset > 0 {
		n.Set("offset", outline.Map("int", outline.List(0, offset)))
	}
}

// addThen writes what is done with the results. A cursor matters only there: any other page costs what the first does.
func (s *step) addThen(n *outline.Node) {
	first := s.queries[0]
	if len(first.then) == 0 {
		return
	}
	var results, others []*step
	for _, r := range s.queries {
		var more []*step
		for _, commit := range r.then {
			for _, w := range commit.writes {
				if next := s.collection.writeStep(w); slices.Contains(r.docs, w.doc) {
					results = merge(results, next)
				} else {
					more = merge(more, next)
				}
			}
		}
		if r == first {
			others = more
		}
	}
	if slices.ContainsFunc(s.queries, func(r *request) bool { return r.query.Start != nil }) {
		n.Set("cursor", true)
	}
	then := outline.Of("delete")
	if results[0].writes[0].Kind != target.Delete {
		then = outline.Map("set", results[0].edits())
	}
	n.Set("then", then.Note(guess("workers grow in number with the traffic, and share one queue")))
	if len(others) > 0 {
		with := outline.List()
		for _, other := range others {
			with.Add(other.outline(float64(other.rounds), false))
		}
		n.Set("with", with)
	}
}

// conditions writes filters that all have one shape, as a list of what must hold.
func (s *step) conditions(alike []*query.Filter) *outline.Node {
	first := alike[0]
	if first.Operator != query.And {
		return outline.List(s.condition(alike))
	}
	list := outline.List()
	for i := range first.Filters {
		list.Items = append(list.Items, s.conditions(nth(alike, i)).Items...)
	}
	return list
}

// nth returns the same part of each filter. Filters of one shape may still be nested differently, and those are left out.
func nth(alike []*query.Filter, i int) (parts []*query.Filter) {
	for _, f := range alike {
		if len(f.Filters) == len(alike[0].Filters) && f.Filters[i].Operator == alike[0].Filters[i].Operator {
			parts = append(parts, &f.Filters[i])
		}
	}
	return parts
}

func (s *step) condition(alike []*query.Filter) *outline.Node {
	first := alike[0]
	if first.Operator <= query.Or {
		parts := outline.List()
		for i := range first.Filters {
			parts.Add(s.condition(nth(alike, i)))
		}
		return outline.Map(query.Operators[first.Operator], parts)
	}
	operand := outline.List()
	if !first.Operator.TakesList() {
		operands := make([]document.Value, len(alike))
		for i, f := range alike {
			operands[i] = f.Value
		}
		operand = s.compare(first, operands)
	}
	for i := 0; first.Operator.TakesList() && i < len(first.Value.Elements().All()); i++ {
		operand.Add(s.compare(first, first.Value.Elements().All()[i:i+1]))
	}
	return outline.List(s.collection.public(first.Path).String(), query.Operators[first.Operator], operand)
}

// compare writes one operand of a filter, without the comments that its field has.
func (s *step) compare(f *query.Filter, recorded []document.Value) *outline.Node {
	c := s.collection
	if f.Path.IsName() {
		if c.ids.daily {
			return outline.Map("now", "-7d", "as", "date")
		}
		return outline.Map("ref_to", c.path)
	}
	v, rest := c.at(f.Path)
	if v.element != nil && (len(rest) == 1 || f.Operator == query.Contains || f.Operator == query.ContainsAny) {
		v = v.element
	} else if len(rest) > 0 || v.generator.Kind == input.Null {
		v = c.valuesOf(f.Path, []sample{newSample(recorded[0], sample{request: s.queries[0]})})
	}
	if constant := v.constant(recorded); constant != nil {
		return constant
	}
	switch sharding := f.Operator.TakesList() && recorded[0].Kind() == document.Int; {
	case sharding && recorded[0].Int() >= 0 && recorded[0].Int() <= 100:
		return outline.Of(recorded[0].Int())
	case v.clock != nil && f.Operator >= query.Less:
		return v.clock.at(s.lookBack(f, v.clock))
	}
	return asOperand(v.generator)
}

// lookBack is where a range of times begins or ends.
func (s *step) lookBack(f *query.Filter, field *timeField) time.Duration {
	operand := newSample(f.Value, sample{request: s.queries[0]})
	if micros, _, ok := timeOf(operand); ok && field.real && wholeMinutes([]time.Duration{offsetOf(operand, micros)}) {
		return offsetOf(operand, micros).Round(time.Minute)
	}
	if f.Operator == query.Greater || f.Operator == query.GreaterOrEqual {
		return -time.Hour
	}
	return 0
}

// asOperand returns a generator for a place in which a bare word would be taken for text.
func asOperand(generator *outline.Node) *outline.Node {
	bare := *generator
	bare.Comments, bare.Items = nil, nil
	for _, item := range generator.Items {
		inner := *item
		if len(item.Items) > 0 {
			inner = *asOperand(item)
		}
		inner.Key, inner.Comments = item.Key, nil
		bare.Items = append(bare.Items, &inner)
	}
	if len(bare.Items) == 0 && bare.Kind == input.String && bare.Text != "now" {
		return outline.Map("one_of", outline.List(&bare))
	}
	return &bare
}
