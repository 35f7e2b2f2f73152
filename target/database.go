// Package target is the reference database: Firestore's data model, queries,
// transactions and limits, on top of a model of its splits.
//
// It is single-threaded and reads no clock. Each call is told the time, and the
// outcome says when the request ends. A commit takes effect at the moment it has
// its locks; until its end it keeps them, and strong reads of its documents wait.
package target

import (
	"time"

	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/cluster"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// Options configures a database.
type Options struct {
	Profile  model.Profile
	Location model.Location
	Faults   []model.Fault
	// Layout may be shared by databases that run on one clock, and whose events are to be taken together.
	Layout *keyspace.Layout
	// Realtime feeds a changelog, which listeners and mobile clients need.
	Realtime bool
	// Instant answers every request as soon as it has its locks. The model still
	// runs, but nothing waits for it and it refuses nothing.
	Instant bool
	// AssumeIndexes adds the index that a query lacks, instead of failing it.
	AssumeIndexes bool
	Seed          random.Stream

	// Epoch is the date at time 0.
	Epoch time.Time
	// No call comes before Start, and TTL deletes nothing after End.
	Start, End time.Duration
	// Retention is how far back reads may look.
	Retention time.Duration
	// Agenda receives the database's timers. The caller runs them when they are due.
	Agenda *agenda.Agenda
	// Observe is told of every request.
	Observe func(*trace.Event)
}

// Database is one Firestore database. Calls must come in time order.
type Database struct {
	options    Options
	layout     *keyspace.Layout
	planner    *query.Planner
	cluster    *cluster.Cluster
	store      *store.Store
	discarded  []bool // by space ID
	rehearsing bool

	// clock is the latest timestamp given out. Every later commit gets a greater one.
	clock time.Duration
	// now is the time of the call in progress, for callbacks from locks.
	now         time.Duration
	collectedAt time.Duration
	locks       lockTable
	watching    *watching // nil unless Realtime

	// Scratch space for the request at hand.
	response Response
	staging  staging
	reading  reading
}

// New returns an empty database.
func New(options Options) *Database {
	layout := options.Layout
	db := &Database{
		options:     options,
		layout:      layout,
		planner:     query.NewPlanner(layout, options.AssumeIndexes),
		cluster:     cluster.New(options.Profile, options.Location, options.Seed, options.Start),
		store:       store.New(options.Retention, options.Profile.TombstoneLife),
		clock:       options.Start,
		collectedAt: options.Start,
		locks:       lockTable{ranges: map[*keyspace.Space][]*rangeLock{}},
		staging:     staging{latest: map[*store.Record]int{}},
	}
	if options.Realtime {
		db.startWatching()
	}
	for _, fault := range options.Faults {
		options.Agenda.At(fault.At, agenda.Func(func(time.Duration) { db.suffer(fault) }))
	}
	return db
}

func (db *Database) suffer(fault model.Fault) {
	if db.cluster.Suffer(fault); fault.Kind == model.ZoneLost {
		return
	}
	db.locks.losses++
	for i := 0; db.watching != nil && i < len(db.watching.audiences); i++ {
		db.sendBackToPolling(fault.At, db.watching.audiences[i])
	}
}

// Submit runs a request that arrives at the given time.
func (db *Database) Submit(now time.Duration, request *Request) {
	if now-db.collectedAt >= time.Second {
		db.collectedAt = now.Truncate(time.Second)
		db.store.Collect(db.collectedAt)
	}
	switch t := request.Transaction; {
	case t != nil:
		t.submit(now, request)
	case request.Op != trace.Commit:
		db.read(now, request, nil)
	case !db.commit(now, request, nil):
		db.begin(now, implicit, nil).submit(now, request)
	}
}

// newResponse readies the scratch response.
func (db *Database) newResponse(now time.Duration, request *Request) *Response {
	r := &db.response
	writes, documents, previous, transformed := r.Writes[:0], r.Documents[:0], r.Previous[:0], r.Transformed[:0]
	*r = Response{}
	r.Writes, r.Documents, r.Previous, r.Transformed = writes, documents, previous, transformed
	r.Op, r.Origin, r.Start, r.End, r.Rehearsal = request.Op, request.Origin, now, now, db.rehearsing
	r.Transactional = request.Transaction != nil
	return r
}

func (db *Database) respond(request *Request, r *Response) {
	r.End = db.modelled(r.Start, r.End+db.options.Profile.ClientRoundTrip+request.Origin.Distance)
	r.Census = db.cluster.TakeCensus()
	db.options.Observe(&r.Event)
	request.Done(r)
}

// modelled returns the time that the model gives for something, unless answers are instant.
func (db *Database) modelled(now, at time.Duration) time.Duration {
	if db.options.Instant {
		return now
	}
	return at
}

// served copies what the cluster did into r, and reports whether it did the work.
func (db *Database) served(r *Response, outcome *cluster.Outcome, overloaded trace.Status) bool {
	if db.options.Instant {
		r.Splits = outcome.Participants
		return true
	}
	r.End, r.Splits, r.Wait, r.LeaderTrip = outcome.End, outcome.Participants, outcome.Wait, outcome.LeaderTrip
	switch outcome.Verdict {
	case cluster.Overloaded:
		r.Status, r.Overloaded = overloaded, true
	case cluster.Unavailable:
		r.Status = errUnavailable
	}
	return outcome.Verdict == cluster.Served
}

// Now returns a time, in whole microseconds, as of which every commit so far is visible.
func (db *Database) Now(now time.Duration) time.Duration {
	db.clock = max(db.clock, now/time.Microsecond*time.Microsecond)
	return db.clock
}

// Collection returns the collections at a pattern such as "users/*/events".
func (db *Database) Collection(pattern string) *keyspace.Collection {
	return db.layout.Collection(pattern)
}

// CollectionOf returns the collection that a document is in.
func (db *Database) CollectionOf(name document.Name) *keyspace.Collection {
	return db.layout.CollectionOf(name)
}

// Discard promises that no name in c is used twice, and that its documents are
// read only by queries outside transactions that need no more than their names.
// Requests cost what they would have, but the documents are not kept.
func (db *Database) Discard(c *keyspace.Collection) {
	for len(db.discarded) <= c.Documents.ID {
		db.discarded = append(db.discarded, false)
	}
	db.discarded[c.Documents.ID] = true
}

func (db *Database) keeps(c *keyspace.Collection) bool {
	return c.Documents.ID >= len(db.discarded) || !db.discarded[c.Documents.ID]
}

// Spaces returns the collections and indexes so far, by ID.
func (db *Database) Spaces() []*keyspace.Space { return db.layout.Spaces() }

// Splits returns the number of splits at the given time.
func (db *Database) Splits(now time.Duration) int {
	db.cluster.Advance(now)
	return db.cluster.Splits()
}

// Rehearse starts or ends a warm-up. Requests during one shape the splits, but
// they take no locks and change no data.
func (db *Database) Rehearse(now time.Duration, on bool) {
	db.cluster.Advance(now)
	db.cluster.Rehearse(on)
	if db.rehearsing = on; db.watching != nil {
		db.watching.changelog.Rehearse(now, on)
	}
}
