package analyzer_test

import (
	"fmt"
	"testing"

	"github.com/firedrill/firedrill/workloads/catalog"
)

// benchmark simulates with histograms, heatmaps and rules on, preloading included.
func benchmark(b *testing.B, text string) {
	s := parse(b, text)
	var starts, rows int64
	for b.Loop() {
		summary := run(b, s).Summary
		starts, rows = starts+summary.Total.Scheduled, rows+summary.Rows.DocumentWrites+summary.Rows.IndexWrites
	}
	b.ReportMetric(float64(starts)/b.Elapsed().Seconds(), "starts/s")
	b.ReportMetric(float64(rows)/b.Elapsed().Seconds(), "rows/s")
}

func BenchmarkCreates(b *testing.B) {
	const scenario = "duration: %s\ncollections: {c: {fields: {%s}}}\nflows: {f: {rate: {ramp: 500/50/5}, steps: [create: c]}}"
	b.Run("5-fields-30m", func(b *testing.B) { benchmark(b, fmt.Sprintf(scenario, "30m", fiveFields)) })
	b.Run("5-fields-1h", func(b *testing.B) { benchmark(b, fmt.Sprintf(scenario, "1h", fiveFields)) })
	b.Run("100-fields-10m", func(b *testing.B) { benchmark(b, fmt.Sprintf(scenario, "10m", textFields(100))) })
}

func BenchmarkUpdates(b *testing.B) {
	benchmark(b, `
duration: 10m
warm: true
collections: {c: {preload: 100000, fields: {`+fiveFields+`}}}
flows: {f: {rate: 5000, steps: [{update: c, set: {b: {int: [1, 1000000]}}}]}}`)
}

func BenchmarkBuiltIn(b *testing.B) {
	for _, name := range catalog.Names() {
		workload, err := catalog.Get(name)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) { benchmark(b, string(workload.Text)) })
	}
}
