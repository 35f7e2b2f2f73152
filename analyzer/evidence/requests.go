package evidence

import (
	"cmp"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// observeWrite takes in a write, even one that was refused.
func (c *Collector) observeWrite(write *trace.Write) {
	of := c.space(write.Rows[0].Space).collection
	if of.Largest = max(of.Largest, write.Size); write.Entries > of.MostEntries {
		of.MostEntries, of.Widest, of.EntriesGained = write.Entries, write.Widest, 0
		for i := 1; write.Rows[0].Change == keyspace.Update && i < len(write.Rows); i++ {
			of.EntriesGained += cmp.Compare(write.Rows[i].Growth, 0)
		}
	}
	if c.due(of) {
		c.inspectWrite(of, write)
	}
}

// travel leaves out mobile clients, which are wherever their users are.
func (c *collection) travel(event *trace.Event) {
	if event.Distance == 0 || event.Mobile || !event.Applied() || event.Listening != 0 {
		return
	}
	c.Trips++
	c.Distance += event.Distance
	c.Latency += event.End - event.Start + event.LockWait
	if event.Locked > 0 {
		c.LockedTrips++
	}
}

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
	if event.Locked > of.MostLocked {
		if of.MostLocked, of.LockedBy = event.Locked, ""; event.Scan != nil {
			of.LockedBy = string(event.Scan.Shape)
		}
	}
	if !event.Stale && event.Locked == 0 && !event.Mobile && event.Listening == 0 {
		of.StrongReads++
		of.LeaderTrips += event.LeaderTrip
	}
	if event.Op == trace.Query {
		c.observeQuery(event)
		return
	}
	if of.Lookups += int64(len(event.Rows)); c.due(of) {
		c.inspectName(of, &event.Rows[len(event.Rows)-1])
	}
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
	q.Returned += int64(len(event.Rows) + event.Unnamed)
	if q.Aggregates = scan.Kind == trace.Aggregates; !q.Aggregates {
		q.Skipped, q.MostSkipped = q.Skipped+int64(scan.Skipped), max(q.MostSkipped, scan.Skipped)
	}
	if scan.Tombstones > 0 {
		q.Tombstones.raise(c.window, float64(scan.Tombstones))
	}
	c.observeIndexes(q, scan)
}

func (c *Collector) observeIndexes(q *Query, scan *trace.Scan) {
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
