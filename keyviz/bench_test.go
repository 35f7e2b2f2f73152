package keyviz_test

import (
	"testing"
	"time"

	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/keyviz/keyviztest"
)

// BenchmarkRecord times a million creates of eleven rows each, from the first to their heat. Making them up is in the time.
func BenchmarkRecord(b *testing.B) {
	const creates, length = 1_000_000, 20 * time.Minute
	for name, told := range map[string]time.Duration{"known-length": length, "open-ended": 0} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				source := keyviztest.NewSource(told, 10)
				for i := range time.Duration(creates) {
					source.Create(length/creates*i, source.RandomID(), 20*time.Millisecond)
				}
				source.Finish(length)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/creates, "ns/create")
		})
	}
}

func BenchmarkMatrix(b *testing.B) {
	heat, spaces := keyviztest.Largest()
	for b.Loop() {
		heat.Matrix(spaces, keyviz.Documents, keyviz.MaxRows, nil).Plane(keyviz.Mean, keyviz.Writes)
	}
}
