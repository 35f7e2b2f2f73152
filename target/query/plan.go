package query

import (
	"cmp"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
)

// MissingIndex is the error for a query that no index, or merge of indexes, serves.
type MissingIndex struct {
	// Indexes would serve it. One that is not Composite belongs in a field override.
	Indexes []index.Definition
}

func (m *MissingIndex) Error() string { return "the query requires the index " + m.Indexes[0].String() }

// Planner chooses indexes for queries.
type Planner struct {
	layout *keyspace.Layout
	assume bool
	known  map[string][]access // by the shape of a branch
	key    []byte
}

// NewPlanner returns a planner. If assume is set it adds any index that it
// lacks, and never fails with MissingIndex.
func NewPlanner(layout *keyspace.Layout, assume bool) *Planner {
	return &Planner{layout: layout, assume: assume, known: map[string][]access{}}
}

// Plan is how to run one query.
type Plan struct {
	query    *Query
	order    []Order
	branches []branch
}

// access is an index, and the equalities with which its keys begin.
type access struct {
	space      *keyspace.Space
	pooledPath []byte
	equalities []int // for each leading field, an index into the branch's
}

// Plan checks q and finds its indexes. q must not change while the plan is in use.
func (p *Planner) Plan(q *Query) (*Plan, error) {
	plan := &Plan{query: q, order: q.FullOrder()}
	branches, err := q.check(plan.order)
	if err != nil {
		return nil, err
	}
	var missing []index.Definition
	plan.branches = make([]branch, len(branches))
	for i, filters := range branches {
		b := &plan.branches[i]
		*b = q.newBranch(filters, plan.order)
		var needed *index.Definition
		if b.accesses, needed = p.accesses(q, b); needed != nil && !slices.ContainsFunc(missing, func(d index.Definition) bool { return d.String() == needed.String() }) {
			missing = append(missing, *needed)
		}
	}
	if missing != nil {
		return nil, &MissingIndex{missing}
	}
	return plan, nil
}

// Spaces returns the indexes that the plan reads.
func (p *Plan) Spaces() []*keyspace.Space {
	var spaces []*keyspace.Space
	for i := range p.branches {
		for _, a := range p.branches[i].accesses {
			if !slices.Contains(spaces, a.space) {
				spaces = append(spaces, a.space)
			}
		}
	}
	return spaces
}

func (p *Planner) accesses(q *Query, b *branch) (_ []access, needed *index.Definition) {
	p.key = q.appendShape(p.key[:0], &Filter{Filters: b.equalities}, b.free)
	if accesses, ok := p.known[string(p.key)]; ok {
		return accesses, nil
	}
	for {
		accesses, uncovered := cover(p.candidates(q, b), len(b.equalities))
		if len(accesses) > 0 && uncovered < 0 {
			p.known[string(p.key)] = accesses
			return accesses, nil
		}
		missing := q.neededIndex(b, uncovered)
		if !p.assume {
			return nil, &missing
		}
		p.layout.Assume(missing)
	}
}

func (q *Query) scope() index.Scope {
	if q.Group {
		return index.CollectionGroup
	}
	return index.Collection
}

// candidates returns the indexes that hold the branch's order, each behind some of its equalities.
func (p *Planner) candidates(q *Query, b *branch) []access {
	var candidates []access
	consider := func(space *keyspace.Space, definition index.Definition, pooledPath []byte) {
		if equalities, ok := q.fits(b, definition); ok {
			candidates = append(candidates, access{space, pooledPath, equalities})
		}
	}
	for _, space := range p.layout.Composites(q.Collection) {
		consider(space, *space.Index, nil)
	}
	paths := []document.FieldPath{b.free[0].Path}
	for _, f := range b.equalities {
		paths = append(paths, f.Path)
	}
	for _, path := range slices.DeleteFunc(paths, document.FieldPath.IsName) {
		for _, mode := range []index.Mode{index.Ascending, index.Descending, index.Contains} {
			single := index.Single{Scope: q.scope(), Mode: mode}
			if space, pooledPath := p.layout.Single(q.Collection, path, single); space != nil {
				consider(space, single.On(q.Collection, path), pooledPath)
			}
		}
	}
	if _, ok := q.fits(b, index.Definition{Scope: q.scope()}); ok {
		candidates = append(candidates, access{space: p.layout.Names(q.Collection, q.scope())})
	}
	return candidates
}

// fits reports whether an index is some of the branch's equalities, in any order
// and direction, followed by exactly its free fields.
func (q *Query) fits(b *branch, definition index.Definition) (equalities []int, ok bool) {
	suffix := q.suffixFields(b)
	leading := len(definition.Fields) - len(suffix)
	switch {
	case definition.Scope != q.scope() || leading < 0 || leading == 0 && len(b.equalities) > 0:
		return nil, false
	case q.Nearest != nil && leading != len(b.equalities): // vector indexes do not merge
		return nil, false
	case q.Nearest == nil && definition.NameDescending != b.free[len(b.free)-1].Descending:
		return nil, false
	}
	for _, field := range definition.Fields[:leading] {
		at := b.equality(field.Path, map[bool]Operator{false: Equal, true: Contains}[field.Mode == index.Contains])
		if at < 0 || field.Mode == index.Vector {
			return nil, false
		}
		equalities = append(equalities, at)
	}
	return equalities, slices.EqualFunc(definition.Fields[leading:], suffix, func(a, b index.Field) bool {
		return a.Mode == b.Mode && a.Dimension == b.Dimension && slices.Equal(a.Path, b.Path)
	})
}

func (q *Query) suffixFields(b *branch) []index.Field {
	var fields []index.Field
	for _, o := range b.free[:len(b.free)-1] {
		fields = append(fields, index.Field{Path: o.Path, Mode: modeOf(o.Descending)})
	}
	if q.Nearest != nil {
		fields = append(fields, index.Field{Path: q.Nearest.Path, Mode: index.Vector, Dimension: q.Nearest.Vector.Dimensions()})
	}
	return fields
}

func modeOf(descending bool) index.Mode {
	if descending {
		return index.Descending
	}
	return index.Ascending
}

// cover chooses few candidates that between them have every equality. It also
// returns the first equality that none has, or -1.
func cover(candidates []access, equalities int) (chosen []access, uncovered int) {
	covered := make([]bool, equalities)
	gain := func(a access) (n int) {
		for _, at := range a.equalities {
			if !covered[at] {
				n++
			}
		}
		return n
	}
	for len(candidates) > 0 {
		best := slices.MaxFunc(candidates, func(a, b access) int { return cmp.Compare(gain(a), gain(b)) })
		if gain(best) == 0 && len(chosen) > 0 {
			break
		}
		for _, at := range best.equalities {
			covered[at] = true
		}
		chosen = append(chosen, best)
	}
	return chosen, slices.Index(covered, false)
}

// neededIndex returns the index to add for a branch. Equalities alone need no
// composite, so there it is the own index of the field that lacks one.
func (q *Query) neededIndex(b *branch, uncovered int) index.Definition {
	descending := b.free[len(b.free)-1].Descending
	suffix, equalities := q.suffixFields(b), slices.Clone(b.equalities)
	if len(suffix) == 0 && uncovered >= 0 {
		equalities = equalities[uncovered : uncovered+1]
	}
	slices.SortFunc(equalities, func(a, b Filter) int {
		return cmp.Or(cmp.Compare(b.Operator, a.Operator), slices.Compare(a.Path, b.Path)) // the array first
	})
	needed := index.Definition{Collection: q.Collection, Scope: q.scope(), NameDescending: descending}
	for _, f := range equalities {
		field := index.Field{Path: f.Path, Mode: modeOf(descending && len(suffix) == 0)}
		if f.Operator == Contains {
			field.Mode = index.Contains
		}
		needed.Fields = append(needed.Fields, field)
	}
	needed.Fields = append(needed.Fields, suffix...)
	needed.Composite = len(needed.Fields) != 1 || q.Nearest != nil || descending != (needed.Fields[0].Mode == index.Descending)
	return needed
}
