package cluster

import (
	"math"
	"math/bits"
	"sort"
	"strings"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/sample"
)

// route finds the split for a key of one space. Every row of every request
// comes through here, so it searches integers and rarely compares bytes.
type route struct {
	version int
	shared  string   // what all the cuts begin with
	heads   []uint64 // the eight bytes of each cut that follow shared, padded to a power of four
	cuts    []string // the starts of splits[1:], without the space's prefix
	splits  []*split
}

func (c *Cluster) locate(space *keyspace.Space, key []byte) *split {
	r := c.route(space)
	return r.splits[r.find(key)]
}

func (c *Cluster) route(space *keyspace.Space) *route {
	if space.ID >= len(c.routes) || c.routes[space.ID].version != c.version {
		c.buildRoute(space)
	}
	return &c.routes[space.ID]
}

// find returns an index into r.splits.
func (r *route) find(key []byte) int {
	if len(r.cuts) == 0 {
		return 0
	}
	if n := len(r.shared); len(key) < n || string(key[:n]) != r.shared {
		if string(key) < r.shared {
			return 0
		}
		return len(r.cuts)
	}
	head := sample.Head(key[len(r.shared):])
	at := min(countUpTo(r.heads, head), len(r.cuts))
	if at > 0 && r.heads[at-1] == head {
		at = r.breakTie(key, head, at)
	}
	return at
}

// countUpTo is the number of heads that are at most head. No branch depends on
// the data, since random keys would mispredict half of them, and each round
// makes three comparisons that do not wait for each other.
func countUpTo(heads []uint64, head uint64) int {
	base := 0
	for step := len(heads) / 4; step > 0; step /= 4 {
		_, first := bits.Sub64(head, heads[base+step-1], 0)
		_, second := bits.Sub64(head, heads[base+2*step-1], 0)
		_, third := bits.Sub64(head, heads[base+3*step-1], 0)
		base += step * int(3-first-second-third)
	}
	return base
}

// breakTie searches the cuts before end whose head is the same as key's.
func (r *route) breakTie(key []byte, head uint64, end int) int {
	low := 0
	if head > 0 {
		low = countUpTo(r.heads, head-1)
	}
	for low < end {
		if middle := (low + end) / 2; r.cuts[middle] <= string(key) {
			low = middle + 1
		} else {
			end = middle
		}
	}
	return low
}

func (c *Cluster) buildRoute(space *keyspace.Space) {
	for len(c.routes) <= space.ID {
		c.routes = append(c.routes, route{})
	}
	r := &c.routes[space.ID]
	first := sort.Search(len(c.splits), func(i int) bool { return c.splits[i].start > space.Prefix }) - 1
	r.version, r.heads, r.cuts, r.splits = c.version, r.heads[:0], r.cuts[:0], append(r.splits[:0], c.splits[first])
	for _, s := range c.splits[first+1:] {
		cut, inside := strings.CutPrefix(s.start, space.Prefix)
		if !inside {
			break
		}
		r.cuts, r.splits = append(r.cuts, cut), append(r.splits, s)
	}
	if len(r.cuts) > 0 {
		r.shared = r.cuts[0][:sample.CommonPrefix([]byte(r.cuts[0]), []byte(r.cuts[len(r.cuts)-1]))]
	}
	for _, cut := range r.cuts {
		r.heads = append(r.heads, sample.Head([]byte(cut[len(r.shared):])))
	}
	for size := 1 << ((bits.Len(uint(len(r.cuts))) + 1) &^ 1); len(r.heads) < size; {
		r.heads = append(r.heads, math.MaxUint64)
	}
}
