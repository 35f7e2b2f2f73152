// Package cluster models the servers under a database: key ranges called
// splits, the queue at each, and the balancer that divides and merges them.
//
// It knows keys and costs and nothing else. Waiting is computed, never
// performed: work starts when its split is free and ends one cost later.
package cluster

import (
	"math"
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
	replicas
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
	// Stale reads queue at the followers, and need no leader.
	followersFreeAt time.Duration
	electedAt       time.Duration
	demand          time.Duration // work asked for in this second, refused or not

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
func New(profile model.Profile, location model.Location, seed random.Stream, now time.Duration) *Cluster {
	return &Cluster{
		profile:    profile,
		replicas:   newReplicas(profile, location, seed),
		splits:     []*split{{freeAt: now, followersFreeAt: now, electedAt: math.MinInt64 / 2}},
		version:    1,
		nextCheck:  now + checkInterval,
		busyDemand: time.Duration(profile.BusyShare * float64(checkInterval)),
	}
}

// Splits is the number of splits.
func (c *Cluster) Splits() int { return len(c.splits) }

// Verdict says whether a request was served.
type Verdict uint8

// The verdicts.
const (
	Served      Verdict = iota
	Overloaded          // a queue was too long
	Unavailable         // replicas were lost
)

// Outcome is what became of a request.
type Outcome struct {
	End          time.Duration
	Verdict      Verdict
	Participants int
	// Wait is the longest queue that it met. Bottleneck is its first row there;
	// locked rows, and a read's spans, are numbered on from the rows.
	Wait       time.Duration
	Bottleneck int
	// LeaderTrip is what a read spent on being strong.
	LeaderTrip time.Duration
}

// Commit charges a commit's rows to their splits, atomically: if any of them
// is too far behind, none does the work. Splits that hold only locked rows
// have none to do, but still take part.
func (c *Cluster) Commit(now time.Duration, rows, locked []keyspace.Row) Outcome {
	c.Advance(now)
	c.assign(rows)
	for i := range locked {
		c.join(c.locate(locked[i].Space, locked[i].Key), len(rows)+i, 0)
	}
	outcome := c.enqueue(now, false)
	if outcome.Verdict == Served {
		c.grow(rows)
		outcome.End += c.commitTime(now, outcome.Participants)
	}
	return outcome
}

// join makes s take part in the current request, and reports whether it is new to it.
func (c *Cluster) join(s *split, row int, cost time.Duration) bool {
	if s.request == c.request {
		return false
	}
	s.request, s.firstRow, s.cost, s.growth = c.request, row, cost, 0
	c.participants = append(c.participants, s)
	return true
}

// assign finds the splits that own rows, and what each is asked to do. The
// rows of one document are together, and its own row is the first.
func (c *Cluster) assign(rows []keyspace.Row) {
	// A loop of its own lets the processor overlap the searches.
	owners := slices.Grow(c.owners[:0], len(rows))[:len(rows)]
	for i := range rows {
		r := c.route(rows[i].Space)
		owners[i] = r.splits[r.find(rows[i].Key)]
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
			s.keys.Add(row.Space.Prefix, row.Key, row.Space.Tag())
		}
	}
	c.request, c.document, c.owners, c.participants = request, document, owners, participants
}

func (s *split) queue(stale bool) *time.Duration {
	if stale {
		return &s.followersFreeAt
	}
	return &s.freeAt
}

func (c *Cluster) enqueue(now time.Duration, stale bool) Outcome {
	if c.down(now) {
		return Outcome{End: now, Verdict: Unavailable}
	}
	latest, slowest, limit := now, c.participants[0], c.profile.QueueLimit
	for _, s := range c.participants {
		if s.demand += s.cost; s.demand > c.busyDemand && !s.watched {
			c.watch(s)
		}
		if freeAt := *s.queue(stale); freeAt > latest {
			latest, slowest = freeAt, s
		}
	}
	wait, end, verdict := latest-now, now, Served
	if wait > limit {
		wait, end, verdict = limit, now+limit, Overloaded
		if now < slowest.electedAt+limit {
			verdict = Unavailable // the queue is the election's doing
		}
	} else if !c.rehearsing {
		for _, s := range c.participants {
			queue := s.queue(stale)
			*queue = max(*queue, now) + s.cost
			end = max(end, *queue)
		}
	}
	return Outcome{End: end, Verdict: verdict, Participants: len(c.participants), Wait: wait, Bottleneck: slowest.firstRow}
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
