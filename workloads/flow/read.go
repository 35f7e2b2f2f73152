package flow

import (
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// paging is how far a query step has come.
type paging struct {
	pages, documents int
	position         string
	more             bool
}

func (s *strand) sendRead(now, stale time.Duration) {
	s.draft.Stale, s.draft.ReadTime = stale > 0, now-stale
	s.send(now)
}

func (s *strand) lookUp(now time.Duration) {
	step := s.steps[0]
	s.draft.reset(trace.Lookup)
	s.draft.add(&s.start.scope, step, s.stream())
	switch {
	case len(s.draft.Gets) == 0:
		s.advance(now)
	case step.Verb == scenario.Batch:
		s.sendRead(now, step.steps[0].Stale)
	default:
		s.sendRead(now, step.Stale)
	}
}

func (s *strand) lookedUp(r *target.Response) {
	if s.transaction != nil && s.transaction.locks == nil {
		s.transaction.remember(s.draft.Gets, r.Documents)
	}
	if step := s.steps[0]; step.Verb == scenario.Get && r.Missing > 0 && len(step.steps) > 0 {
		s.follows = 0
		s.resume(r.End, fallingBack)
		return
	}
	s.follows++
	s.advance(r.End)
}

func (s *strand) search(now time.Duration) {
	step, scope := s.steps[0], &s.start.scope
	s.draft.reset(trace.Query)
	s.draft.bytes = scope.appendSearched(s.draft.bytes, step)
	scope.context.Random = s.stream()
	q := step.queries.Make(s.draft.bytes, &scope.context)

	position := s.paging.position
	if step.Search.Resume && s.paging.pages == 0 {
		position = step.cursors[cursorKey(q)]
	}
	switch {
	case s.paging.pages > 0 && step.Search.ByOffset:
		q.Offset += s.paging.documents
	case s.paging.pages > 0:
		q.Offset = 0
		fallthrough
	case position != "":
		q.After = []byte(position)
	}
	s.draft.Query = q
	s.sendRead(now, step.Stale)
}

// appendSearched appends the name of the collection that a query looks in. A group has none.
func (s *scope) appendSearched(dst []byte, step *step) []byte {
	if step.Search.Group {
		return dst
	}
	return s.appendHome(dst, step.collection)
}

type cursorMove struct {
	step          *step
	key, position string
}

func (m cursorMove) apply() {
	if m.step.cursors == nil {
		m.step.cursors = map[string]string{}
	}
	m.step.cursors[m.key] = m.position
}

// cursorKey tells apart the lists that one step reads, such as each room's messages.
func cursorKey(q *query.Query) string {
	key := string(q.Parent)
	for _, f := range q.Where.Filters {
		if f.Operator == query.Equal || f.Operator == query.Contains {
			key += string(f.Value)
		}
	}
	return key
}

func (s *strand) searched(r *target.Response) {
	step, search, q := s.steps[0], s.steps[0].Search, s.draft.Query
	s.follows, s.attempt = 0, 0
	if len(r.Documents) == 0 {
		if search.Then == scenario.ThenFirst {
			s.finish(r.End, trace.Status{}) // the steps after it have nothing to work on
		} else {
			s.advance(r.End)
		}
		return
	}
	s.paging = paging{s.paging.pages + 1, s.paging.documents + len(r.Documents), r.Position, s.paging.pages+1 < search.Pages && len(r.Documents) == q.Limit}
	if search.Resume && s.transaction != nil {
		s.transaction.moves = append(s.transaction.moves, cursorMove{step, cursorKey(q), r.Position})
	} else if search.Resume {
		cursorMove{step, cursorKey(q), r.Position}.apply()
	}
	switch search.Then {
	case scenario.ThenFirst:
		s.start.enter(s.collectionOf(r, 0), r.Documents[0].Name)
		fallthrough
	case scenario.ThenNothing:
		s.advance(r.End)
	default:
		s.writeResults(r)
	}
}

func (s *strand) collectionOf(r *target.Response, result int) *collection {
	if c := s.steps[0].collection; c.target.Documents == r.Rows[result].Space {
		return c
	}
	return s.start.workload.bySpace[r.Rows[result].Space][0]
}

// writeResults deletes or updates a query's results, in one batch.
func (s *strand) writeResults(r *target.Response) {
	step, scope, d, stream := s.steps[0], &s.start.scope, s.writeDraft(), s.stream().Fork(uint64(s.paging.pages))
	scope.setTime(r.End)
	for i := range r.Documents {
		d.addWrite(scope, step, s.collectionOf(r, i), r.Documents[i].Name, stream.Fork(uint64(i)))
	}
	d.addAll(scope, step.steps, stream)
	if s.transaction != nil {
		s.advance(r.End)
	} else {
		s.resume(r.End, sending)
	}
}
