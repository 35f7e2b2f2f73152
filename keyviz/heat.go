// Package keyviz records where in the key space traffic goes, and turns that
// into a key-by-time matrix.
//
// There are three stages. A Recorder keeps, for each column of time and each
// collection or index, the exact total and a sample of keys. Heat, which is what
// a run saves, divides each space into buckets once all its keys are known, so
// that buckets follow a hotspot wherever it went. A Matrix groups the buckets of
// one table into rows, and has a plane of values for each metric.
package keyviz

import (
	"math"
	"slices"
	"time"
)

// The most columns in a map, and the most rows.
const (
	MaxColumns = 720
	MaxRows    = 1000
)

// Heat is the recorded traffic of a run.
type Heat struct {
	Column  time.Duration `json:"column_ns"`
	Columns int           `json:"columns"`
	Layers  []*Layer      `json:"layers"`
}

// Layer is the traffic of one space.
type Layer struct {
	Space   int      `json:"space"`
	Buckets []Bucket `json:"buckets"` // in key order
	Spots   Spots    `json:"spots"`
}

// Bucket is a range of keys with about the same traffic as the others in its
// layer, or one key with more.
type Bucket struct {
	// First and Last are the lowest and highest key seen in it.
	First []byte `json:"first,omitempty"`
	Last  []byte `json:"last,omitempty"`
	// Masked stands in for both once they have been redacted.
	Masked *[2]Key `json:"masked,omitempty"`
}

// Spot is what happened of one kind, in one column, to the buckets from Bucket
// to Bucket+Extent. The kind says what its figures are.
type Spot struct {
	Kind                   Kind
	Column, Bucket, Extent uint16
	Count, Mean, Worst     uint32
}

// Kind is a kind of spot.
type Kind uint8

// Unless a kind says otherwise, Count is rows, and Mean and Worst are their
// requests' latency in microseconds, or 0 if that is not known.
const (
	Writes  Kind = iota
	Lookups      // documents asked for by name
	Results      // documents that queries returned
	Scans        // of an index, at the key where each began
	// A write that has to wait for a lock is counted when it arrives, and timed when it is served.
	Arrivals
	Served
	// Failures counts again the documents of requests that failed.
	Failures
	// LockWaits counts requests, and has their waits in place of latencies.
	LockWaits
	// Sweep counts the scans that stepped over tombstones, and has how many in place of
	// latencies. Its buckets are those of the worst scan.
	Sweep
	// Split is one split. Mean is its load in millionths of its capacity, and Count
	// is 1 if it begins inside the layer.
	Split

	kinds
	sampledKinds = Sweep
)

// isTraffic reports whether a kind's counts add to the operations on a key.
func (k Kind) isTraffic() bool { return k <= Arrivals }

// traffic returns the operations on each bucket, and their sum.
func (l *Layer) traffic() (buckets []uint64, total uint64) {
	buckets = make([]uint64, len(l.Buckets))
	for _, spot := range l.Spots {
		if spot.Kind.isTraffic() {
			buckets[spot.Bucket] += uint64(spot.Count)
			total += uint64(spot.Count)
		}
	}
	return buckets, total
}

// Valid reports whether heat that was read from a file can be drawn.
func (h *Heat) Valid(spaces int) bool {
	if h == nil || h.Column <= 0 || h.Column > math.MaxInt64/MaxColumns || h.Columns <= 0 || h.Columns > MaxColumns {
		return false
	}
	return !slices.ContainsFunc(h.Layers, func(l *Layer) bool {
		if l == nil || l.Space < 0 || l.Space >= spaces || len(l.Buckets) == 0 || len(l.Buckets) > MaxRows {
			return true
		}
		return slices.ContainsFunc(l.Spots, func(s Spot) bool {
			return s.Kind >= kinds || int(s.Column) >= h.Columns || int(s.Bucket)+int(s.Extent) >= len(l.Buckets)
		})
	})
}

// gauge gathers counts that each come with a mean and a worst value.
type gauge struct {
	count, timed uint64 // timed is the part of count that has a value
	sum          float64
	worst        uint32
}

func (g *gauge) add(count, mean, worst uint32) {
	g.count, g.worst = g.count+uint64(count), max(g.worst, worst)
	if mean > 0 {
		g.timed += uint64(count)
		g.sum += float64(count) * float64(mean)
	}
}

func (g *gauge) read() (count, mean, worst uint32) {
	if g.timed > 0 {
		mean = uint32(math.Round(g.sum / float64(g.timed)))
	}
	return saturate(g.count), mean, g.worst
}

func saturate[T ~int | ~int64 | ~uint64](n T) uint32 {
	return uint32(min(uint64(max(n, 0)), math.MaxUint32))
}

// group divides a list of weights into runs of about the target weight, and at
// most limit of them. It returns the run that each weight is in.
func group(weights []uint64, target float64, limit int) []int {
	runs := make([]int, len(weights))
	for target = max(target, 1); ; target *= 1.02 {
		run, held, before := 0, 0.0, 0.0
		for i, weight := range weights {
			// Rounding to the nearest puts the same number of equal weights in every run. Anything else draws stripes.
			if held > 0 && held+float64(weight)/2 > target {
				run, held, before = run+1, 0, held
			}
			runs[i], held = run, held+float64(weight)
		}
		// A small remainder joins the run before it, unless that is a heavy one.
		if run > 0 && held < target/2 && before < 1.5*target {
			for i := slices.Index(runs, run); i < len(runs); i++ {
				runs[i]--
			}
			run--
		}
		if run < limit {
			return runs
		}
	}
}
