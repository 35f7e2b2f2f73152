package trace

import (
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
)

// The index entries that count as one read.
const (
	entriesPerRead       = 1000
	vectorEntriesPerRead = 100
)

// Billed returns what Firestore charges for. A write that changes nothing is
// billed, and so is a document that is not there; a failed request is not.
func (e *Event) Billed() (reads, writes, deletes int) {
	switch {
	case e.Op == Notify:
		reads = e.Delivery.Listeners * e.Delivery.Billed
	case !e.Applied() || e.Listening == Repoll:
	case e.Op == Lookup:
		reads = len(e.Rows)
	case e.Op == Query:
		reads = e.Scan.billed(len(e.Rows) + e.Unnamed)
	default:
		for i := range e.Writes {
			if e.Writes[i].Rows[0].Change == keyspace.Delete {
				deletes++
			}
		}
		reads, writes = e.Verified, len(e.Writes)-deletes
	}
	return reads, writes, deletes
}

func (s *Scan) billed(returned int) int {
	batches := func(size int) int { return (s.Entries + size - 1) / size }
	reads := returned + s.Skipped
	switch {
	case s.Kind == Aggregates:
		reads = batches(entriesPerRead)
	case s.Kind == Neighbours:
		reads += batches(vectorEntriesPerRead)
	case s.RangeFields > 1:
		reads += batches(entriesPerRead)
	}
	return max(reads, 1)
}

// KindOf returns what a query returns, which decides how it is billed.
func KindOf(q *query.Query) ScanKind {
	switch {
	case q.Nearest != nil:
		return Neighbours
	case len(q.Aggregations) > 0:
		return Aggregates
	}
	return Documents
}
