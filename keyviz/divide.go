package keyviz

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/firedrill/firedrill/target/sample"
)

// Layers share this many buckets for following traffic that moves, but a busy one is not held to its share.
const movingBuckets = 20_000

// divider turns the marks of a space into a layer. It reuses its memory for the next.
type divider struct {
	marks []mark // by kind, then by column
	items []sample.Item
}

// layer divides the marks into buckets of about equal traffic. It is one of about the given number of layers.
func (d *divider) layer(space, layers int) *Layer {
	d.items = slices.Grow(d.items[:0], len(d.marks))
	for i, m := range d.marks {
		d.items = append(d.items, sample.Item{Key: m.key, Tag: int64(i)})
	}
	sample.Sort(d.items)

	// Equal keys must share a bucket, so they are weighed together.
	var weights []uint64
	var total uint64
	keyOf := make([]int32, len(d.items))
	for i, item := range d.items {
		if i == 0 || !bytes.Equal(item.Key, d.items[i-1].Key) {
			weights = append(weights, 0)
		}
		keyOf[i] = int32(len(weights) - 1)
		if m := &d.marks[item.Tag]; m.kind.isTraffic() {
			weights[len(weights)-1] += uint64(m.count)
			total += uint64(m.count)
		}
	}
	bucketOfKey := group(weights, float64(total)/d.resolution(layers), MaxRows)

	layer, bucketOf := &Layer{Space: space}, make([]uint16, len(d.marks))
	for i, item := range d.items {
		bucket := bucketOfKey[keyOf[i]]
		if bucket == len(layer.Buckets) {
			layer.Buckets = append(layer.Buckets, Bucket{First: item.Key})
		}
		layer.Buckets[bucket].Last, bucketOf[item.Tag] = item.Key, uint16(bucket)
	}
	for i, b := range layer.Buckets {
		layer.Buckets[i] = Bucket{First: slices.Clone(b.First), Last: slices.Clone(b.Last)}
	}
	layer.Spots = make(Spots, len(d.marks))
	for i, m := range d.marks {
		layer.Spots[i] = Spot{Kind: m.kind, Column: m.column, Bucket: bucketOf[i], Count: m.count, Mean: m.mean, Worst: m.worst}
	}
	layer.Spots = layer.Spots.joined()
	return layer
}

// resolution is how many buckets the marks can fill. Traffic that moves through the
// keys fills more than its columns have keys for, since each column needs only a few.
func (d *divider) resolution(layers int) float64 {
	var points, columns [sampledKinds]float64
	for i, m := range d.marks {
		points[m.kind]++
		if i == 0 || m.column != d.marks[i-1].column || m.kind != d.marks[i-1].kind {
			columns[m.kind]++
		}
	}
	main := slices.Index(points[:], slices.Max(points[:]))
	// With under three of a column's keys in each bucket, even traffic looks patchy. That
	// matters less as rows get thinner than a pixel, and at the most keys half as many will do.
	keys := points[main] / columns[main]
	steady := keys / (3 - 1.5*min(keys/mostKeys, 1))

	// Neighbouring keys are seen all through a run, unless the traffic moves.
	const neighbours = 16
	first, last, spans, groups, travel, previous := math.MaxInt, 0, 0, 0, 0, -1
	for run := range slices.Chunk(d.items, neighbours) {
		from, to := math.MaxInt, 0
		for _, item := range run {
			column := int(d.marks[item.Tag].column)
			from, to = min(from, column), max(to, column)
		}
		first, last, spans, groups = min(first, from), max(last, to), spans+to-from+1, groups+1
		if previous >= 0 {
			travel += max(from-previous, previous-from)
		}
		previous = from
	}
	length := float64(last - first + 1)
	// Each edge needs about a bucket for each column. In key order, time is crossed once for the first and twice for each other.
	const mostEdges = 4
	edges := min(max((float64(travel)/length+1)/2, 1), mostEdges)
	affordable := max(float64(movingBuckets/layers), neighbours*math.Floor(steady))
	moving := min(steady*length*float64(groups)/float64(spans), edges*columns[main], affordable)
	if moving < 2*steady {
		moving = 0 // chance, which would give like layers unlike buckets
	}
	return math.Round(min(max(steady, moving, 1), MaxRows))
}

// joined returns the spots in order, with those of one kind and place made one.
func (s Spots) joined() Spots {
	place := func(s Spot) uint64 {
		return uint64(s.Kind)<<48 | uint64(s.Column)<<32 | uint64(s.Bucket)<<16 | uint64(s.Extent)
	}
	// Marks come nearly in order, but a long list is still quicker to sort a column at a time.
	byPlace := func(a, b Spot) int { return cmp.Compare(place(a), place(b)) }
	if slices.IsSortedFunc(s, func(a, b Spot) int { return cmp.Compare(place(a)>>32, place(b)>>32) }) {
		for from, to := 0, 0; from < len(s); from = to {
			for to < len(s) && place(s[to])>>32 == place(s[from])>>32 {
				to++
			}
			slices.SortFunc(s[from:to], byPlace)
		}
	} else {
		slices.SortFunc(s, byPlace)
	}
	kept := s[:0]
	for from, to := 0, 0; from < len(s); from = to {
		var g gauge
		for ; to < len(s) && place(s[to]) == place(s[from]); to++ {
			g.add(s[to].Count, s[to].Mean, s[to].Worst)
		}
		spot := s[from]
		spot.Count, spot.Mean, spot.Worst = g.read()
		kept = append(kept, spot)
	}
	return slices.Clone(kept)
}

// between returns the buckets that may have keys from from on, and before to if that is not nil.
func (l *Layer) between(from, to []byte) (first, end int) {
	first = sort.Search(len(l.Buckets), func(i int) bool { return bytes.Compare(l.Buckets[i].Last, from) >= 0 })
	end = sort.Search(len(l.Buckets), func(i int) bool { return to != nil && bytes.Compare(l.Buckets[i].First, to) >= 0 })
	return first, end
}

func (l *Layer) addSweeps(sweeps []sweep) {
	for _, s := range sweeps {
		first, end := l.between(s.from, s.to)
		first = min(first, len(l.Buckets)-1)
		spot := Spot{Kind: Sweep, Column: uint16(s.column), Bucket: uint16(first), Extent: uint16(max(end-1-first, 0))}
		spot.Count, spot.Mean, spot.Worst = s.read()
		l.Spots = append(l.Spots, spot)
	}
}
