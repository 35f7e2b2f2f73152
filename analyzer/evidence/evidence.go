// Package evidence reduces a stream of events to the facts that rules judge.
// It sees keys, times and outcomes, and never a scenario.
package evidence

import (
	"time"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// Evidence is what was observed in a run.
type Evidence struct {
	Duration time.Duration
	Setting
	// Starts counts those of each flow, where that is known.
	Starts map[int]int64
	// Collections is by collection ID, in order.
	Collections []*Collection
}

// Collection is the traffic of one collection group.
type Collection struct {
	ID string
	// Operations counts queries and documents named, without retries. Burst is
	// the most in any one second, and Requests the calls that they came in.
	Operations, Burst Series
	Requests          int64
	// MainFlow is the flow that made most of the operations, and MainLead by how many more than the rest.
	MainFlow int
	MainLead int64
	// Earlier is the operations a second that it had long carried before the run.
	Earlier float64

	Spaces []*Space
	// Edges is those whose moving part is an ID or a field of this collection.
	Edges []*Edge
	// Overloads counts requests that failed in a queue at this collection's rows.
	Overloads int64

	Writing
	Reading
	Locking
	Travel
	Listened []*Listened
	Data
}

// Writing is what is known of a collection's writes.
type Writing struct {
	// Writes counts the documents that reached their splits, and Creates the new ones.
	Writes, Creates int64
	Deletes         int64
	Largest         int // the size of the largest document
	// The document with most index entries, counting writes refused for it.
	MostEntries int
	Widest      []trace.FieldEntries
	// EntriesGained is what that write added, if the document was there before.
	EntriesGained int
	// LargeCommits counts those with over LargeCommit documents. The rest is the largest's.
	LargeCommits                  int64
	CommitDocuments, CommitSplits int
	CommitTime                    time.Duration
}

// LargeCommit is the most documents in a commit that is not large.
const LargeCommit = 200

// Reading is what is known of a collection's reads.
type Reading struct {
	// Lookups counts documents asked for by name, and Missing those that were not there.
	Lookups int64
	Missing Series
	// StrongReads counts requests that could have been stale, and LeaderTrips is what they spent for not being so.
	StrongReads int64
	LeaderTrips time.Duration
	// Chains counts runs of at least LongChain lookups that were each awaited before the next.
	Chains       int64
	LongestChain int
	ChainedTime  time.Duration // of one lookup, on average
	Queries      []*Query
}

// LongChain is the fewest lookups in a row that count as a chain.
const LongChain = 5

// Query is the queries of one shape.
type Query struct {
	Shape  string
	Spaces []*keyspace.Space
	// Count is those that were served. The other counts are their totals.
	Count, Returned, Skipped int64
	MostSkipped              int
	// Tombstones is for each window the most that one query stepped over.
	Tombstones Series
	Aggregates bool
	// MissingIndexes is what Failed queries lacked.
	MissingIndexes []index.Definition
	Failed         int64
}

// Locking is what is known of the locks on a collection's documents.
type Locking struct {
	// MostLocked is the most documents that one transaction read and locked.
	MostLocked int
	// LockedBy is the shape of the query that took it there, or "" for a lookup.
	LockedBy string
	// MostChanged is the most documents that one transaction wrote.
	MostChanged int
	// Aborts counts transactions that were aborted at their first attempt, and GivenUp those of them that
	// were to have no other. Retries counts requests in later attempts.
	Aborts, GivenUp, Retries int64
	// Held is the total time for which Commits kept their documents locked, not counting queues.
	Held    time.Duration
	Commits int64
	// Conflicts counts requests that failed because of another transaction, and Lost
	// those that were not tried again. Contended is a row over which many did.
	Conflicts, Lost int64
	Contended       keyspace.Row
	// Overstayed is those of Lost whose own transaction passed the lock deadline.
	Overstayed int64
}

// Travel is the requests of servers that are some way from the database.
type Travel struct {
	// Trips counts them, and LockedTrips those made while holding locks.
	Trips, LockedTrips int64
	// Distance is their total time on the way, and Latency their total time.
	Distance, Latency time.Duration
}

// Space is the traffic of one collection's documents, or of one index.
type Space struct {
	*keyspace.Space
	Rows      int64 // written
	Queried   bool
	Overloads Overloads
	// Written and Read are the traffic to documents that exist.
	Written, Read Crowd
}

// Overloads is the requests that failed in a queue at a space's rows.
type Overloads struct {
	Count           int64
	First           time.Duration
	Lowest, Highest []byte
}
