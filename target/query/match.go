package query

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/firedrill/firedrill/target/document"
)

// Query returns the query that p runs.
func (p *Plan) Query() *Query { return p.query }

// Position reports whether a document is among the plan's results, leaving aside
// offset and limit, and where in their order. It agrees with Run.
func (p *Plan) Position(name document.Name, fields document.Fields) (position string, ok bool) {
	q := p.query
	home, _ := name.Split()
	parent, _ := home.Split()
	if string(home.ID()) != q.Collection || !q.Group && !bytes.Equal(parent, q.Parent) {
		return "", false
	}
	for i := range p.branches {
		if suffix, ok := q.suffixIn(&p.branches[i], name, fields); ok {
			return p.branches[i].position(suffix), true
		}
	}
	return "", false
}

func (q *Query) suffixIn(b *branch, name document.Name, fields document.Fields) (suffix string, ok bool) {
	for _, f := range b.equalities {
		same := func(v document.Value) bool { return len(v) > 0 && sameInIndex(v, f.Value) }
		if value := fields.Get(f.Path); f.Operator == Equal && !same(value) || f.Operator == Contains && !slices.ContainsFunc(value.Elements().All(), same) {
			return "", false
		}
	}
	for _, o := range b.free {
		var value document.Value
		if o.Path.IsName() {
			value = document.AppendPayload(make([]byte, 0, 128), document.Reference, name)
		} else if value = fields.Get(o.Path); len(value) == 0 {
			return "", false
		}
		suffix += q.key(o, value)
	}
	return suffix, b.scanned.contain(suffix) && b.accepts(suffix)
}

func sameInIndex(a, b document.Value) bool {
	var left, right [64]byte
	return bytes.Equal(document.AppendIndexKey(left[:0], a), document.AppendIndexKey(right[:0], b))
}

// Probe is what a document must have to be in one branch of a query. It lets a
// matcher find the few queries worth asking.
type Probe struct {
	// Equalities are each Equal or Contains, in a fixed order.
	Equalities []Filter
	// The document's key in the field Ranged lies from From up to To. A name is left unchecked.
	Ranged   Order
	From, To string
}

// Probes returns one for each branch that anything can match.
func (p *Plan) Probes() []Probe {
	var probes []Probe
	for _, b := range p.branches {
		if len(b.scanned) == 0 {
			continue
		}
		probe := Probe{Equalities: slices.Clone(b.equalities), Ranged: b.free[0], To: afterAll}
		slices.SortFunc(probe.Equalities, func(a, b Filter) int { return slices.Compare(a.Path, b.Path) })
		if !probe.Ranged.Path.IsName() {
			probe.From, probe.To = b.first[0].from, b.first[len(b.first)-1].to
		}
		probes = append(probes, probe)
	}
	return probes
}

// AppendIdentity appends bytes that are the same only for queries with the same results.
func (q *Query) AppendIdentity(dst []byte) []byte {
	dst = document.AppendClosed(append(q.AppendShape(dst), 0), q.Parent)
	q.Where.each(func(f *Filter) { dst = append(document.AppendBool(dst, f.Void), f.Value...) })
	for _, cursor := range []*Cursor{q.Start, q.End} {
		if dst = append(dst, 0); cursor != nil {
			dst = append(document.AppendBool(dst, cursor.Before), slices.Concat(cursor.Values...)...)
		}
	}
	return binary.AppendVarint(binary.AppendVarint(dst, int64(q.Offset)), int64(q.Limit))
}
