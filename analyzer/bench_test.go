package analyzer_test

import (
	"fmt"
	"runtime/debug"
	"testing"
	"time"

	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// benchmark simulates with histograms, heatmaps and rules on, preloading included.
func benchmark(b *testing.B, text string, options scenario.Options) {
	defer debug.SetGCPercent(debug.SetGCPercent(30)) // as the command does
	s, err := scenario.Parse("benchmark.yaml", []byte(text), options)
	if err != nil {
		b.Fatal(err)
	}
	var starts, rows int64
	for b.Loop() {
		summary := run(b, s).Summary
		starts, rows = starts+summary.Total.Scheduled, rows+summary.Rows.DocumentWrites+summary.Rows.IndexWrites
	}
	b.ReportMetric(float64(starts)/b.Elapsed().Seconds(), "starts/s")
	b.ReportMetric(float64(rows)/b.Elapsed().Seconds(), "rows/s")
}

func BenchmarkCreates(b *testing.B) {
	const text = "duration: %s\ncollections: {c: {fields: {%s}}}\nflows: {f: {rate: {ramp: 500/50/5}, steps: [create: c]}}"
	b.Run("5-fields-30m", func(b *testing.B) { benchmark(b, fmt.Sprintf(text, "30m", fiveFields), scenario.Options{}) })
	b.Run("5-fields-1h", func(b *testing.B) { benchmark(b, fmt.Sprintf(text, "1h", fiveFields), scenario.Options{}) })
	b.Run("100-fields-10m", func(b *testing.B) { benchmark(b, fmt.Sprintf(text, "10m", textFields(100)), scenario.Options{}) })
}

func BenchmarkUpdates(b *testing.B) {
	benchmark(b, `
duration: 10m
warm: true
collections: {c: {preload: 100000, fields: {`+fiveFields+`}}}
flows: {f: {rate: 5000, steps: [{update: c, set: {b: {int: [1, 1000000]}}}]}}`, scenario.Options{})
}

// BenchmarkYCSB runs on a million records.
func BenchmarkYCSB(b *testing.B) {
	for _, name := range []string{"ycsb-a", "ycsb-c"} {
		b.Run(name, func(b *testing.B) { benchmarkBuiltIn(b, name, 10) })
	}
}

func BenchmarkReadings(b *testing.B) {
	workload, err := catalog.Get("device-readings-fixed")
	if err != nil {
		b.Fatal(err)
	}
	benchmark(b, string(workload.Text), scenario.Options{Scale: 4, Duration: 20 * time.Minute})
}

func benchmarkBuiltIn(b *testing.B, name string, scale float64) {
	workload, err := catalog.Get(name)
	if err != nil {
		b.Fatal(err)
	}
	benchmark(b, string(workload.Text), scenario.Options{Scale: scale})
}

func BenchmarkBuiltIn(b *testing.B) {
	for _, name := range catalog.Names() {
		b.Run(name, func(b *testing.B) { benchmarkBuiltIn(b, name, 1) })
	}
}
