package report_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/report"
	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/keyviz/keyviztest"
	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// troubled has a sequential index, a hot document, a queue's tombstones and every kind of request.
const troubled = `
name: troubled
duration: 2m
warm: true
collections:
  events: {fields: {at: now, kind: {one_of: [click, view]}}}
  stats: {id: {sequence: "total%d"}, preload: 1, fields: {text: {const: a}}}
  users: {preload: 2000}
  jobs: {fields: {n: {sequence: 1}}}
flows:
  track: {rate: 900, steps: [create: events]}
  count: {rate: 60, steps: [{update: stats, set: {text: {text: 5}}}]}
  read: {rate: 300, steps: [get: users]}
  add: {rate: 50, steps: [create: jobs]}
  work: {rate: 2, steps: [{query: jobs, order_by: [n], limit: 25, then: delete}]}`

var simulated sync.Map

// simulate returns a copy of a scenario's run, whose summary a test may change.
func simulate(t testing.TB, text string) *record.Run {
	t.Helper()
	if _, done := simulated.Load(text); !done {
		s, err := scenario.Parse("test.yaml", []byte(text), scenario.Options{})
		if err != nil {
			t.Fatal(err)
		}
		run, err := analyzer.Simulate(t.Context(), s, analyzer.Options{})
		if err != nil {
			t.Fatal(err)
		}
		simulated.Store(text, run)
	}
	run, _ := simulated.Load(text)
	return new(*run.(*record.Run))
}

func builtIn(t testing.TB, name string) *record.Run {
	t.Helper()
	workload, err := catalog.Get(name)
	if err != nil {
		t.Fatal(err)
	}
	return simulate(t, string(workload.Text))
}

// largestRun has two maps of 720 by 1,000 cells, and a timeline to match.
func largestRun() *record.Run {
	run := &record.Run{Summary: record.Summary{Name: "largest", Source: record.Simulated, Paced: true, Duration: 7200}}
	run.Detail.Heat, run.Detail.Spaces = keyviztest.Largest()
	for i := record.Seconds(0); i < keyviz.MaxColumns; i++ {
		latency := 20 + float64(i)/7
		bucket := record.Bucket{Start: 10 * i, End: 10*i + 10, OK: 900_000 + int64(i), P50: &latency, P99: new(3 * latency), Splits: 200}
		run.Summary.Timeline = append(run.Summary.Timeline, bucket)
	}
	return run
}

func rendered(t testing.TB, run *record.Run) []byte {
	t.Helper()
	page, err := report.Render(run)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// saved writes a page to a file, and returns its address.
func saved(t testing.TB, page []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, page, 0o600); err != nil {
		t.Fatal(err)
	}
	return "file://" + filepath.ToSlash(path)
}
