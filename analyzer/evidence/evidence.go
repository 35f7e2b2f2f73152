// Package evidence reduces a stream of events to the facts that rules judge.
// It sees keys, times and outcomes, and never a scenario.
package evidence

import (
	"time"

	"github.com/firedrill/firedrill/keyviz/edge"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Window is the step of every Series.
const Window = edge.Window

// Evidence is what was observed in a run.
type Evidence struct {
	Duration time.Duration
	Indexes  *index.Config
	// Collections is by collection ID, in order.
	Collections []*Collection
}

// Collection is the traffic of one collection group.
type Collection struct {
	ID string
	// Operations counts documents asked for, and Burst the most in any one second.
	Operations, Burst Series
	// Earlier is the operations a second that it had long carried before the run.
	Earlier float64
	// Writes and IndexWrites count the rows that were asked for.
	Writes, IndexWrites int64

	Spaces []*Space
	// Edges is those whose moving part is an ID or a field of this collection.
	Edges []*Edge

	// The document with most index entries, counting writes refused for it.
	MostEntries   int
	Widest        document.FieldPath
	WidestEntries int

	// Overloads counts requests that failed in a queue at this collection's rows.
	Overloads int64
}

// Space is the traffic of one collection's documents, or of one index.
type Space struct {
	*keyspace.Space
	Rows      int64
	Overloads Overloads
	// Cluster is the busiest few neighbouring documents of each window.
	Cluster Cluster
}

// Overloads is the requests that failed in a queue at a space's rows.
type Overloads struct {
	Count           int64
	First           time.Duration
	Lowest, Highest []byte
}

// Edge is the busiest rising or falling edge in one part of a space's keys.
type Edge struct {
	Space *Space
	// Part is the one that moves, and Fixed is what comes before it.
	Part  keyspace.Part
	Fixed []keyspace.Part
	// Earlier and Later are two values that Part had.
	Earlier, Later string
	Rising         bool
	Writes         Series

	peak float64
}

// Cluster is traffic to a few neighbouring documents that exist.
type Cluster struct {
	Operations Series
	// At the busiest window:
	Documents   int
	First, Last []byte
	Share       float64 // of the collection's traffic to existing documents

	peak float64
}

// Series is a count for each Window, from the start of the run.
type Series []float32

// At returns the count in a window.
func (s Series) At(window int) float64 {
	if window < 0 || window >= len(s) {
		return 0
	}
	return float64(s[window])
}

// raise makes the count in a window at least count.
func (s *Series) raise(window int, count float64) {
	if window >= len(*s) {
		*s = append(*s, make(Series, window+1-len(*s))...)
	}
	(*s)[window] = max((*s)[window], float32(count))
}

// Plus returns the sum of two series.
func (s Series) Plus(other Series) Series {
	sum := make(Series, max(len(s), len(other)))
	for i := range sum {
		sum[i] = float32(s.At(i) + other.At(i))
	}
	return sum
}

// PerMinute is the number of windows in a minute.
const PerMinute = int(time.Minute / Window)

// PeakRate is the highest rate a second over any minute, or over the whole run
// if that is shorter.
func (e *Evidence) PeakRate(s Series) float64 {
	peak := 0.0
	for window := range s {
		peak = max(peak, e.Rate(s, window, PerMinute))
	}
	return peak
}

// Rate is the rate a second over count windows from the given one. Near the end
// of the run it takes the last count windows.
func (e *Evidence) Rate(s Series, from, count int) float64 {
	from = max(min(from, e.Windows()-count), 0)
	sum := 0.0
	for window := from; window < from+count; window++ {
		sum += s.At(window)
	}
	return sum / min(time.Duration(count)*Window, e.Duration-time.Duration(from)*Window).Seconds()
}

// Windows is the number of windows in the run. The last may be short.
func (e *Evidence) Windows() int { return int((e.Duration + Window - 1) / Window) }
