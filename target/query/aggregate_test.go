package query

import (
	"math"
	"testing"

	"github.com/firedrill/firedrill/target/document"
)

func TestSumsOfDoublesDoNotDrift(t *testing.T) {
	for want, terms := range map[float64][]float64{
		1:           {0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1},
		2:           {1e100, 2, -1e100},
		math.Inf(1): {1, math.Inf(1), 1},
	} {
		var sum total
		for _, term := range terms {
			sum.add(document.AppendDouble(nil, term))
		}
		if got := sum.value(Aggregation{Function: Sum}).Float(); got != want {
			t.Errorf("%v adds up to %v, want %v", terms, got, want)
		}
	}
}
