package cluster

import (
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
	heads   []uint64 // the eight bytes of each cut that follow shared
	cuts    []string // the starts of splits[1:], without the space's prefix
	splits  []*split
}

func (c *Cluster) locate(space *keyspace.Space, key []byte) *split {
	if space.ID >= len(c.routes) || c.routes[space.ID].version != c.version {
		c.buildRoute(space)
	}
	r := &c.routes[space.ID]
	if len(r.heads) == 0 {
		return r.splits[0]
	}
	if n := len(r.shared); len(key) < n || string(key[:n]) != r.shared {
		if string(key) < r.shared {
			return r.splits[0]
		}
		return r.splits[len(r.heads)]
	}
	head := sample.Head(key[len(r.shared):])
	at := countUpTo(r.heads, head)
	if at > 0 && r.heads[at-1] == head {
		at = r.breakTie(key, head, at)
	}
	return r.splits[at]
}

// countUpTo is the number of heads that are at most head. It has no branch
// that depends on the data, since random keys would mispredict half of them.
func countUpTo(heads []uint64, head uint64) int {
	base := 0
	for n := len(heads); n > 1; {
		half := n / 2
		_, above := bits.Sub64(head, heads[base+half-1], 0)
		base += half & (int(above) - 1)
		n -= half
	}
	_, above := bits.Sub64(head, heads[base], 0)
	return base + 1 - int(above)
}

// breakTie searches the cuts before end whose head is the same as key's.
func (r *route) breakTie(key []byte, head uint64, end int) int {
	low := 0
	if head > 0 {
		low = countUpTo(r.heads[:end], head-1)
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
}
