// Package cluster models the servers under a database: key ranges called
// splits, the queue at each, and the balancer that divides and merges them.
//
// It knows keys and costs and nothing else. Waiting is computed, never
// performed: work starts when its split is free and ends one cost later.
package cluster

import (
	"cmp"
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
	markStep   int64
	rehearsing bool
	census     census

	// The request being costed.
	request, document uint64
	marksDue          bool
	outcome           Outcome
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
		markStep:   profile.SplitSize / marksPerSplit,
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

// Outcome is what became of a request. It is valid until the next.
type Outcome struct {
	End          time.Duration
	Verdict      Verdict
	Participants int
	// Wait is the longest queue that it met. If that was too long, Bottleneck is
	// its first row there; locked rows, and a read's spans, are numbered on from the rows.
	Wait       time.Duration
	Bottleneck int
	// LeaderTrip is what a read spent on being strong.
	LeaderTrip time.Duration
}

// Commit charges a commit's rows to their splits, atomically: if any of them
// is too far behind, none does the work. Splits that hold only locked rows
// have none to do, but still take part.
func (c *Cluster) Commit(now time.Duration, rows, locked []keyspace.Row) *Outcome {
	c.Advance(now)
	c.assign(rows)
	for i := range locked {
		c.join(c.locate(locked[i].Space, locked[i].Key), len(rows)+i, 0)
	}
	outcome := c.enqueue(now, false)
	if outcome.Verdict == Served {
		c.markAll(rows)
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
	request, document, participants := c.request+1, c.document, c.participants[:0]
	documentCost, rowCost := c.profile.DocumentCost, c.profile.RowCost
	for i := range rows {
		row := &rows[i]
		if c.isStale(row.Space) { // route, spared the call
			c.buildRoute(row.Space)
		}
		r := &c.routes[row.Space.ID]
		s := r.splits[r.find(row.Key)]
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
	c.request, c.document, c.participants = request, document, participants
}

func (s *split) queue(stale bool) *time.Duration {
	if stale {
		return &s.followersFreeAt
	}
	return &s.freeAt
}

func (c *Cluster) enqueue(now time.Duration, stale bool) *Outcome {
	outcome := &c.outcome
	*outcome = Outcome{}
	if c.down(now) {
		outcome.End, outcome.Verdict = now, Unavailable
		return outcome
	}
	latest, limit := now, c.profile.QueueLimit
	for _, s := range c.participants {
		latest = max(latest, *s.queue(stale))
		if s.demand += s.cost; s.demand > c.busyDemand && !s.watched {
			c.watch(s)
		}
	}
	if latest-now > limit {
		*outcome = c.refusal(now, stale)
		return outcome
	}
	end, full := now, false
	if !c.rehearsing {
		for _, s := range c.participants {
			queue := s.queue(stale)
			*queue = max(*queue, now) + s.cost
			end = max(end, *queue)
			full = s.grow(c.markStep) || full
		}
	}
	c.marksDue = full
	outcome.End, outcome.Participants, outcome.Wait = end, len(c.participants), latest-now
	return outcome
}

func (c *Cluster) refusal(now time.Duration, stale bool) Outcome {
	slowest := slices.MaxFunc(c.participants, func(a, b *split) int { return cmp.Compare(*a.queue(stale), *b.queue(stale)) })
	limit, verdict := c.profile.QueueLimit, Overloaded
	if now < slowest.electedAt+limit {
		verdict = Unavailable // the queue is the election's doing
	}
	return Outcome{End: now + limit, Verdict: verdict, Participants: len(c.participants), Wait: limit, Bottleneck: slowest.firstRow}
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
