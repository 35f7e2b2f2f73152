package cluster

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/random"
)

const (
	zones = 3
	// With a replica gone, a majority has to wait for the slower of the others.
	degradedFactor = 1.5
)

// replicas models replication as time and availability. No consensus protocol runs.
type replicas struct {
	location      model.Location
	jitter        jitter
	round         time.Duration // to a majority
	leaderTrip    time.Duration
	downUntil     time.Duration
	degradedUntil time.Duration
}

func newReplicas(profile model.Profile, location model.Location, seed random.Stream) replicas {
	r := replicas{location, newJitter(profile.Jitter, seed), profile.ReplicationRound, profile.LeaderRoundTrip, math.MinInt64, math.MinInt64}
	if location == model.MultiRegion {
		r.round += profile.RegionRoundTrip
		r.leaderTrip += profile.RegionRoundTrip
	}
	return r
}

func (r *replicas) down(now time.Duration) bool { return now < r.downUntil }

// commitTime is what a commit takes once its splits have done their work. One
// split replicates it in a single round. Several must first prepare.
func (c *Cluster) commitTime(now time.Duration, participants int) time.Duration {
	round := c.round
	if now < c.degradedUntil {
		round = time.Duration(float64(round) * degradedFactor)
	}
	total := c.profile.CommitWait + c.jitter.vary(round)
	if participants > 1 {
		total += c.jitter.vary(round) + time.Duration(participants-1)*c.profile.ParticipantCost
	}
	return total
}

// Suffer begins a fault, at its time. Each split that loses its leader stops
// until it has elected another; stale reads go on.
func (c *Cluster) Suffer(fault model.Fault) {
	c.Advance(fault.At)
	from, end := fault.At, fault.At+fault.For
	switch {
	case fault.Kind == model.RegionLost && c.location == model.Regional:
		c.downUntil, from = max(c.downUntil, end), end
	case fault.Kind != model.Restart:
		c.degradedUntil = max(c.degradedUntil, end)
	}
	for i, s := range c.splits {
		if fault.Kind != model.ZoneLost || i%zones == 0 {
			s.electedAt = from + c.jitter.vary(c.profile.ElectionTime)
			s.freeAt = max(s.freeAt, s.electedAt)
		}
	}
}
