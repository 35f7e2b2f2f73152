package keyviz

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
)

// part is one run's layer, with the width of its columns.
type part struct {
	*Layer
	column time.Duration
}

// Merge adds up the heat of runs that began at the same time, each with its own
// spaces. Each run's splits were its own, so none are kept.
func Merge(heats []*Heat, spaces [][]*keyspace.Space) (*Heat, []*keyspace.Space, error) {
	merged := &Heat{Column: columnWidth(0), Columns: 1}
	for _, heat := range heats {
		merged.Column = max(merged.Column, heat.Column)
	}
	type name struct {
		table Table
		label string
	}
	ids := map[name]int{}
	var union []*keyspace.Space
	var parts [][]part
	for run, heat := range heats {
		merged.Columns = max(merged.Columns, columnsIn(time.Duration(heat.Columns)*heat.Column, merged.Column))
		for _, layer := range heat.Layers {
			if layer.Buckets[0].Masked != nil {
				return nil, nil, errors.New("the keys of recorded traffic are masked, so its heatmaps cannot be merged")
			}
			space := *spaces[run][layer.Space]
			named := name{TableOf(&space), space.Label()}
			if _, seen := ids[named]; !seen {
				space.ID, ids[named] = len(union), len(union)
				union, parts = append(union, &space), append(parts, nil)
			}
			parts[ids[named]] = append(parts[ids[named]], part{layer, heat.Column})
		}
	}
	for id := range union {
		merged.Layers = append(merged.Layers, mergeLayers(id, parts[id], merged.Column))
	}
	return merged, union, nil
}

// mergeLayers sorts all the parts' buckets by their first keys, and groups them into as many as the finest part had.
func mergeLayers(space int, parts []part, column time.Duration) *Layer {
	type source struct {
		Bucket
		weight uint64
		merged *uint16
	}
	var sources []source
	var total uint64
	finest, places := 0, make([][]uint16, len(parts))
	for i, p := range parts {
		weights, sum := p.traffic()
		total, finest, places[i] = total+sum, max(finest, len(p.Buckets)), make([]uint16, len(p.Buckets))
		for j, bucket := range p.Buckets {
			sources = append(sources, source{bucket, weights[j], &places[i][j]})
		}
	}
	slices.SortStableFunc(sources, func(a, b source) int { return bytes.Compare(a.First, b.First) })
	var weights []uint64
	keyOf := make([]int, len(sources))
	for i, s := range sources {
		if i == 0 || !bytes.Equal(s.First, sources[i-1].First) {
			weights = append(weights, 0)
		}
		keyOf[i] = len(weights) - 1
		weights[keyOf[i]] += s.weight
	}

	layer, bucketOfKey := &Layer{Space: space}, group(weights, float64(total)/float64(finest), MaxRows)
	for i, s := range sources {
		at := bucketOfKey[keyOf[i]]
		if at == len(layer.Buckets) {
			layer.Buckets = append(layer.Buckets, s.Bucket)
		} else if bytes.Compare(s.Last, layer.Buckets[at].Last) > 0 {
			layer.Buckets[at].Last = s.Last
		}
		*s.merged = uint16(at)
	}
	for i, p := range parts {
		for _, spot := range p.Spots {
			if spot.Kind != Split {
				first, last := places[i][spot.Bucket], places[i][spot.Bucket+spot.Extent]
				spot.Column, spot.Bucket, spot.Extent = uint16(time.Duration(spot.Column)*p.column/column), first, max(last, first)-first
				layer.Spots = append(layer.Spots, spot)
			}
		}
	}
	layer.Spots = layer.Spots.joined()
	return layer
}
