package flow

import (
	"cmp"
	"math"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// strand does steps one after another. A block's steps run on child strands,
// and it goes on when they have all ended. It is a state machine, not a
// goroutine, since hundreds of thousands can be in flight.
type strand struct {
	start *start
	draft draft
	strandState
}

type strandState struct {
	parent *strand
	steps  []*step // those left, the current one first
	outer  random.Stream
	round  int  // how often the current step has been done
	single bool // it does only that round
	// transaction is the one that its steps are in, or nil.
	transaction *transaction
	retries     int
	follows     int

	stepState
}

// stepState lasts for one round of one step.
type stepState struct {
	phase   phase
	attempt int

	// Of its children.
	running int
	latest  time.Duration
	failure trace.Status

	own    *transaction // if the step is a transaction
	paging paging
	// A bulk writer has sent this many rounds of this inner step.
	bulkStep, bulkRound int
}

// phase is what a strand does when it next runs.
type phase uint8

const (
	beginning phase = iota
	sending
	fallingBack
	committing
	abandoning
	bulkWriting
)

// The SDKs' waits between attempts at one request.
const firstRetryWait, retryGrowth = 100 * time.Millisecond, 1.3

func (s *strand) begin(parent *strand, steps []*step, stream random.Stream) {
	s.strandState = strandState{}
	s.parent, s.steps, s.outer, s.retries = parent, steps, stream, s.start.flow.Retries
}

func (s *strand) stream() random.Stream { return s.steps[0].stream(s.outer, s.round) }

// resume has the strand go on, in the given phase, at a time.
func (s *strand) resume(at time.Duration, next phase) {
	s.phase = next
	s.start.workload.agenda.At(at, s)
}

// Run implements agenda.Task.
func (s *strand) Run(now time.Duration) {
	s.start.setTime(now)
	switch s.phase {
	case beginning:
		s.beginStep(now)
	case sending:
		s.send(now)
	case fallingBack:
		s.runChild(now, s.steps[0].steps, s.transaction)
	case committing:
		s.commit(now)
	case abandoning:
		s.abandon(now)
	case bulkWriting:
		s.writeBulk(now)
	}
}

func (s *strand) beginStep(now time.Duration) {
	step, stream := s.steps[0], s.stream()
	switch {
	case !step.happens(stream):
		s.advance(now)
	case step.Verb.Writes() || step.Verb == scenario.Batch && !step.reads():
		s.writeDraft().add(&s.start.scope, step, stream)
		s.sendWrites(now)
	case step.reads():
		s.lookUp(now)
	case step.Search != nil:
		s.search(now)
	case step.Verb == scenario.Transaction:
		s.beginTransaction(now)
	case step.Verb == scenario.Parallel:
		s.runParallel(now)
	case step.Verb == scenario.Bulk:
		s.beginBulk(now)
	case s.start.workload.rehearsing:
		s.advance(now)
	default:
		s.advance(now + step.Length)
	}
}

// writeDraft returns where the current step's writes go. A transaction holds
// them back until it commits.
func (s *strand) writeDraft() *draft {
	if s.transaction != nil {
		return s.transaction.writes
	}
	s.draft.reset(trace.Commit)
	return &s.draft
}

func (s *strand) sendWrites(now time.Duration) {
	if s.transaction != nil || len(s.draft.Writes) == 0 {
		s.advance(now)
	} else {
		s.send(now)
	}
}

func (s *strand) send(now time.Duration) {
	flow, request := s.start.flow, &s.draft.Request
	origin := &request.Origin
	origin.Flow, origin.Distance, origin.Mobile, origin.Retry, origin.Follows = s.start.result.Flow, flow.Distance, flow.Mobile, s.attempt > 0, s.follows
	request.Transaction, origin.WillRetry = nil, s.attempt < s.retries
	if t := cmp.Or(s.own, s.transaction); t != nil {
		request.Transaction, origin.Retry, origin.WillRetry = t.locks, t.retry, !t.last
	}
	s.start.workload.target.Submit(now, request)
}

func (s *strand) answered(r *target.Response) {
	switch {
	case r.Code != trace.OK && s.own != nil:
		s.failure = r.Status
		s.resume(r.End, abandoning)
	case r.Code != trace.OK && s.transaction == nil && s.attempt < s.retries && isTransient(r.Code):
		s.resume(r.End+s.backOff(firstRetryWait, retryGrowth), sending)
	case r.Code != trace.OK:
		s.finish(r.End, r.Status)
	case r.Op == trace.Lookup:
		s.lookedUp(r)
	case r.Op == trace.Query:
		s.searched(r)
	default:
		s.follows = 0
		s.own.committed()
		s.draft.noteApplied(s.start.workload, r)
		s.advance(r.End)
	}
}

func isTransient(code trace.Code) bool {
	return code == trace.Aborted || code == trace.Unavailable || code == trace.DeadlineExceeded
}

// backOff counts another attempt, and returns the wait before it, give or take half.
func (s *strand) backOff(first time.Duration, growth float64) time.Duration {
	const longest = time.Minute
	s.attempt++
	stream := s.stream().Fork(uint64(s.attempt))
	return time.Duration(min(float64(first)*math.Pow(growth, float64(s.attempt-1)), float64(longest)) * (0.5 + stream.Float()))
}

// advance moves on from a round of a step, or a page of one, that ends at the given time.
func (s *strand) advance(end time.Duration) {
	if s.paging.more {
		s.paging.more, s.attempt = false, 0
		s.resume(end, beginning)
		return
	}
	if s.round++; s.single || s.round == s.steps[0].Repeat {
		s.steps, s.round = s.steps[1:], 0
	}
	if len(s.steps) == 0 {
		s.finish(end, trace.Status{})
		return
	}
	s.stepState = stepState{}
	s.resume(end, beginning)
}

func (s *strand) finish(end time.Duration, status trace.Status) {
	if s.parent == nil {
		s.start.finish(end, status)
		return
	}
	w := s.start.workload
	w.idleStrands = append(w.idleStrands, s)
	s.parent.childEnded(end, status)
}
