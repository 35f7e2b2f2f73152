package evidence

import (
	"time"

	"github.com/firedrill/firedrill/keyviz/edge"
)

// Window is the step of every Series.
const Window = edge.Window

// PerMinute is the number of windows in a minute.
const PerMinute = int(time.Minute / Window)

// negligible is a count so far under any limit that a month of quiet traffic need not keep a Series of it.
const negligible = 4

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

// Sum is the total of all windows.
func (s Series) Sum() (sum float64) {
	for _, count := range s {
		sum += float64(count)
	}
	return sum
}

// Plus returns the sum of two series.
func (s Series) Plus(other Series) Series {
	sum := make(Series, max(len(s), len(other)))
	for i := range sum {
		sum[i] = float32(s.At(i) + other.At(i))
	}
	return sum
}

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
	return sum / max(min(time.Duration(count)*Window, e.Duration-time.Duration(from)*Window), time.Millisecond).Seconds()
}

// Windows is the number of windows in the run. The last may be short.
func (e *Evidence) Windows() int { return int((e.Duration + Window - 1) / Window) }
