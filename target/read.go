package target

import (
	"errors"
	"time"

	"github.com/firedrill/firedrill/target/cluster"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// reading holds the read at hand.
type reading struct {
	cluster.Read
	at      time.Duration // as the store takes it
	readyAt time.Duration // when the commits that it sees have ended
	result  query.Result
	scan    trace.Scan
	fields  []byte
}

// read answers a lookup or a query, unless c must wait for a lock. A
// read outside a read-write transaction takes none.
func (db *Database) read(now time.Duration, request *Request, c *call) {
	r, reading := db.newResponse(now, request), &db.reading
	reading.Read = cluster.Read{Rows: reading.Rows[:0]}
	reading.at, reading.readyAt, r.Time = store.Latest, now, db.Now(now)
	locker := c
	switch {
	case c != nil && c.transaction.kind == ReadOnly:
		reading.at, reading.Stale, locker = c.transaction.readTime, c.transaction.stale, nil
	case c == nil && request.Stale:
		reading.at, reading.Stale = request.ReadTime, true
	case db.rehearsing:
		locker = nil
	}
	if reading.at != store.Latest {
		r.Status = db.checkReadTime(now, reading.at)
		r.Time, r.Stale = reading.at, reading.Stale
	}

	if request.Op == trace.Query {
		r.Scan = db.newScan(request.Query)
	}
	if r.Code == trace.OK {
		if request.Op == trace.Lookup && !db.lookUp(request.Gets, r, locker) || request.Op == trace.Query && !db.query(request, r, locker) {
			return
		}
	}
	if r.Code == trace.OK && !request.PlanOnly && (r.Op == trace.Query || len(request.Gets) > 0) {
		db.charge(now, r, c == nil)
	}
	if c != nil {
		c.finishRead(now, r)
	}
	db.respond(request, r)
}

func (db *Database) checkReadTime(now, at time.Duration) trace.Status {
	switch {
	case at > max(now, db.clock):
		return invalid("The requested 'read_time' cannot be in the future.")
	case at < now-db.options.Retention:
		return trace.Status{Code: trace.FailedPrecondition, Message: "The requested 'read_time' is too old."}
	}
	return trace.Status{}
}

func (db *Database) charge(now time.Duration, r *Response, alone bool) {
	reading := &db.reading
	if r.Established {
		r.Rows, r.Splits = reading.Rows, 1
		return
	}
	outcome := db.cluster.Read(now, &reading.Read)
	if r.Rows = reading.Rows; outcome.Bottleneck < len(r.Rows) {
		r.Bottleneck = r.Rows[outcome.Bottleneck]
	} else {
		span := &reading.Spans[outcome.Bottleneck-len(r.Rows)]
		r.Bottleneck = keyspace.Row{Space: span.Space, Key: span.From, Change: keyspace.Read}
	}
	if db.served(r, outcome, errReadOverloaded) && !reading.Stale && !db.options.Instant {
		if r.End = max(r.End, reading.readyAt); r.Mobile && alone && db.watching != nil {
			r.End = db.awaitChangelog(r.Rows, r.End)
		}
	}
}

func (db *Database) lookUp(gets []Get, r *Response, locker *call) bool {
	reading := &db.reading
	for i := range gets {
		get := &gets[i]
		record := db.store.Find(get.Collection, get.Name)
		if locker != nil { // even a document that is not there must stay that way
			if record = db.store.Open(get.Collection, get.Name); !locker.acquireToRead(db.lockOf(get.Collection, record)) {
				return false
			}
		}
		if record != nil {
			reading.readyAt = max(reading.readyAt, record.ReadyAt)
		}
		if !r.addDocument(get.Name, record.At(reading.at)).Exists {
			r.Missing++
		}
		reading.addRow(get.Collection, get.Name)
	}
	return true
}

func (r *reading) addRow(c *keyspace.Collection, name document.Name) {
	r.Rows = append(r.Rows, keyspace.Row{})
	row := &r.Rows[len(r.Rows)-1]
	row.Space, row.Key, row.Change = c.Documents, c.Key(name), keyspace.Read
}

func (db *Database) newScan(q *query.Query) *trace.Scan {
	scan := &db.reading.scan
	*scan = trace.Scan{Kind: trace.KindOf(q), Collection: q.Collection, Shape: q.AppendShape(scan.Shape[:0]), RangeFields: q.RangeFields()}
	return scan
}

func (db *Database) query(request *Request, r *Response, locker *call) bool {
	q := request.Query
	plan, err := db.planner.Plan(q)
	if missing, ok := errors.AsType[*query.MissingIndex](err); ok {
		r.Status, r.Scan.MissingIndexes = missingIndexStatus(missing.Indexes[0]), missing.Indexes
		return true
	} else if err != nil {
		r.Status = invalid("%v", err)
		return true
	}
	if request.PlanOnly {
		r.Indexes = plan.Spaces()
		return true
	}
	reading := &db.reading
	result := &reading.result
	plan.Run(db.indexOf, reading.at, result)

	reading.fields = reading.fields[:0]
	for i := range result.Matches {
		match := &result.Matches[i]
		collection := db.layout.CollectionOf(match.Name)
		if locker != nil && !locker.acquireToRead(db.lockOf(collection, match.Record)) {
			return false
		}
		reading.readyAt = max(reading.readyAt, match.ReadyAt)
		reading.addRow(collection, match.Name)
		d := r.addDocument(match.Name, match.Record.At(reading.at))
		if d.Exists, d.Position, d.Distance = true, match.Position, match.Distance; q.Select != nil {
			start := len(reading.fields)
			reading.fields = document.AppendSelected(reading.fields, d.Fields, q.Select)
			d.Fields = reading.fields[start:]
		}
	}
	for i := range result.Spans {
		r.Scan.Entries += result.Spans[i].Entries
		r.Scan.Tombstones += result.Spans[i].Tombstones
		if locker != nil {
			locker.lockRange(&result.Spans[i])
		}
	}
	r.Scan.Spans, r.Scan.Skipped, r.Aggregates, r.Position = result.Spans, result.Skipped, result.Aggregates, result.Position
	if reading.Spans = result.Spans; len(q.Aggregations) == 0 {
		reading.Skipped = result.Skipped
	}
	return true
}

// indexOf returns a space's entries, and builds them if this is their first use.
func (db *Database) indexOf(space *keyspace.Space) *store.Index {
	if index := db.store.Index(space); index != nil {
		return index
	}
	return db.store.Build(space, db.layout.Group(space.Collection))
}

// Prepare keeps, from now on, the indexes that queries like q read, and returns
// them. That is the only way to have them for a discarded collection, or with
// tombstones older than the retention.
func (db *Database) Prepare(q *query.Query) []*keyspace.Space {
	plan, err := db.planner.Plan(q)
	if err != nil {
		return nil // running it will say why
	}
	spaces := plan.Spaces()
	for _, space := range spaces {
		db.indexOf(space)
	}
	return spaces
}
