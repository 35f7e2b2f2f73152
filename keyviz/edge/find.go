// Package edge finds rising and falling edges in a stream of new keys.
//
// An edge is a place where new keys keep arriving next to the ones before: a
// counter, a clock, or one of those behind a prefix. Dividing a split never
// spreads an edge, so its rate is what the documented 500 writes a second limits.
//
// Take a sample over a window of time, mark each key Early, Middle or Late by
// the third of the window in which it came, and sort by key:
//
//	scattered keys:  E L M L E E M L M E L M
//	two edges:       E E M M L L E E M M L L
//
// An edge is a block of E and a block of L with only M between them. Keys may
// be out of order by up to a third of the window, and any number of edges may
// share a space with each other and with scattered keys.
package edge

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/firedrill/firedrill/target/sample"
)

// Scattered keys form blocks of these lengths at about one place in 10^11.
const (
	minBlock   = 14
	minBetween = 5
)

// Edge is one edge, as seen in one window.
type Edge struct {
	// Earlier and Later are two of its keys. Where they first differ is what moves.
	Earlier, Later []byte
	// Members is the sampled keys that belong to it.
	Members []sample.Item
}

// Find returns the edges in a sample that is in key order, and whose tags are
// times. It may leave the sample in another order.
func Find(items []sample.Item) []Edge {
	if len(items) < 2*minBlock+minBetween {
		return nil
	}
	edges := findSorted(items)
	if !slices.ContainsFunc(items, func(item sample.Item) bool { return len(item.Key) != len(items[0].Key) }) || members(edges) == len(items) {
		return edges
	}
	// Customer1000 sorts between Customer100 and Customer101. Counters without
	// padding are in order only if shorter keys come first.
	byLength := slices.Clone(items)
	slices.SortStableFunc(byLength, func(a, b sample.Item) int { return cmp.Compare(len(a.Key), len(b.Key)) })
	if others := findSorted(byLength); members(others) > members(edges) {
		return others
	}
	return edges
}

func members(edges []Edge) int {
	total := 0
	for _, edge := range edges {
		total += len(edge.Members)
	}
	return total
}

// block is neighbouring keys from the first or the last third, with any from
// the middle that lie among them.
type block struct {
	late             bool
	from, to         int // indexes of its first and last key
	keys             int // distinct ones
	earliest, latest int64
}

func findSorted(items []sample.Item) []Edge {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, item := range items {
		first, last = min(first, item.Tag), max(last, item.Tag)
	}
	third := (last - first) / 3
	if third == 0 {
		return nil
	}
	// A burst under one parent also makes a block, but it takes no time.
	solid := func(b block) bool { return b.keys >= minBlock && b.latest-b.earliest >= third/3 }

	var edges []Edge
	var previous, current block
	closeBlock := func() {
		if solid(previous) && solid(current) && current.from-previous.to > minBetween {
			edges = append(edges, between(items, previous, current, func(item sample.Item) bool { return item.Tag >= first+third && item.Tag <= last-third }))
			current.keys = 0 // a block belongs to one edge
		}
		previous = current
	}
	for i, item := range items {
		late := item.Tag > last-third
		switch {
		case i > 0 && bytes.Equal(item.Key, items[i-1].Key):
			// One key written again and again is a hot row, and goes nowhere.
			if current.to == i-1 {
				current.to = i
			}
		case !late && item.Tag >= first+third:
		case current.keys == 0 || late != current.late:
			closeBlock()
			current = block{late, i, i, 1, item.Tag, item.Tag}
		default:
			current.to, current.keys = i, current.keys+1
			current.earliest, current.latest = min(current.earliest, item.Tag), max(current.latest, item.Tag)
		}
	}
	closeBlock()
	return edges
}

// between returns the edge that runs from one block to the next.
func between(items []sample.Item, lower, upper block, inMiddle func(sample.Item) bool) Edge {
	low, middle, high := items[(lower.from+lower.to)/2].Key, items[(lower.to+upper.from)/2].Key, items[(upper.from+upper.to)/2].Key
	// Where a counter gains a digit, the end of one edge and the start of the
	// next look like one. Of the two pairs, the closer is from the same edge.
	// But scattered keys under a parent that was busy for two of the thirds are a block
	// too. There the middle's keys reach its far end, and only the parent moves.
	ordered := func(far []sample.Item) bool {
		return 5*len(slices.DeleteFunc(slices.Clone(far), inMiddle)) >= 3*len(far)
	}
	if sample.CommonPrefix(low, middle) > sample.CommonPrefix(middle, high) {
		if ordered(items[lower.from : (lower.from+lower.to)/2]) {
			high = middle
		}
	} else if ordered(items[(upper.from+upper.to)/2 : upper.to]) {
		low = middle
	}
	if lower.late {
		low, high = high, low
	}
	return Edge{low, high, items[lower.from : upper.to+1]}
}
