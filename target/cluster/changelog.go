package cluster

import (
	"math"
	"sort"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/random"
)

// Changelog models the ordered log of commits that listeners follow. Its shards
// are ranges of documents that divide under write load as splits do, but apart from them.
//
// A shard has passed a commit's timestamp once that commit and every earlier one
// on it has ended and been logged. Commits come in timestamp order, so that is
// simply when its queue is next free.
type Changelog struct {
	shards *Cluster
	// Divided is told the keys of each shard that has just been cut. An empty to is the end.
	Divided func(from, to string)
}

// NewChangelog returns a changelog of one shard.
func NewChangelog(profile model.Profile, seed random.Stream, now time.Duration) *Changelog {
	profile.SplitTime, profile.SplitSize = profile.ChangelogSplitTime, math.MaxInt64
	return &Changelog{shards: New(profile, model.Regional, seed, now)}
}

// Rehearse starts or ends a warm-up.
func (l *Changelog) Rehearse(now time.Duration, on bool) {
	l.shards.Advance(now)
	l.shards.Rehearse(on)
}

// Advance lets shards divide and merge, up to now.
func (l *Changelog) Advance(now time.Duration) {
	before, version := l.shards.splits, l.shards.version
	if l.shards.Advance(now); l.shards.version == version {
		return
	}
	for i, s := range before {
		to := ""
		if i+1 < len(before) {
			to = before[i+1].start
		}
		if count, _ := l.Cover(s.start, to); count > 1 {
			l.Divided(s.start, to)
		}
	}
}

// Log adds one document of a commit that ends at end.
func (l *Changelog) Log(row *keyspace.Row, end, cost time.Duration) {
	c := l.shards
	s := c.locate(row.Space, row.Key)
	if s.demand += cost; s.demand > c.busyDemand && !s.watched {
		c.request++
		c.watch(s)
	}
	if s.sample(row.Space, row.Key); !c.rehearsing {
		s.freeAt = max(s.freeAt, end) + cost
	}
}

// Cover returns how many shards hold the keys from one up to another, and when
// they will all have passed every commit so far. An empty to is the end.
func (l *Changelog) Cover(from, to string) (shards int, passedAt time.Duration) {
	all := l.shards.splits
	passedAt = math.MinInt64
	for _, s := range all[sort.Search(len(all), func(i int) bool { return all[i].start > from })-1:] {
		if shards > 0 && to != "" && s.start >= to {
			break
		}
		shards, passedAt = shards+1, max(passedAt, s.freeAt)
	}
	return shards, passedAt
}

// Vary draws a time around mean.
func (l *Changelog) Vary(mean time.Duration) time.Duration { return l.shards.jitter.vary(mean) }
