package query

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/store"
)

// Match is a document that a query returns.
type Match struct {
	Name document.Name
	// Record is nil if the database does not keep the document.
	Record *store.Record
	// ReadyAt is when the latest commit to it ends.
	ReadyAt  time.Duration
	Position string
	Distance float64 // in a nearest-neighbour search
}

// Result is what a query found, and what it read to find it. Running into one
// again reuses its memory.
type Result struct {
	Matches []Match
	// Position is the place of the last match, for Query.After.
	Position   string
	Aggregates []document.Value
	Skipped    int
	Spans      []keyspace.Span

	streams []stream
	// current is the stream that stands on the first document, or nil.
	current *stream
	names   []byte
}

// Run runs the plan on the indexes as they were at a time, or at store.Latest.
func (p *Plan) Run(indexOf func(*keyspace.Space) *store.Index, at time.Duration, r *Result) {
	q := p.query
	*r = Result{Matches: r.Matches[:0], Spans: r.Spans[:0], streams: resize(r.streams, len(p.branches)), names: r.names[:0]}
	for i := range p.branches {
		r.streams[i].open(q, &p.branches[i], indexOf, at)
	}
	r.choose()
	r.Skipped = r.skip(q.Offset)

	limit := q.Limit
	if limit == NoLimit {
		limit = math.MaxInt
	}
	switch {
	case q.Nearest != nil:
		r.take(limit, func() { r.addMatch(q) })
		r.keepNearest(q.Nearest, at)
		if len(q.Aggregations) > 0 {
			r.aggregateMatches(q.Aggregations, at)
		}
	case len(q.Aggregations) > 0:
		r.aggregate(q.Aggregations, limit, at)
	default:
		r.take(limit, func() { r.addMatch(q) })
	}
	for i := range r.streams {
		r.Spans = r.streams[i].appendSpans(r.Spans)
	}
}

func (r *Result) choose() {
	r.current = nil
	for i := range r.streams {
		if s := &r.streams[i]; s.valid && (r.current == nil || s.position < r.current.position) {
			r.current = s
		}
	}
}

// next moves past the current document, in every branch that has it.
func (r *Result) next() {
	position := r.current.position
	for i := range r.streams {
		if s := &r.streams[i]; s.valid && s.position == position {
			s.next()
		}
	}
	r.choose()
}

// take visits up to limit documents. It does not move past the last, since
// whatever lies beyond it would be paid for.
func (r *Result) take(limit int, visit func()) {
	for taken := 1; taken <= limit && r.current != nil; taken++ {
		if visit(); taken < limit {
			r.next()
		}
	}
}

func (r *Result) skip(n int) (passed int) {
	if s := &r.streams[0]; len(r.streams) == 1 && len(s.scans) == 1 && s.residual == nil {
		passed = s.skip(n)
		r.choose()
	}
	for ; passed < n && r.current != nil; passed++ {
		r.next()
	}
	return passed
}

func (r *Result) addMatch(q *Query) {
	entry, start := &r.current.scans[0].Entry, len(r.names)
	r.names = r.current.appendName(r.names, q)
	match := Match{Name: r.names[start:len(r.names):len(r.names)], Record: entry.Record, ReadyAt: entry.Until, Position: r.current.position}
	if entry.Record != nil {
		match.ReadyAt = entry.Record.ReadyAt
	}
	r.Matches, r.Position = append(r.Matches, match), r.current.position
}
