package cluster

import (
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
)

// followers is how many replicas share a split's stale reads.
const followers = zones - 1

// Read is what a lookup or a query touches. It has at least one row or span.
type Read struct {
	Rows  []keyspace.Row
	Spans []keyspace.Span
	// Skipped is the documents that an offset passed over. They are charged
	// where the scan began.
	Skipped int
	Stale   bool
}

// Read charges a read to the splits that it touches.
func (c *Cluster) Read(now time.Duration, read *Read) *Outcome {
	c.Advance(now)
	c.request++
	c.participants = c.participants[:0]
	for i := range read.Rows {
		row := &read.Rows[i]
		s := c.locate(row.Space, row.Key)
		if !c.join(s, i, c.profile.ReadCost) {
			s.cost += c.profile.FetchCost
		}
		s.sample(row.Space, row.Key)
	}
	// A scan takes its splits one after another, where lookups go to all at once.
	var inTurn time.Duration
	for i := range read.Spans {
		work := time.Duration(read.Spans[i].Entries+read.Spans[i].Tombstones) * c.profile.ScanCost
		if i == 0 {
			work += time.Duration(read.Skipped) * c.profile.FetchCost
		}
		inTurn = max(inTurn, c.scan(&read.Spans[i], len(read.Rows)+i, work))
	}
	if read.Stale {
		for _, s := range c.participants {
			s.cost /= followers
		}
	}
	outcome := c.enqueue(now, read.Stale)
	if outcome.Verdict != Served {
		return outcome
	}
	if !read.Stale {
		outcome.LeaderTrip = c.jitter.vary(c.leaderTrip)
	}
	// The server that gathers the answers handles each in turn.
	outcome.End += inTurn + outcome.LeaderTrip + time.Duration(outcome.Participants-1)*c.profile.ReadCost
	return outcome
}

// scan spreads work evenly over the splits of a span. It returns the time that
// the work takes beyond the share of one.
func (c *Cluster) scan(span *keyspace.Span, number int, work time.Duration) time.Duration {
	r := c.route(span.Space)
	first := r.find(span.From)
	splits := r.splits[first : max(r.find(span.To), first)+1]
	share := work / time.Duration(len(splits))
	for _, s := range splits {
		c.join(s, number, c.profile.ReadCost)
		s.cost += share
	}
	splits[0].sample(span.Space, span.From)
	return work - share
}

func (s *split) sample(space *keyspace.Space, key []byte) {
	if s.watched && s.keys.Due() {
		s.keys.Add(space.Prefix, key, space.Tag())
	}
}
