package evidence

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

func (c *Collector) observeCommit(event *trace.Event, fresh bool) {
	for i := range event.Writes {
		rows := event.Writes[i].Rows
		documents := c.space(rows[0].Space)
		if fresh && rows[0].Change != keyspace.Insert && documents.written.Due() {
			documents.written.Add("", rows[0].Key, 0)
		}
		if event.Splits > 0 {
			c.observeRows(documents, rows, event.Start, c.countsInRates(event))
		}
		if event.Applied() {
			documents.collection.Held += event.Held
			documents.collection.Commits++
			documents.Written.addHold(rows[0].Key, event.Held)
		}
	}
	if len(event.Writes) > LargeCommit && event.Splits > 0 {
		// The middle write, since a large batch often has one other write at either end.
		w := &c.space(event.Writes[len(event.Writes)/2].Rows[0].Space).collection.Writing
		if w.LargeCommits++; len(event.Writes) >= w.CommitDocuments {
			w.CommitDocuments, w.CommitSplits, w.CommitTime = len(event.Writes), event.Splits, event.End-event.Start-event.Wait
		}
	}
}

func (c *Collector) observeRead(event *trace.Event, fresh bool) {
	var of *collection
	for i := range event.Rows {
		documents := c.space(event.Rows[i].Space)
		if of = documents.collection; fresh && documents.read.Due() {
			documents.read.Add("", event.Rows[i].Key, 0)
		}
	}
	if event.Op == trace.Query {
		of = c.collection(event.Scan.Collection)
	}
	if of == nil || !event.Applied() {
		return
	}
	of.MostLocked = max(of.MostLocked, event.Locked)
	if !event.Stale && event.Locked == 0 && !event.Mobile && event.Listening == 0 {
		of.StrongReads++
		of.LeaderTrips += event.LeaderTrip
	}
	if event.Op == trace.Query {
		c.observeQuery(event)
		return
	}
	of.Lookups += int64(len(event.Rows))
	if fresh && event.Locked == 0 { // a transaction that checks before it creates is no waste
		of.missing += int64(event.Missing)
	}
	if chain := event.Follows + 1; chain >= LongChain {
		if of.LongestChain = max(of.LongestChain, chain); chain == LongChain {
			of.Chains++
			of.ChainedTime += (event.End - event.Start - of.ChainedTime) / time.Duration(of.Chains)
		}
	}
}

func (c *Collector) observeQuery(event *trace.Event) {
	scan := event.Scan
	q := c.query(scan)
	q.Count++
	q.Returned += int64(len(event.Rows))
	if q.Aggregates = scan.Kind == trace.Aggregates; !q.Aggregates {
		q.Skipped, q.MostSkipped = q.Skipped+int64(scan.Skipped), max(q.MostSkipped, scan.Skipped)
	}
	if scan.Tombstones > 0 {
		q.Tombstones.raise(c.window, float64(scan.Tombstones))
	}
	for i := range scan.Spans {
		if space := scan.Spans[i].Space; !slices.Contains(q.Spaces, space) {
			q.Spaces, c.space(space).Queried = append(q.Spaces, space), true
		}
	}
}

func (c *Collector) query(scan *trace.Scan) *Query {
	q := c.queries[string(scan.Shape)]
	if q == nil {
		q = &Query{Shape: string(scan.Shape)}
		of := c.collection(scan.Collection)
		c.queries[q.Shape], of.Queries = q, append(of.Queries, q)
	}
	return q
}

// Needed returns the indexes that the collection's queries lacked, or had assumed.
func (c *Collection) Needed() []index.Definition {
	var needed []index.Definition
	for _, q := range c.Queries {
		needed = append(needed, q.MissingIndexes...)
		for _, space := range q.Spaces {
			if space.Assumed {
				needed = append(needed, *space.Index)
			}
		}
	}
	return needed
}
