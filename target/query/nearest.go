package query

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/document"
)

// keepNearest ranks every match, as a flat vector index does.
func (r *Result) keepNearest(nearest *Nearest, at time.Duration) {
	direction := 1.0
	if nearest.Measure == DotProduct {
		direction = -1
	}
	for i := range r.Matches {
		match := &r.Matches[i]
		match.Distance = nearest.Measure.between(nearest.Vector, match.Record.At(at).Fields.Get(nearest.Path))
	}
	r.Matches = slices.DeleteFunc(r.Matches, func(m Match) bool {
		return math.IsNaN(m.Distance) || nearest.Threshold != nil && direction*m.Distance > direction**nearest.Threshold
	})
	slices.SortFunc(r.Matches, func(a, b Match) int {
		if a.Distance != b.Distance {
			return cmp.Compare(direction*a.Distance, direction*b.Distance)
		}
		return bytes.Compare(a.Name, b.Name)
	})
	r.Matches, r.Position = r.Matches[:min(len(r.Matches), nearest.Limit)], ""
}

func (m Measure) between(a, b document.Value) float64 {
	var dot, aa, bb, squares float64
	for i := range a.Dimensions() {
		x, y := a.Coordinate(i), b.Coordinate(i)
		dot, aa, bb, squares = dot+x*y, aa+x*x, bb+y*y, squares+(x-y)*(x-y)
	}
	switch m {
	case Euclidean:
		return math.Sqrt(squares)
	case Cosine:
		return 1 - dot/math.Sqrt(aa*bb)
	default:
		return dot
	}
}
