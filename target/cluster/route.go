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
	shared  string // what all the cuts begin with
	// The first eight bytes of shared, which are usually all of it.
	sharedHead, sharedMask uint64
	// heads has a headOf for what follows shared in each cut, padded to a power of two.
	heads  []int64
	cuts   []string // the starts of splits[1:], without the space's prefix
	splits []*split
}

// headOf drops a bit, so that the sign of a difference says which is lower.
func headOf(key []byte) int64 { return int64(sample.Head(key) >> 1) }

func (c *Cluster) locate(space *keyspace.Space, key []byte) *split {
	r := c.route(space)
	return r.splits[r.find(key)]
}

func (c *Cluster) route(space *keyspace.Space) *route {
	if c.isStale(space) {
		c.buildRoute(space)
	}
	return &c.routes[space.ID]
}

func (c *Cluster) isStale(space *keyspace.Space) bool {
	return space.ID >= len(c.routes) || c.routes[space.ID].version != c.version
}

// find returns an index into r.splits.
func (r *route) find(key []byte) int {
	if len(r.cuts) == 0 {
		return 0
	}
	if n := len(r.shared); len(key) < n || sample.Head(key)&r.sharedMask != r.sharedHead || n > 8 && string(key[:n]) != r.shared {
		if string(key) < r.shared {
			return 0
		}
		return len(r.cuts)
	}
	head := headOf(key[len(r.shared):])
	at := countBelow(r.heads, head)
	if r.heads[at] == head {
		at = r.breakTie(key, head, at)
	}
	return at
}

// countBelow is the number of heads that are lower than head. No branch depends
// on the data, since random keys would mispredict half of them.
func countBelow(heads []int64, head int64) int {
	count := 0
	for step := len(heads) >> 1; step > 0; step >>= 1 {
		count += step & int((heads[count+step-1]-head)>>63)
	}
	return count
}

// breakTie searches the cuts from low on whose head is the same as key's.
func (r *route) breakTie(key []byte, head int64, low int) int {
	end := len(r.cuts)
	if head < math.MaxInt64 {
		end = countBelow(r.heads, head+1)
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
	r.sharedHead, r.sharedMask = sample.Head([]byte(r.shared)), ^(math.MaxUint64 >> (8 * len(r.shared)))
	for _, cut := range r.cuts {
		r.heads = append(r.heads, headOf([]byte(cut[len(r.shared):])))
	}
	for size := 1 << bits.Len(uint(len(r.cuts))); len(r.heads) < size; {
		r.heads = append(r.heads, math.MaxInt64)
	}
}
