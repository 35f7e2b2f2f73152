package flow

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/trace"
)

// As in the SDKs' bulk writers.
const bulkGroup, bulkAttempts = 20, 10

// busyWait is how long a bulk writer holds back when too much is in flight.
const busyWait = 10 * time.Millisecond

func (s *strand) newChild(steps []*step, in *transaction) *strand {
	child := take(&s.start.workload.idleStrands)
	if child == nil {
		child = &strand{}
		child.draft.Done = child.answered
	}
	child.start = s.start
	child.begin(s, steps, s.stream())
	child.transaction = in
	s.running++
	return child
}

// runChild runs steps in turn, as the current step.
func (s *strand) runChild(now time.Duration, steps []*step, in *transaction) {
	s.latest = now
	s.newChild(steps, in).Run(now)
}

// newRound returns a child that does one round of one of the current step's steps.
func (s *strand) newRound(inner, round int) *strand {
	child := s.newChild(s.steps[0].steps[inner:inner+1], s.transaction)
	child.single, child.round = true, round
	return child
}

// hold keeps the current step open, until childEnded is called once more than it has children.
func (s *strand) hold() { s.running, s.latest = 1, math.MinInt64 }

func (s *strand) runParallel(now time.Duration) {
	s.hold()
	for i, inner := range s.steps[0].steps {
		for round := range inner.Repeat {
			s.newRound(i, round).Run(now)
		}
	}
	s.childEnded(now, trace.Status{})
}

func (s *strand) childEnded(end time.Duration, status trace.Status) {
	if s.latest = max(s.latest, end); s.failure.Code == trace.OK {
		s.failure = status
	}
	switch s.running--; {
	case s.running > 0:
	case s.own != nil && s.failure.Code == trace.OK:
		s.resume(s.latest, committing)
	case s.own != nil:
		s.resume(s.latest, abandoning)
	case s.failure.Code != trace.OK:
		s.finish(s.latest, s.failure)
	default:
		s.advance(s.latest)
	}
}

func (s *strand) beginBulk(now time.Duration) {
	s.hold()
	s.awaitThrottle(now)
}

// awaitThrottle books the next group of writes with the throttle, which all the
// flow's starts share.
func (s *strand) awaitThrottle(now time.Duration) {
	step := s.steps[0]
	if !step.throttling {
		step.throttling, step.throttleBegan, step.freeAt = true, now, now
	}
	at, writes := max(now, step.freeAt), min(bulkGroup, step.steps[s.bulkStep].Repeat-s.bulkRound)
	rate := step.Ramp.At(at-step.throttleBegan) / float64(1+s.start.context.Turn.Skip) // shards share it too
	step.freeAt = at + time.Duration(float64(writes)/rate*float64(time.Second))
	s.resume(at, bulkWriting)
}

// writeBulk sends a group of writes, each to succeed or fail alone.
func (s *strand) writeBulk(now time.Duration) {
	if busy := s.start.workload.live.Busy; busy != nil && busy() {
		s.steps[0].freeAt = max(s.steps[0].freeAt, now+busyWait)
		s.awaitThrottle(now)
		return
	}
	steps := s.steps[0].steps
	for end := min(s.bulkRound+bulkGroup, steps[s.bulkStep].Repeat); s.bulkRound < end; s.bulkRound++ {
		child := s.newRound(s.bulkStep, s.bulkRound)
		child.retries = bulkAttempts - 1
		child.Run(now)
	}
	if s.bulkRound == steps[s.bulkStep].Repeat {
		s.bulkStep, s.bulkRound = s.bulkStep+1, 0
	}
	if s.bulkStep < len(steps) {
		s.awaitThrottle(now)
	} else {
		s.childEnded(now, trace.Status{})
	}
}
