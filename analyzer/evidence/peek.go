package evidence

import (
	"maps"
	"slices"
	"time"
)

// Peek returns the evidence so far, and leaves the collector running. Rates go up to the last whole
// Window. It shares the collector's memory, so it is valid only until the next event.
func (c *Collector) Peek(now time.Duration) *Evidence {
	c.advance(now)
	seen := c.evidence
	if seen.Duration, seen.Starts = now, map[int]int64{}; c.window > 0 {
		seen.Duration = time.Duration(c.window) * Window
	}
	for flow, starts := range c.starts {
		seen.Starts[flow] = starts
	}
	for _, id := range slices.Sorted(maps.Keys(c.collections)) {
		seen.Collections = append(seen.Collections, &c.collections[id].Collection)
	}
	return &seen
}
