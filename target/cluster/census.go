package cluster

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/trace"
)

// census is the last second in which the splits had work.
type census struct {
	trace.Census
	version int // of the splits that Starts lists
	fresh   bool
}

// count takes a census of the second that ends now. An idle second has none,
// so the request that follows a busy one always finds it.
func (c *Cluster) count(now time.Duration) {
	if !slices.ContainsFunc(c.splits, func(s *split) bool { return s.demand > 0 }) {
		return
	}
	if c.census.version != c.version {
		c.census.version, c.census.Starts = c.version, make([]string, len(c.splits))
		for i, s := range c.splits {
			c.census.Starts[i] = s.start
		}
	}
	c.census.fresh, c.census.Middle, c.census.Demand = true, now-checkInterval/2, c.census.Demand[:0]
	for _, s := range c.splits {
		c.census.Demand = append(c.census.Demand, s.demand)
	}
}

// TakeCensus returns the latest census, or nil if that has been taken already.
func (c *Cluster) TakeCensus() *trace.Census {
	if !c.census.fresh {
		return nil
	}
	c.census.fresh = false
	return &c.census.Census
}
