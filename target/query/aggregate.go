package query

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/store"
)

func (r *Result) aggregate(aggregations []Aggregation, limit int, at time.Duration) {
	totals := make([]total, len(aggregations))
	if slices.ContainsFunc(aggregations, func(a Aggregation) bool { return a.Function != Count }) {
		r.take(limit, func() { addDocument(totals, aggregations, r.current.scans[0].Entry.Record, at) })
		r.finish(totals, aggregations)
		return
	}
	needed := 0
	for _, aggregation := range aggregations {
		if needed = max(needed, aggregation.UpTo); aggregation.UpTo == 0 {
			needed = math.MaxInt
		}
	}
	count := r.skip(max(min(limit, needed)-1, 0))
	if r.current != nil && limit > 0 {
		count++
	}
	for i := range totals {
		totals[i].count = count
	}
	r.finish(totals, aggregations)
}

func (r *Result) aggregateMatches(aggregations []Aggregation, at time.Duration) {
	totals := make([]total, len(aggregations))
	for _, match := range r.Matches {
		addDocument(totals, aggregations, match.Record, at)
	}
	r.Matches = r.Matches[:0]
	r.finish(totals, aggregations)
}

func addDocument(totals []total, aggregations []Aggregation, record *store.Record, at time.Duration) {
	for i, aggregation := range aggregations {
		if aggregation.Function == Count {
			totals[i].count++
		} else {
			totals[i].add(record.At(at).Fields.Get(aggregation.Path))
		}
	}
}

func (r *Result) finish(totals []total, aggregations []Aggregation) {
	for i, aggregation := range aggregations {
		r.Aggregates = append(r.Aggregates, totals[i].value(aggregation))
	}
}

// total adds integers exactly, in 128 bits, so that a sum that comes back into
// range is still an integer. It keeps what rounding takes from a sum of doubles,
// since production's sums do not show the drift of plain addition.
type total struct {
	count     int
	high      int64
	low       uint64
	doubles   float64
	lost      float64
	hasDouble bool
}

func (t *total) add(value document.Value) {
	switch value.Kind() {
	case document.Int:
		var carry uint64
		t.low, carry = bits.Add64(t.low, uint64(value.Int()), 0)
		t.high += value.Int()>>63 + int64(carry)
	case document.Double:
		t.addDouble(value.Float())
	default:
		return
	}
	t.count++
}

// addDouble is Knuth's two-sum.
func (t *total) addDouble(f float64) {
	sum := t.doubles + f
	added := sum - t.doubles
	if lost := (t.doubles - (sum - added)) + (f - added); !math.IsNaN(lost) { // as it is once the sum is infinite
		t.lost += lost
	}
	t.doubles, t.hasDouble = sum, true
}

func (t *total) value(aggregation Aggregation) document.Value {
	switch {
	case aggregation.Function == Count && aggregation.UpTo > 0:
		return document.AppendInt(nil, int64(min(t.count, aggregation.UpTo)))
	case aggregation.Function == Count:
		return document.AppendInt(nil, int64(t.count))
	case aggregation.Function == Sum && !t.hasDouble && t.high == int64(t.low)>>63:
		return document.AppendInt(nil, int64(t.low))
	case aggregation.Function == Average && t.count == 0:
		return null
	}
	integers := new(big.Int).Lsh(big.NewInt(t.high), 64)
	sum, _ := integers.Add(integers, new(big.Int).SetUint64(t.low)).Float64()
	if sum += t.doubles + t.lost; aggregation.Function == Average {
		sum /= float64(t.count)
	}
	return document.AppendDouble(nil, sum)
}
