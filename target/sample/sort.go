package sample

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Sort puts items in key order. It sorts plain integers, each made of an item's
// position and the bytes that follow whatever all the keys share, and then
// looks again at any items that those bytes did not tell apart.
func Sort(items []Item) {
	const few = 12
	if len(items) <= few {
		slices.SortStableFunc(items, func(a, b Item) int { return bytes.Compare(a.Key, b.Key) })
		return
	}
	shared := items[0].Key
	for i := range items {
		shared = shared[:CommonPrefix(shared, items[i].Key)]
	}
	positions := uint64(1)<<bits.Len(uint(len(items))) - 1
	order := make([]uint64, len(items))
	for i := range items {
		order[i] = Head(items[i].Key[len(shared):])&^positions | uint64(i)
	}
	slices.Sort(order)
	permute(items, order, positions)

	for from, to := 0, 1; from < len(items); from, to = to, to+1 {
		for to < len(items) && (order[to]^order[from])&^positions == 0 {
			to++
		}
		if to-from == len(items) {
			// The keys are equal, or differ first in a zero against an end.
			slices.SortStableFunc(items, func(a, b Item) int { return bytes.Compare(a.Key, b.Key) })
		} else if to-from > 1 {
			Sort(items[from:to])
		}
	}
}

// permute moves to each place the item whose position order has there.
func permute(items []Item, order []uint64, positions uint64) {
	for start := range items {
		first, at := items[start], start
		for {
			from := int(order[at] & positions)
			order[at] = order[at]&^positions | uint64(at)
			if from == start {
				items[at] = first
				break
			}
			items[at], at = items[from], from
		}
	}
}

// Head is the first eight bytes of key, as a number that sorts as they do.
func Head(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}

// CommonPrefix is the number of bytes with which both a and b begin.
func CommonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}
