package flow

import (
	"time"

	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// start is one run through a flow's steps. Starts are reused, with their buffers.
type start struct {
	scope
	flow   *scenario.Flow
	result Result
	main   strand
}

func newStart(w *Workload) *start {
	s := &start{}
	s.init(w)
	s.main.start, s.main.draft.Done = s, s.main.answered
	return s
}

func (s *start) begin(flow int, stream random.Stream, now time.Duration) {
	s.flow, s.result.Flow, s.result.Due = s.workload.scenario.Flows[flow], flow, now
	s.main.begin(nil, s.workload.flows[flow], stream)
	s.main.Run(now)
}

func (s *start) finish(end time.Duration, status trace.Status) {
	s.result.End, s.result.Status = end, status
	s.workload.Finished(&s.result)
	s.workload.idle = append(s.workload.idle, s)
}

// IsUnfinishedStart reports whether a task is the next step of some start.
func IsUnfinishedStart(task agenda.Task) bool {
	_, is := task.(*strand)
	return is
}
