package flow

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/trace"
)

// The Node SDK's waits between attempts at a transaction.
const firstTransactionWait, transactionGrowth = time.Second, 1.5

// transaction is one attempt at a transaction.
type transaction struct {
	// locks is nil for a mobile client, which takes none. It remembers what it
	// read, and commits on condition that none of that has changed.
	locks       *target.Transaction
	read        []target.Write
	moves       []cursorMove // which happen only if it commits
	writes      *draft
	retry, last bool
}

func (s *strand) beginTransaction(now time.Duration) {
	var earlier *target.Transaction
	if s.own != nil {
		earlier = s.own.locks
	}
	s.draft.reset(trace.Commit)
	s.own, s.failure = &transaction{writes: &s.draft, retry: s.attempt > 0, last: s.attempt+1 == s.steps[0].Attempts}, trace.Status{}
	switch to := s.start.workload.target; {
	case s.steps[0].ReadOnly:
		s.own.locks = to.BeginReadOnly(now, false, 0)
	case !s.start.flow.Mobile:
		s.own.locks = to.Begin(now, earlier)
	}
	s.runChild(now, s.steps[0].steps, s.own)
}

func (t *transaction) remember(gets []target.Get, documents []target.Document) {
	for i, get := range gets {
		check := target.Write{Kind: target.Verify, Condition: target.IfAbsent, Collection: get.Collection, Name: t.writes.keep(get.Name)}
		if documents[i].Exists {
			check.Condition, check.Version = target.IfUnchanged, documents[i].Updated
		}
		t.read = append(t.read, check)
	}
}

func (s *strand) commit(now time.Duration) {
	if s.steps[0].ReadOnly {
		s.start.workload.target.Rollback(now, s.own.locks, false)
		s.own.committed()
		s.advance(now)
		return
	}
	checked := map[string]bool{}
	for _, check := range s.own.read {
		if checked[string(check.Name)] {
			continue
		}
		checked[string(check.Name)] = true
		at := slices.IndexFunc(s.draft.Writes, func(w target.Write) bool { return bytes.Equal(w.Name, check.Name) })
		if at < 0 {
			s.draft.Writes = append(s.draft.Writes, check)
		} else if write := &s.draft.Writes[at]; write.Condition == target.Always || (write.Condition == target.IfAbsent) == (check.Condition == target.IfAbsent) {
			write.Condition, write.Version = check.Condition, check.Version
		}
	}
	s.send(now)
}

func (t *transaction) committed() {
	for i := 0; t != nil && i < len(t.moves); i++ {
		t.moves[i].apply()
	}
}

// abandon rolls a failed attempt back, and tries again if an SDK would.
func (s *strand) abandon(now time.Duration) {
	code := s.failure.Code
	worthRetrying := isTransient(code) || strings.Contains(s.failure.Message, "transaction has expired")
	if s.own.locks != nil {
		s.start.workload.target.Rollback(now, s.own.locks, worthRetrying && !s.own.last)
	} else {
		worthRetrying = worthRetrying || code == trace.FailedPrecondition || code == trace.AlreadyExists
	}
	if worthRetrying && !s.own.last {
		s.resume(now+s.backOff(firstTransactionWait, transactionGrowth), beginning)
	} else {
		s.finish(now, s.failure)
	}
}
