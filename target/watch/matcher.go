package watch

import (
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
)

// Matcher finds the views that a document may be in, without trying each. It
// looks up the document's collection, then its values in each pattern of
// equalities that is in use there, then its key among their ranges.
type Matcher struct {
	scopes    map[string]*scope
	documents map[string][]*View
	intervals uint64
	key       []byte
}

// scope is the queries on one collection, or one collection group.
type scope struct {
	patterns []*pattern
}

// pattern is the probes that differ only in their values.
type pattern struct {
	equalities []query.Filter
	ranged     query.Order
	byValues   map[string]*interval
}

// filing is where one probe of a view is kept.
type filing struct {
	pattern  *pattern
	values   string
	interval *interval
}

// NewMatcher returns a matcher with no views.
func NewMatcher() *Matcher {
	return &Matcher{scopes: map[string]*scope{}, documents: map[string][]*View{}}
}

// Empty reports that there are no views.
func (m *Matcher) Empty() bool { return len(m.scopes)+len(m.documents) == 0 }

// A collection's name never begins with a zero, so a group's cannot be mistaken for one.
func scopeKey(q *query.Query) string {
	if q.Group {
		return string(document.Name{0}.Append([]byte(q.Collection)))
	}
	return string(slices.Clip(q.Parent).Append([]byte(q.Collection)))
}

// Add starts matching a view.
func (m *Matcher) Add(v *View) {
	for _, name := range v.Names {
		m.documents[name] = append(m.documents[name], v)
	}
	if v.Plan == nil {
		return
	}
	key := scopeKey(v.Plan.Query())
	for _, probe := range v.Plan.Probes() {
		if m.scopes[key] == nil {
			m.scopes[key] = &scope{}
		}
		var values []byte
		for _, f := range probe.Equalities {
			values = document.AppendIndexKey(values, f.Value)
		}
		m.intervals++
		f := filing{m.scopes[key].pattern(probe), string(values), &interval{from: probe.From, to: probe.To, view: v, number: m.intervals}}
		f.pattern.byValues[f.values] = f.pattern.byValues[f.values].insert(f.interval)
		v.filings = append(v.filings, f)
	}
}

func (s *scope) pattern(probe query.Probe) *pattern {
	for _, p := range s.patterns {
		if p.ranged.Descending == probe.Ranged.Descending && slices.Equal(p.ranged.Path, probe.Ranged.Path) &&
			slices.EqualFunc(p.equalities, probe.Equalities, func(a, b query.Filter) bool { return a.Operator == b.Operator && slices.Equal(a.Path, b.Path) }) {
			return p
		}
	}
	s.patterns = append(s.patterns, &pattern{probe.Equalities, probe.Ranged, map[string]*interval{}})
	return s.patterns[len(s.patterns)-1]
}

// Remove stops matching a view.
func (m *Matcher) Remove(v *View) {
	for _, name := range v.Names {
		if m.documents[name] = slices.DeleteFunc(m.documents[name], func(other *View) bool { return other == v }); len(m.documents[name]) == 0 {
			delete(m.documents, name)
		}
	}
	for _, f := range v.filings {
		if f.pattern.byValues[f.values] = f.pattern.byValues[f.values].remove(f.interval); f.pattern.byValues[f.values] == nil {
			delete(f.pattern.byValues, f.values)
		}
	}
	if len(v.filings) > 0 {
		key := scopeKey(v.Plan.Query())
		s := m.scopes[key]
		if s.patterns = slices.DeleteFunc(s.patterns, func(p *pattern) bool { return len(p.byValues) == 0 }); len(s.patterns) == 0 {
			delete(m.scopes, key)
		}
	}
	v.filings = nil
}

// AppendCandidates appends every view that a document with these fields is in,
// and perhaps some others, and perhaps some twice.
func (m *Matcher) AppendCandidates(views []*View, name document.Name, fields document.Fields) []*View {
	views = append(views, m.documents[string(name)]...)
	home, _ := name.Split()
	_, id := home.Split()
	m.key = append(append(m.key[:0], 0), id...)
	for _, s := range []*scope{m.scopes[string(home)], m.scopes[string(m.key)]} {
		for i := 0; s != nil && i < len(s.patterns); i++ {
			views = s.patterns[i].appendCandidates(views, m.key[:0], s.patterns[i].equalities, fields)
		}
	}
	return views
}

// appendCandidates adds the document's value for each equality to values, then looks them up.
func (p *pattern) appendCandidates(views []*View, values []byte, equalities []query.Filter, fields document.Fields) []*View {
	for i, f := range equalities {
		value := fields.Get(f.Path)
		if f.Operator == query.Contains {
			for _, element := range value.Elements().All() {
				views = p.appendCandidates(views, document.AppendIndexKey(values, element), equalities[i+1:], fields)
			}
		}
		if f.Operator == query.Contains || len(value) == 0 {
			return views
		}
		values = document.AppendIndexKey(values, value)
	}
	intervals := p.byValues[string(values)]
	if intervals == nil || p.ranged.Path.IsName() {
		return intervals.appendHolding(views, nil)
	}
	value := fields.Get(p.ranged.Path)
	if len(value) == 0 {
		return views
	}
	var plain, inverted [64]byte
	key := document.AppendIndexKey(plain[:0], value)
	if p.ranged.Descending {
		key = document.AppendInverted(inverted[:0], key)
	}
	return intervals.appendHolding(views, key)
}
