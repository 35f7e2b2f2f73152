package compare

import (
	"fmt"
	"math"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/firedrill/firedrill/analyzer/record"
)

// sureness is the standard deviations that chance passes, in one direction, once in a hundred times.
const sureness = 2.33

// unseenTail is how many times the slowest sample a quantile is allowed to be, where the samples cannot bound it.
const unseenTail = 3

// span is where a figure may truly lie.
type span struct{ low, high float64 }

func exactly(value float64) span { return span{value, value} }

// rise judges a figure that is worse when higher. It has moved only if the nearest
// ends of its spans are apart by both the tolerance, which is a fraction, and the floor.
func rise(before, after span, tolerance, floor float64) Change {
	above := func(high, low float64) bool { return high-low > max(tolerance*low, floor)*(1+1e-9) }
	switch {
	case above(after.low, before.high):
		return Regressed
	case above(before.low, after.high):
		return Improved
	default:
		return Steady
	}
}

// quantileSpan is in milliseconds. The number of samples under a quantile is binomial, whatever their distribution.
func quantileSpan(h *hdrhistogram.Histogram, independent int64, quantile float64) span {
	spread := sureness * math.Sqrt(quantile*(1-quantile)/float64(max(independent, 1)))
	at := func(q float64) float64 { return float64(h.ValueAtQuantile(100*min(max(q, 0), 1))) / 1000 }
	s := span{at(quantile - spread), at(quantile + spread)}
	if quantile+spread > 1 { // too few to reach it: it may lie beyond the slowest that was seen
		s.high *= unseenTail
	}
	return s
}

// independent is how many of a subject's samples tell anything new. All who hear of one write share its delay.
func independent(s *record.Summary, subject string, h *hdrhistogram.Histogram) int64 {
	if _, listens := s.Listeners[subject]; listens {
		return min(h.TotalCount(), s.Rows.DocumentWrites)
	}
	return h.TotalCount()
}

// errorSpans shares between two error rates the margin of a pooled two-proportion test.
func errorSpans(before, after record.Stats) (span, span) {
	n, m := float64(before.Scheduled), float64(after.Scheduled)
	pooled := (*before.ErrorRate*n + *after.ErrorRate*m) / (n + m)
	margin := sureness * math.Sqrt(pooled*(1-pooled)*(1/n+1/m)) / 2
	return span{*before.ErrorRate - margin, *before.ErrorRate + margin}, span{*after.ErrorRate - margin, *after.ErrorRate + margin}
}

// latencies returns the histogram of the named flows or listeners together, or nil if it would be empty.
func latencies(run *record.Run, names ...string) (*hdrhistogram.Histogram, error) {
	var all *hdrhistogram.Histogram
	for _, name := range names {
		encoded, ok := run.Detail.Histograms[name]
		if !ok {
			continue
		}
		h, err := hdrhistogram.Decode([]byte(encoded))
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s of %s is damaged: the histogram of %s: %w", record.DetailFile, run.Summary.Name, name, err)
		case all != nil:
			all.Merge(h)
		case h.TotalCount() > 0:
			all = h
		}
	}
	return all, nil
}
