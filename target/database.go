// Package target is the reference database: Firestore's data model and limits
// on top of a model of its splits.
//
// It is single-threaded and reads no clock. Each call is told the time, and the
// outcome says when the request ends.
package target

import (
	"time"

	"github.com/firedrill/firedrill/target/cluster"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// Options configures a database.
type Options struct {
	Profile model.Profile
	Indexes *index.Config
	Seed    random.Stream
	// Start is the time of the first call, or earlier.
	Start time.Duration
	// Observe is told of every request.
	Observe func(*trace.Event)
}

// Database is one Firestore database. Calls must come in time order.
type Database struct {
	options    Options
	layout     *keyspace.Layout
	cluster    *cluster.Cluster
	store      *store.Store
	discarded  []bool // by space ID
	rehearsing bool

	// Scratch space for the request at hand.
	event    trace.Event
	mutation keyspace.Mutation
	census   keyspace.Mutation
	staged   []stagedWrite
	latest   map[*store.Record]int
	edited   []byte
}

// New returns an empty database.
func New(options Options) *Database {
	return &Database{
		options: options,
		layout:  keyspace.NewLayout(options.Indexes),
		cluster: cluster.New(options.Profile, options.Seed, options.Start),
		store:   store.New(),
		latest:  map[*store.Record]int{},
	}
}

// Collection returns the collections at a pattern such as "users/*/events".
func (db *Database) Collection(pattern string) *keyspace.Collection {
	return db.layout.Collection(pattern)
}

// Discard promises that no name in c is ever used twice. Writes to it cost
// what they would have, but nothing is kept.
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
// they change no data.
func (db *Database) Rehearse(now time.Duration, on bool) {
	db.cluster.Advance(now)
	db.cluster.Rehearse(on)
	db.rehearsing = on
}
