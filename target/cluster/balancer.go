package cluster

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/sample"
)

// The balancer looks at every split once a second.
//
//   - A busy split that holds several collections is cut at their borders at once.
//   - One that stays busy for SplitTime divides at the median of its sampled keys.
//   - One that has outgrown SplitSize divides at the middle of its data.
//   - Neighbours that one split could have served for all of MergeAfter merge.
//
// Nothing here asks whether keys are sequential. With rising keys the median is
// already history when the cut is made, so all the traffic lands on one side.
const (
	checkInterval = time.Second
	sampleLimit   = 64 // a sampler holds between half of this and all of it
)

// Advance runs the balancer up to now. One long step and many short ones leave
// the same splits.
func (c *Cluster) Advance(now time.Duration) {
	for c.nextCheck <= now {
		c.check(c.nextCheck)
		c.nextCheck += checkInterval
	}
}

func (c *Cluster) watch(s *split) {
	s.watched, s.watchedSince, s.watchedDemand = true, c.nextCheck-checkInterval, 0
	s.keys.Seed(c.request)
	s.keys.Reset(1, sampleLimit, math.MaxInt)
}

func (c *Cluster) check(now time.Duration) {
	c.count(now)
	var changed []*split // the new list, begun at the first change
	previous, previousDemand := c.splits[0], time.Duration(0)
	for i, s := range c.splits {
		demand := s.demand
		s.demand = 0
		// Half of busy, so that a merged split is not about to divide again.
		if demand+previousDemand > c.busyDemand/2 {
			s.neededAt = now
		}
		previousDemand = demand

		cuts := c.cutsFor(s, demand, now)
		merges := i > 0 && len(cuts) == 0 && now-s.neededAt >= c.profile.MergeAfter && previous.bytes+s.bytes < c.profile.SplitSize/2
		if changed == nil && (merges || len(cuts) > 0) {
			changed = append(make([]*split, 0, len(c.splits)+len(cuts)), c.splits[:i]...)
		}
		if merges {
			previous.freeAt = max(previous.freeAt, s.freeAt)
			previous.absorb(s.size)
			continue
		}
		if previous = s; changed != nil {
			changed = append(changed, s)
		}
		for _, cut := range cuts {
			previous = previous.divide(cut, now)
			changed = append(changed, previous)
		}
	}
	if changed != nil {
		c.splits = changed
		c.version++
	}
}

// cutsFor returns, in order, the keys at which s divides now.
func (c *Cluster) cutsFor(s *split, demand, now time.Duration) []string {
	if s.watched {
		s.watchedDemand += demand
		if cuts := borders(s.keys.Items()); len(cuts) > 0 {
			return cuts
		}
		if elapsed := now - s.watchedSince; elapsed >= c.profile.SplitTime || c.rehearsing {
			s.watched = false
			if float64(s.watchedDemand) > c.profile.BusyShare*float64(elapsed) {
				return median(s.keys.Items())
			}
		}
	}
	if s.bytes > c.profile.SplitSize && now%c.profile.SplitTime < checkInterval {
		return s.middle()
	}
	return nil
}

// divide cuts s at key and returns the upper part. Work already queued ends
// when it was going to, so both parts keep the backlog.
func (s *split) divide(key string, now time.Duration) *split {
	s.watched = false
	return &split{start: key, freeAt: s.freeAt, followersFreeAt: s.followersFreeAt, electedAt: s.electedAt, neededAt: now, size: s.size.divide(key)}
}

// borders returns a cut between each two collections that lie side by side in
// the sample. A subcollection that is scattered among its parents has none.
func borders(items []sample.Item) []string {
	region := func(item sample.Item) int64 { return keyspace.RegionOf(item.Tag) }
	if !slices.ContainsFunc(items, func(item sample.Item) bool { return region(item) != region(items[0]) }) {
		return nil
	}
	items = slices.Clone(items)
	sample.Sort(items)
	stretches := map[int64]int{}
	for i, item := range items {
		if i == 0 || region(item) != region(items[i-1]) {
			stretches[region(item)]++
		}
	}
	var cuts []string
	for i := 1; i < len(items); i++ {
		if left, right := region(items[i-1]), region(items[i]); left != right && stretches[left] == 1 && stretches[right] == 1 {
			cuts = append(cuts, separator(items[i-1].Key, items[i].Key))
		}
	}
	return cuts
}

func separator(left, right []byte) string { return string(right[:sample.CommonPrefix(left, right)+1]) }

// median returns a cut near the middle of the sample: between two indexes if
// they meet there, and otherwise at a key. A single row cannot be divided.
func median(items []sample.Item) []string {
	sample.Sort(items)
	middle := len(items) / 2
	for distance := range len(items) / 4 {
		for _, at := range []int{middle - distance, middle + distance} {
			if items[at-1].Tag != items[at].Tag {
				return []string{separator(items[at-1].Key, items[at].Key)}
			}
		}
	}
	for _, item := range items[middle:] {
		if !bytes.Equal(item.Key, items[0].Key) {
			return []string{string(item.Key)}
		}
	}
	return nil
}
