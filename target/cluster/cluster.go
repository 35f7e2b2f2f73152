// Package cluster models the servers under a database: key ranges called
// splits, the queue at each, and the balancer that divides and merges them.
//
// It knows keys and costs and nothing else. Waiting is computed, never
// performed: work starts when its split is free and ends one cost later.
package cluster

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/sample"
)

// Cluster is the splits of one database. Calls must come in time order.
type Cluster struct {
	profile model.Profile
	jitter  jitter
	splits  []*split // in key order; the first starts at ""
	routes  []route  // by space ID
	version int      // rises whenever splits changes

	nextCheck  time.Duration
	busyDemand time.Duration
	rehearsing bool

	// The request being costed.
	request, document uint64
	owners            []*split // by row
	participants      []*split
}

// split is a contiguous range of rows, served by one queue.
type split struct {
	// The last request and document that touched it, and what that request asks.
	request, document uint64
	cost              time.Duration
	growth            int64
	firstRow          int

	freeAt time.Duration
	demand time.Duration // work asked for in this second, refused or not

	// While a split is busy it is watched: its keys are sampled to find a cut.
	watched       bool
	keys          sample.Sampler
	watchedSince  time.Duration
	watchedDemand time.Duration

	start    string
	neededAt time.Duration // when load last justified the cut at start
	size
}

// New returns an empty database, which is one split, at the given time.
func New(profile model.Profile, seed random.Stream, now time.Duration) *Cluster {
	return &Cluster{
		profile:    profile,
		jitter:     newJitter(profile.Jitter, seed),
		splits:     []*split{{freeAt: now}},
		version:    1,
		nextCheck:  now + checkInterval,
		busyDemand: time.Duration(profile.BusyShare * float64(checkInterval)),
	}
}

// Splits is the number of splits.
func (c *Cluster) Splits() int { return len(c.splits) }

// Outcome is what became of a request.
type Outcome struct {
	End          time.Duration
	Refused      bool
	Participants int
	// Wait is the longest queue that it met, and Bottleneck is its first row there.
	Wait       time.Duration
	Bottleneck int
}

// Commit charges a commit's rows to their splits, atomically: if any of them
// is too far behind, none does the work.
func (c *Cluster) Commit(now time.Duration, rows []keyspace.Row) Outcome {
	c.Advance(now)
	c.assign(rows)
	outcome := c.enqueue(now)
	if !outcome.Refused {
		c.grow(rows)
		outcome.End += c.commitTime(outcome.Participants)
	}
	return outcome
}

// assign finds the splits that own rows, and what each is asked to do. The
// rows of one document are together, and its own row is the first.
func (c *Cluster) assign(rows []keyspace.Row) {
	// A loop of its own lets the processor overlap the searches.
	owners := slices.Grow(c.owners[:0], len(rows))[:len(rows)]
	for i := range rows {
		owners[i] = c.locate(rows[i].Space, rows[i].Key)
	}
	request, document, participants := c.request+1, c.document, c.participants[:0]
	documentCost, rowCost := c.profile.DocumentCost, c.profile.RowCost
	for i, s := range owners {
		row := &rows[i]
		if row.Space.Index == nil {
			document++
		}
		switch {
		case s.request != request:
			s.request, s.document, s.firstRow = request, document, i
			s.cost, s.growth = documentCost+rowCost, int64(row.Growth)
			participants = append(participants, s)
		case s.document != document:
			s.document = document
			s.cost += documentCost
			fallthrough
		default:
			s.cost += rowCost
			s.growth += int64(row.Growth)
		}
		if s.watched && s.keys.Due() {
			s.keys.Add(row.Space.Prefix, row.Key, int64(row.Space.Region))
		}
	}
	c.request, c.document, c.owners, c.participants = request, document, owners, participants
}

func (c *Cluster) enqueue(now time.Duration) Outcome {
	latest, bottleneck := now, 0
	for _, s := range c.participants {
		if s.demand += s.cost; s.demand > c.busyDemand && !s.watched {
			c.watch(s)
		}
		if s.freeAt > latest {
			latest, bottleneck = s.freeAt, s.firstRow
		}
	}
	wait, end := latest-now, now
	if wait > c.profile.QueueLimit {
		return Outcome{now + c.profile.QueueLimit, true, len(c.participants), c.profile.QueueLimit, bottleneck}
	}
	for i := 0; i < len(c.participants) && !c.rehearsing; i++ {
		s := c.participants[i]
		s.freeAt = max(s.freeAt, now) + s.cost
		end = max(end, s.freeAt)
	}
	return Outcome{end, false, len(c.participants), wait, bottleneck}
}

// Rehearse starts or ends a warm-up. During one, requests are counted but
// neither queued nor stored, and a busy split divides every second, so half a
// minute of traffic leaves the splits that long traffic would.
func (c *Cluster) Rehearse(on bool) {
	c.rehearsing = on
	for _, s := range c.splits {
		s.watched, s.demand = false, 0
	}
}
