package generate_test

import (
	"math"
	"testing"

	"github.com/firedrill/firedrill/workloads/generate"
)

func TestZipfGivesEachRankItsShare(t *testing.T) {
	const draws = 100_000
	var z generate.Zipf
	for _, items := range []int{1, 2, 3, 100, 100_000} {
		counts := make([]float64, items)
		for i := range draws {
			counts[z.Rank((float64(i)+0.5)/draws, items)]++
		}
		zeta := 0.0
		for rank := range items {
			zeta += math.Pow(float64(rank+1), -0.99)
		}
		got, want := 0.0, 0.0
		for rank := range items {
			got, want = got+counts[rank]/draws, want+math.Pow(float64(rank+1), -0.99)/zeta
			if tolerance := map[bool]float64{true: 1e-4, false: 0.02}[rank < 2]; math.Abs(got-want) > tolerance {
				t.Fatalf("%d items: ranks up to %d get %f, want %f", items, rank, got, want)
			}
		}
	}
}
