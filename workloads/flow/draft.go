package flow

import (
	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// draft builds a request, in memory that is used again for the next.
type draft struct {
	target.Request
	written []*collection // for each write but those that only verify
	bytes   []byte
	edits   []document.Edit
}

func (d *draft) reset(op trace.Op) {
	d.Op, d.Query, d.Stale = op, nil, false
	d.Writes, d.Gets, d.written, d.bytes, d.edits = d.Writes[:0], d.Gets[:0], d.written[:0], d.bytes[:0], d.edits[:0]
}

func (d *draft) keep(name document.Name) document.Name {
	start := len(d.bytes)
	d.bytes = append(d.bytes, name...)
	return d.bytes[start:]
}

// add adds one round of a step that names a document, or of a batch of them.
func (d *draft) add(s *scope, step *step, stream random.Stream) {
	if step.Verb == scenario.Batch {
		d.addAll(s, step.steps, stream)
		return
	}
	var name document.Name
	if step.pick != nil {
		name = s.choose(step.collection, step.pick, stream)
	} else {
		name = s.document(step.collection)
	}
	if step.Verb == scenario.Get {
		d.Gets = append(d.Gets, target.Get{Collection: step.collection.target, Name: d.keep(name)})
	} else {
		d.addWrite(s, step, step.collection, name, stream)
	}
}

func (d *draft) addAll(s *scope, steps []*step, outer random.Stream) {
	for _, step := range steps {
		for round := range step.Repeat {
			if stream := step.stream(outer, round); step.happens(stream) {
				d.add(s, step, stream)
			}
		}
	}
}

func (d *draft) addWrite(s *scope, step *step, c *collection, name document.Name, stream random.Stream) {
	d.Writes, d.written = append(d.Writes, target.Write{}), append(d.written, c)
	write := &d.Writes[len(d.Writes)-1]
	write.Kind, write.Condition, write.Collection, write.Name = step.kind, step.condition, c.target, d.keep(name)
	s.context.Random = stream
	if start := len(d.bytes); len(step.fields) > 0 {
		d.bytes = step.fields.Append(d.bytes, &s.context)
		write.Fields = d.bytes[start:]
	}
	firstEdit := len(d.edits)
	for i := range step.edits {
		e, start := &step.edits[i], len(d.bytes)
		d.bytes = e.operand.AppendValue(d.bytes, &s.context)
		if len(d.bytes) > start || e.action == document.Remove {
			d.edits = append(d.edits, document.Edit{Path: e.path, Action: e.action, Operand: d.bytes[start:]})
		}
	}
	write.Edits = d.edits[firstEdit:]
}

// noteApplied keeps the documents that can be picked in step with a commit.
func (d *draft) noteApplied(w *Workload, r *target.Response) {
	for i, c := range d.written {
		switch row := &r.Writes[i].Rows[0]; {
		case row.Change == keyspace.Insert && c.Picked:
			c.added(string(d.Writes[i].Name))
			w.limitPopulation(c)
		case row.Change == keyspace.Delete:
			w.Deleted(row.Space, d.Writes[i].Name)
		}
	}
}
