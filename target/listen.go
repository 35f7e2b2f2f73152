package target

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/watch"
)

// Listener follows a query or, if that is nil, some documents. It first runs the
// query, which is called a poll, and then follows the changelog.
type Listener struct {
	Query  *query.Query
	Gets   []Get
	Origin trace.Origin
	// Resume says that the client has the results as they were at Since.
	Resume bool
	Since  time.Duration
	// Notify receives each snapshot as soon as it is known, with the time at which
	// it arrives. It must not call the database or keep the snapshot.
	Notify func(snapshot *Snapshot, arrives time.Duration)

	audience  *audience
	seat      int
	opened    time.Duration
	busyUntil time.Duration
}

// Snapshot brings a listener's results up to a time.
type Snapshot struct {
	Time    time.Duration
	Changes []watch.Change
	// First marks the first. Reset says that it has all the results, although the listener hoped to resume.
	First, Reset bool
	// Polled says that the query was run for it.
	Polled bool
	// Committed is when the commit behind it ended.
	Committed time.Duration
}

// audience is the listeners to one view.
type audience struct {
	watch.View
	identity  string
	request   Request // its poll
	shape     []byte
	listeners []*Listener
	seat      int
	// The keys in the Documents table that it may hold.
	from, to string

	writes   []*watch.Write // of the commit at hand
	polledAt time.Duration
}

// Listen starts a listener. It fails only if the query is invalid or lacks an index.
func (db *Database) Listen(now time.Duration, l *Listener) trace.Status {
	w := db.watching
	db.now = now
	w.changelog.Advance(now)
	request := Request{Op: trace.Lookup, Gets: l.Gets, Query: l.Query, Origin: l.Origin}
	if request.Origin.Listening = trace.FirstResults; l.Query != nil {
		request.Op = trace.Query
	}
	snapshot := Snapshot{First: true, Polled: true}
	var known []Document
	if l.Resume {
		earlier := request
		earlier.Stale, earlier.ReadTime, earlier.Origin.Listening = true, l.Since, trace.Repoll
		var status trace.Status
		known, _, status = db.poll(now, &earlier)
		if snapshot.Reset = status.Code != trace.OK; !snapshot.Reset {
			request.Origin.Listening = trace.Repoll
		}
	}
	results, end, status := db.poll(now, &request)
	if status.Code != trace.OK {
		return status
	}
	a := db.audienceFor(now, &request, results)
	l.audience, l.seat, l.opened, l.busyUntil = a, len(a.listeners), now, end
	a.listeners = append(a.listeners, l)

	snapshot.Time, snapshot.Changes = db.Now(now), watch.Difference(nil, known, results)
	if l.Resume && !snapshot.Reset {
		db.observeDelivery(now, a, snapshot.Changes, 1)
	}
	if !l.Origin.Established {
		_, passedAt := w.changelog.Cover(a.from, a.to)
		l.busyUntil = db.modelled(now, max(end, passedAt))
	}
	l.Notify(&snapshot, l.busyUntil)
	return status
}

// poll runs a listener's query. An overloaded split only delays it, since the
// service tries again by itself.
func (db *Database) poll(now time.Duration, request *Request) (results []Document, end time.Duration, status trace.Status) {
	request.Done = func(r *Response) {
		if end = r.End; r.Code == trace.InvalidArgument || r.Code == trace.FailedPrecondition {
			status = r.Status
			return
		}
		results = slices.Clone(r.Documents)
		var names []byte
		for i := range results {
			start := len(names)
			names = append(names, results[i].Name...)
			results[i].Name = names[start:]
		}
	}
	db.read(now, request, nil)
	return results, end, status
}

func (db *Database) audienceFor(now time.Duration, request *Request, results []Document) *audience {
	w := db.watching
	identity := document.AppendInt(nil, int64(request.Origin.Flow))
	if request.Query != nil {
		identity = request.Query.AppendIdentity(identity)
	}
	for _, get := range request.Gets {
		identity = document.AppendClosed(identity, get.Name)
	}
	if a := w.byIdentity[string(identity)]; a != nil {
		return a
	}
	a := &audience{identity: string(identity), request: *request, seat: len(w.audiences), polledAt: now - repollEvery}
	a.Owner, a.request.Origin.Listening, a.request.Origin.Established = a, trace.Repoll, false
	if q := request.Query; q != nil {
		a.Plan, _ = db.planner.Plan(q) // the poll has planned it once already
		a.shape = q.AppendShape(nil)
		if a.from, a.to = keyspace.Under(q.Parent); !q.Group {
			a.from, a.to = keyspace.Under(slices.Clip(q.Parent).Append([]byte(q.Collection)))
		}
	} else {
		for _, get := range request.Gets {
			a.Names = append(a.Names, string(get.Name))
		}
		slices.Sort(a.Names)
		a.Names, a.shape = slices.Compact(a.Names), []byte(trace.DocumentsShape(request.Gets[0].Collection.Documents.Collection))
		a.from, _ = keyspace.Under(document.Name(a.Names[0]))
		_, a.to = keyspace.Under(document.Name(a.Names[len(a.Names)-1]))
	}
	a.Fill(results)
	w.matcher.Add(&a.View)
	w.byIdentity[a.identity], w.audiences = a, append(w.audiences, a)
	return a
}

// Unlisten ends a listener, if it has begun and not ended.
func (db *Database) Unlisten(now time.Duration, l *Listener) {
	a, w := l.audience, db.watching
	if a == nil {
		return
	}
	event := db.listenEvent(now, trace.Unlisten, a)
	event.Delivery.Lasted = now - l.opened
	db.options.Observe(event)

	last := a.listeners[len(a.listeners)-1]
	last.seat, a.listeners[l.seat], l.audience = l.seat, last, nil
	if a.listeners = a.listeners[:len(a.listeners)-1]; len(a.listeners) == 0 {
		w.matcher.Remove(&a.View)
		delete(w.byIdentity, a.identity)
		moved := w.audiences[len(w.audiences)-1]
		moved.seat, w.audiences[a.seat] = a.seat, moved
		w.audiences = w.audiences[:len(w.audiences)-1]
	}
}

func (db *Database) listenEvent(now time.Duration, op trace.Op, a *audience) *trace.Event {
	r, w := db.newResponse(now, &a.request), db.watching
	w.delivery = trace.Delivery{Shape: a.shape}
	if r.Op, r.Delivery = op, &w.delivery; a.Plan != nil {
		w.delivery.Collection = a.Plan.Query().Collection
	} else {
		w.delivery.Collection = a.request.Gets[0].Collection.Documents.Collection
	}
	return &r.Event
}
