package replay

import (
	"errors"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
)

// planner finds the indexes of each shape of query once.
type planner struct {
	strict, assuming *query.Planner
	plans            map[string]*plan
}

type plan struct {
	spans       []keyspace.Span
	rangeFields int
}

// plan assumes any index that a query lacks, unless it was refused: one that security rules deny may be anyone's, and says nothing of indexes.
func (p *planner) plan(r *tracefile.Record, shape []byte) (_ *plan, missing []index.Definition) {
	if known := p.plans[string(shape)]; known != nil {
		return known, nil
	}
	q, planner := r.Query, p.assuming
	if r.Code == trace.FailedPrecondition || r.Code != trace.OK && r.Splits == 0 {
		planner = p.strict
	}
	planned, err := planner.Plan(q)
	if lacking, ok := errors.AsType[*query.MissingIndex](err); ok && r.Code == trace.FailedPrecondition {
		return &plan{}, lacking.Indexes
	} else if err != nil {
		return &plan{}, nil
	}
	found := &plan{rangeFields: q.RangeFields()}
	for _, space := range planned.Spaces() {
		found.spans = append(found.spans, keyspace.Span{Space: space})
	}
	p.plans[string(shape)] = found
	return found, nil
}

func (p *Player) read(r *tracefile.Record, e *trace.Event) {
	p.rows = p.rows[:0]
	for _, d := range r.Documents {
		if p.rows = append(p.rows, p.row(d.Name, keyspace.Read)); !d.Exists && r.Kind == tracefile.Lookup {
			e.Missing++
		}
	}
	e.Op, e.Rows = trace.Lookup, p.rows
	if r.Query == nil {
		return
	}
	p.scan = trace.Scan{Kind: trace.KindOf(r.Query), Collection: r.Query.Collection, Shape: r.Query.AppendShape(p.scan.Shape[:0])}
	plan, missing := p.planner.plan(r, p.scan.Shape)
	p.scan.Spans, p.scan.RangeFields, p.scan.MissingIndexes = plan.spans, plan.rangeFields, missing
	p.scan.Entries, p.scan.Tombstones, p.scan.Skipped = r.Entries, r.Tombstones, r.Skipped
	e.Op, e.Scan, e.Unnamed = trace.Query, &p.scan, r.Unnamed
}

// listener is one that is open.
type listener struct {
	collection string
	shape      []byte
	opened     time.Duration
}

// A log may never say that its listeners ended.
const maxListeners = 500_000

func (p *Player) listen(r *tracefile.Record, e *trace.Event) *trace.Event {
	if r.Query == nil && len(r.Documents) == 0 {
		return nil
	}
	p.read(r, e)
	if e.Flow, e.Listening = int(trace.Notify), trace.FirstResults; r.Resumed {
		e.Listening = trace.Repoll
	}
	if len(p.listeners) >= maxListeners {
		clear(p.listeners)
	}
	if r.Code == trace.OK && r.Query != nil {
		p.listeners[r.Session] = listener{r.Query.Collection, slices.Clone(e.Scan.Shape), r.Start}
	} else if r.Code == trace.OK {
		collection := e.Rows[0].Space.Collection
		p.listeners[r.Session] = listener{collection, []byte(trace.DocumentsShape(collection)), r.Start}
	}
	return e
}

// hear returns nil for a listener that began before the recording did, unless the record says what it listens to.
func (p *Player) hear(r *tracefile.Record, e *trace.Event) *trace.Event {
	l, open := p.listeners[r.Session]
	if r.Kind == tracefile.Notify {
		e.Op, p.delivery = trace.Notify, *r.Delivery
	} else {
		e.Op, p.delivery = trace.Unlisten, trace.Delivery{Lasted: r.Start - l.opened}
		delete(p.listeners, r.Session)
	}
	if len(p.delivery.Shape) == 0 {
		if !open {
			return nil
		}
		p.delivery.Collection, p.delivery.Shape = l.collection, l.shape
	} else if !open && r.Session != 0 {
		p.delivery.Documents = 0 // they are billed, but would be put down to the few listeners that were seen to open
	}
	e.Flow, e.Delivery = int(trace.Notify), &p.delivery
	return e
}
