package keyviz

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/trace"
)

// splitHistory is the splits and their load, in periods of whole seconds that are no longer than a column, if it has one.
type splitHistory struct {
	step    time.Duration
	periods []*period // in order; an idle one is left out
	until   time.Duration
}

// period has the splits as they were at its end. Each has the work that was asked of whichever split held its first key.
type period struct {
	number int
	starts []string
	demand []time.Duration
	length time.Duration // set when it is read
}

// add takes in a census, unless it is from outside a run of the given length.
func (h *splitHistory) add(census *trace.Census, length time.Duration) {
	if census.Middle < 0 || length > 0 && census.Middle > length {
		return
	}
	number := int(census.Middle / h.step)
	if len(h.periods) == 0 || h.periods[len(h.periods)-1].number < number {
		h.periods = append(h.periods, &period{number: number})
	}
	h.periods[len(h.periods)-1].add(census.Starts, census.Demand)
	h.until = max(h.until, census.Middle.Truncate(time.Second)+time.Second)
}

func (p *period) add(starts []string, demand []time.Duration) {
	if len(p.starts) != len(starts) || &p.starts[0] != &starts[0] {
		inherited, parent := make([]time.Duration, len(starts)), 0
		for i := 0; i < len(starts) && len(p.starts) > 0; i++ {
			for parent+1 < len(p.starts) && p.starts[parent+1] <= starts[i] {
				parent++
			}
			inherited[i] = p.demand[parent]
		}
		p.starts, p.demand = starts, inherited
	}
	for i, work := range demand {
		p.demand[i] += work
	}
}

func (h *splitHistory) widenTo(column time.Duration) {
	for ; 2*h.step <= column; h.step *= 2 {
		kept := h.periods[:0]
		for _, p := range h.periods {
			if p.number /= 2; len(kept) > 0 && kept[len(kept)-1].number == p.number {
				kept[len(kept)-1].add(p.starts, p.demand)
			} else {
				kept = append(kept, p)
			}
		}
		h.periods = kept
	}
}

// byColumn returns the busiest period that overlaps each column, or nil.
func (h *splitHistory) byColumn(heat *Heat) []*period {
	columns := make([]*period, heat.Columns)
	peak := func(p *period) float64 { return float64(slices.Max(p.demand)) / float64(p.length) }
	for _, p := range h.periods {
		start := time.Duration(p.number) * h.step
		p.length = min(h.step, h.until-start)
		for c := int(start / heat.Column); c < heat.Columns && time.Duration(c)*heat.Column < start+p.length; c++ {
			if columns[c] == nil || peak(p) > peak(columns[c]) {
				columns[c] = p
			}
		}
	}
	// No request follows the last second to bring its census, so the one before stands for it.
	for c := int(h.until / heat.Column); len(h.periods) > 0 && c < heat.Columns && time.Duration(c)*heat.Column < h.until+time.Second; c++ {
		if columns[c] == nil {
			columns[c] = h.periods[len(h.periods)-1]
		}
	}
	return columns
}

// addSplits adds the splits that held the layer's keys, in each column in which it had traffic.
func (l *Layer) addSplits(prefix string, periods []*period) {
	active := make([]bool, len(periods))
	for _, spot := range l.Spots {
		active[spot.Column] = true
	}
	lowest, highest := prefix+string(l.Buckets[0].First), prefix+string(l.Buckets[len(l.Buckets)-1].Last)
	for column, p := range periods {
		if p == nil || !active[column] {
			continue
		}
		from := sort.Search(len(p.starts), func(i int) bool { return p.starts[i] > lowest }) - 1
		for i := from; i < len(p.starts) && p.starts[i] <= highest; i++ {
			spot := Spot{Kind: Split, Column: uint16(column), Mean: max(saturate(int64(1e6*float64(p.demand[i])/float64(p.length))), 1)}
			var start, next []byte
			if i > from {
				spot.Count, start = 1, []byte(strings.TrimPrefix(p.starts[i], prefix))
			}
			if i+1 < len(p.starts) && p.starts[i+1] <= highest {
				next = []byte(strings.TrimPrefix(p.starts[i+1], prefix))
			}
			if first, end := l.between(start, next); first < end {
				spot.Bucket, spot.Extent = uint16(first), uint16(end-1-first)
				l.Spots = append(l.Spots, spot)
			}
		}
	}
}
