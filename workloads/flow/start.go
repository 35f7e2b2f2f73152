package flow

import (
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// start is one run through a flow's steps. Starts are reused, with their buffers.
type start struct {
	scope
	result Result
	steps  []*step // those left, the current one first
	round  int     // how often the current one has been done

	request target.Request
	written []*collection // for each of the request's writes
	values  []byte
	edits   []document.Edit
}

func newStart(w *Workload) *start {
	s := &start{}
	s.init(w)
	s.request.Done = s.answered
	return s
}

func (s *start) begin(flow int, stream random.Stream, now time.Duration) {
	s.reset(stream)
	s.result, s.steps, s.round = Result{Flow: flow, Due: now}, s.workload.flows[flow], 0
	s.Run(now)
}

// Run does the current step.
func (s *start) Run(now time.Duration) {
	step := s.steps[0]
	if step.Verb == scenario.Pause {
		if !s.workload.rehearsing {
			now += step.Length
		}
		s.advance(now)
		return
	}
	s.context.Now = now
	s.request.Writes, s.written, s.values, s.edits = s.request.Writes[:0], s.written[:0], s.values[:0], s.edits[:0]
	s.addWrites(step, s.random.Fork(step.label+uint64(s.round)))
	s.workload.target.Submit(now, &s.request)
}

func (s *start) addWrites(step *step, stream random.Stream) {
	if step.collection != nil {
		s.addWrite(step, stream)
	}
	for _, inner := range step.steps {
		for round := range inner.Repeat {
			s.addWrites(inner, stream.Fork(inner.label+uint64(round)))
		}
	}
}

func (s *start) addWrite(step *step, stream random.Stream) {
	write := target.Write{Kind: step.kind, Collection: step.collection.target}
	if step.pick != nil {
		write.Name = s.choose(step.collection, step.pick, stream)
	} else {
		write.Name = s.document(step.collection)
	}
	s.context.Random = stream
	if start := len(s.values); len(step.fields) > 0 {
		s.values = step.fields.Append(s.values, &s.context)
		write.Fields = s.values[start:]
	}
	firstEdit := len(s.edits)
	for i := range step.edits {
		e, start := &step.edits[i], len(s.values)
		s.values = e.operand.AppendValue(s.values, &s.context)
		if len(s.values) > start || e.action == document.Remove {
			s.edits = append(s.edits, document.Edit{Path: e.path, Action: e.action, Operand: s.values[start:]})
		}
	}
	write.Edits = s.edits[firstEdit:]
	s.request.Writes, s.written = append(s.request.Writes, write), append(s.written, step.collection)
}

func (s *start) answered(event *trace.Event) {
	if event.Code != trace.OK {
		s.result.Status = event.Status
		s.finish(event.End)
		return
	}
	for i, c := range s.written {
		if !c.Picked {
			continue
		}
		switch name := s.request.Writes[i].Name; event.Writes[i].Rows[0].Change {
		case keyspace.Insert:
			c.added(string(name))
		case keyspace.Delete:
			c.removed(name)
		}
	}
	s.advance(event.End)
}

// advance moves on from a step that ends at the given time.
func (s *start) advance(end time.Duration) {
	if s.round++; s.round == s.steps[0].Repeat {
		s.steps, s.round = s.steps[1:], 0
	}
	if len(s.steps) == 0 {
		s.finish(end)
	} else {
		s.workload.agenda.At(end, s)
	}
}

func (s *start) finish(end time.Duration) {
	s.result.End = end
	s.workload.Finished(&s.result)
	s.workload.idle = append(s.workload.idle, s)
}
