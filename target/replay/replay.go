// Package replay turns records of requests back into the events that they were.
// It keeps no documents: a record has what its request saw, and the indexes say
// which rows that came to.
package replay

import (
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/target/wire"
)

// Options is what records do not say.
type Options struct {
	// Indexes is by database ID, with "" for any other.
	Indexes map[string]*index.Config
	// Private marks the data as real.
	Private bool
	// Epoch is the date at time 0.
	Epoch time.Time
}

// Player replays records. An event's Flow is its Op, and a listener's is trace.Notify.
type Player struct {
	epoch     time.Time
	layouts   *keyspace.Layouts
	planners  map[*keyspace.Layout]*planner
	listeners map[uint64]listener

	// Those of the last record's database.
	database string
	layout   *keyspace.Layout
	planner  *planner

	// Scratch space for the record at hand.
	event            trace.Event
	mutation, census keyspace.Mutation
	rows             []keyspace.Row
	writes           []trace.Write
	rowEnds          []int
	scan             trace.Scan
	delivery         trace.Delivery
}

// New returns a player.
func New(options Options) *Player {
	return &Player{
		epoch: options.Epoch, layouts: keyspace.NewLayouts(options.Indexes, options.Private),
		planners: map[*keyspace.Layout]*planner{}, listeners: map[uint64]listener{},
	}
}

// Spaces returns the collections and indexes so far, by ID.
func (p *Player) Spaces() []*keyspace.Space { return p.layouts.Spaces() }

// Play returns a record's event, which is valid until the next call, or nil if it was none.
func (p *Player) Play(r *tracefile.Record) *trace.Event {
	if p.layout == nil || r.Database != p.database {
		p.use(r.Database)
	}
	e := &p.event
	*e = trace.Event{}
	e.Start, e.End, e.Code, e.LockWait = r.Start, r.Start+max(r.Latency, 0), r.Code, r.LockWait
	e.Splits, e.Locked, e.Wait, e.Held, e.LeaderTrip = r.Splits, r.Locked, r.Wait, r.Held, r.LeaderTrip
	e.Mobile, e.Retry, e.WillRetry, e.Stale = r.Mobile, r.Retry, r.WillRetry, r.Staleness > 0
	switch r.Kind {
	case tracefile.Commit:
		p.commit(r, e)
	case tracefile.Lookup, tracefile.Query:
		p.read(r, e)
	case tracefile.Listen:
		return p.listen(r, e)
	case tracefile.Notify, tracefile.Unlisten:
		return p.hear(r, e)
	default:
		return nil
	}
	if e.Flow, e.Transactional = int(e.Op), r.Session != 0; r.Code != trace.OK {
		p.explainFailure(r, e)
	}
	return e
}

func (p *Player) use(database string) {
	_, id := wire.Database(database).IDs()
	p.database = database
	if p.layout, _ = p.layouts.Of(id); p.planners[p.layout] == nil {
		p.planners[p.layout] = &planner{query.NewPlanner(p.layout, false), query.NewPlanner(p.layout, true), map[string]*plan{}}
	}
	p.planner = p.planners[p.layout]
}

func (p *Player) row(name document.Name, change keyspace.Change) keyspace.Row {
	c := p.layout.CollectionOf(name)
	return keyspace.Row{Space: c.Documents, Key: c.Key(name), Change: change}
}

func (p *Player) explainFailure(r *tracefile.Record, e *trace.Event) {
	switch {
	case len(r.Conflict) > 0:
		e.Conflict, e.Overstayed = new(p.row(r.Conflict, keyspace.Update)), r.Overstayed
	case !r.Overloaded:
	case e.Scan != nil && len(e.Scan.Spans) > 0 && (r.Bottleneck < 0 || len(e.Rows) == 0):
		e.Overloaded, e.Bottleneck = true, keyspace.Row{Space: e.Scan.Spans[0].Space, Change: keyspace.Read}
	case len(e.Rows) > 0: // other indexes than the recording's give other rows
		e.Overloaded, e.Bottleneck = true, e.Rows[min(max(r.Bottleneck, 0), len(e.Rows)-1)]
	}
}
