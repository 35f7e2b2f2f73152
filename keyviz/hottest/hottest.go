// Package hottest names the busiest range of keys while traffic is going on.
//
// It cuts the key space into ranges that each had an equal share of the previous
// interval's traffic, and sees where this interval's falls. Scattered keys fill them
// evenly. One hot key, or an edge that has moved past all the earlier keys, lands in one.
package hottest

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/sample"
	"github.com/firedrill/firedrill/target/trace"
)

const (
	sampleSize = 2048
	// A range holds this many of the previous sample's keys. Chance alone rarely fills one to standsOut.
	keysPerRange, standsOut = 8, 5 * 8
)

// Range is some neighbouring keys, and the rows touched among them. Rows is 0 if no range stands out.
type Range struct {
	Label, First, Last string
	Rows               int64
}

// Finder follows a stream of events. The zero value is ready.
type Finder struct {
	sampler sample.Sampler
	spaces  map[int64]*keyspace.Space
	borders []sample.Item
}

// Observe takes in the rows of a request.
func (f *Finder) Observe(event *trace.Event) {
	if f.spaces == nil {
		f.spaces = map[int64]*keyspace.Space{}
		f.sampler.Reset(1, 2*sampleSize, math.MaxInt)
	}
	for i := range event.Rows {
		if row := &event.Rows[i]; !row.Space.Mirror && f.sampler.Due() {
			f.spaces[int64(row.Space.ID)] = row.Space
			f.sampler.Add("", row.Key, int64(row.Space.ID))
		}
	}
}

func compare(a, b sample.Item) int {
	return cmp.Or(cmp.Compare(a.Tag, b.Tag), bytes.Compare(a.Key, b.Key))
}

// Take ends an interval, and returns its hottest range.
func (f *Finder) Take() Range {
	items, seen := f.sampler.Items(), f.sampler.Seen()
	slices.SortFunc(items, compare)
	var best []sample.Item
	for rest, borders := items, f.borders; len(rest) > 0 && len(f.borders) > 0; {
		for len(borders) > 0 && compare(borders[0], rest[0]) < 0 {
			borders = borders[1:]
		}
		n := 1
		for n < len(rest) && rest[n].Tag == rest[0].Tag && (len(borders) == 0 || compare(rest[n], borders[0]) <= 0) {
			n++
		}
		if n > len(best) {
			best = rest[:n]
		}
		rest = rest[n:]
	}
	var hottest Range
	// A sample that has grown puts more keys in every range.
	if growth := float64(len(items)) / float64(keysPerRange*max(len(f.borders), 1)); float64(len(best)) >= standsOut*max(growth, 1) {
		space := f.spaces[best[0].Tag]
		hottest = Range{space.Label(), space.KeyText(best[0].Key), space.KeyText(best[len(best)-1].Key), seen * int64(len(best)) / int64(len(items))}
	}
	f.borders = f.borders[:0]
	for i := keysPerRange - 1; i < len(items); i += keysPerRange {
		f.borders = append(f.borders, sample.Item{Key: slices.Clone(items[i].Key), Tag: items[i].Tag})
	}
	f.sampler.Reset(int(seen/sampleSize), 2*sampleSize, math.MaxInt)
	return hottest
}
