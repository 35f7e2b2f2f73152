package capacity_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/capacity"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/scenario"
)

var everyBuiltIn = flag.Bool("all", false, "check every built-in workload, which takes many minutes")

func parse(t testing.TB, text string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse("test.yaml", []byte(text), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func builtIn(t testing.TB, name string) *scenario.Scenario {
	t.Helper()
	workload, err := catalog.Get(name)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(workload.Text))
}

func find(t testing.TB, s *scenario.Scenario, maxRate float64) *record.Summary {
	t.Helper()
	result, err := capacity.Find(t.Context(), s, capacity.Options{MaxRate: maxRate})
	if err != nil {
		t.Fatal(err)
	}
	return &result.Run.Summary
}

// clean is what "run --warm --rate" shows, less the scenario's faults, which are no steady state.
func clean(t *testing.T, s *scenario.Scenario, rate float64, conditions []string) bool {
	t.Helper()
	// The fastest runs are cut short, to stay within a few gigabytes.
	const mostDocuments = 1e6
	length := min(s.Duration, max(record.Seconds(mostDocuments/s.AtRate(1e9, rate).Work()), 40).Duration())
	steady := s.AtRate(length, rate)
	steady.Warm, steady.Gates, steady.Faults, steady.Reconnects = true, conditions, nil, nil
	run, err := analyzer.Simulate(t.Context(), steady, analyzer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%.4g/s for %v: %d errors, %d failed gates", rate, length, run.Summary.Count(rules.Error), run.Summary.FailedGates())
	return run.Summary.Count(rules.Error) == 0 && run.Summary.FailedGates() == 0
}

func TestAgreesWithAWarmRun(t *testing.T) {
	names := []string{"hot-document", "sequential-ids", "large-transaction"}
	if *everyBuiltIn {
		names = catalog.Names()
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			s := builtIn(t, name)
			result, err := capacity.Total(t.Context(), s, capacity.Options{MaxRate: capacity.DefaultMaxRate})
			if err != nil {
				t.Fatal(err)
			}
			c := result.Run.Summary.Capacity
			if c.Rate > 0 && !clean(t, s, 0.9*c.Rate, c.Conditions) {
				t.Errorf("not clean at 10%% under %v", c.Rate)
			}
			if c.Limited && clean(t, s, max(1.25*c.Rate, s.Peak()/100), c.Conditions) {
				t.Errorf("clean at 25%% over %v", c.Rate)
			}
		})
	}
}

const events = `
duration: 1m
collections:
  events: {fields: {at: now}}
  pages: {preload: 100, fields: {title: {text: 10}}}
flows:
  track: {rate: 30, steps: [create: events]}
  view: {rate: 90, steps: [get: pages]}
`

func TestADocumentedLimit(t *testing.T) {
	s := find(t, parse(t, events+"gates: [capacity >= 2500/s, billing.reads < 5]"), 3000)
	c := s.Capacity
	if c.Rate != 2000 || !c.Limited || c.Limit.Rule != "sequential-index" || c.Limit.Subject() != "events.at" || c.Assumed != nil {
		t.Errorf("capacity is %+v, with the limit %+v", c, c.Limit)
	}
	if track, view := c.Flows["track"], c.Flows["view"]; track.Rate != 500 || !track.Limited || view.Rate != 3000 || view.Limited {
		t.Errorf("the flows' own ceilings are %+v", c.Flows)
	}
	// 500 writes and 1,500 reads a second for 30 days, and some storage.
	if operations := (500*0.09 + 1500*0.03) * 30 * 86400 / 1e5; c.MonthUSD < operations || c.MonthUSD > 1.05*operations {
		t.Errorf("a month costs %v, of which operations should be %v", c.MonthUSD, operations)
	}
	if len(s.Gates) != 1 || s.Gates[0].Passed || len(s.Notes) != 1 || !strings.Contains(s.Notes[0], "billing.reads") {
		t.Errorf("gates are %+v, and notes %q", s.Gates, s.Notes)
	}
}

func TestLimits(t *testing.T) {
	const counter = "collections: {stats: {preload: 1, fields: {n: 0}}}\nflows: {add: {rate: 1, steps: [{update: stats, set: {n: {increment: 1}}}]}}\n"
	const reads = "collections: {pages: {preload: 100, fields: {a: 1, b: 1}}}\nflows: {view: {rate: 10, steps: "
	for name, c := range map[string]struct {
		text, rule string
		low, high  float64
		assumed    bool
	}{
		"nothing limits":         {reads + "[get: pages]}}", "", 1000, 1000, false},
		"a pause is not slow":    {reads + "[get: pages, pause: 3s]}}", "", 1000, 1000, false},
		"a counter":              {counter, "hot-document", 30, 70, true},
		"a gate on warnings":     {strings.Replace(events, "rate: 90", "rate: 0", 1) + "gates: [findings.warning == 0]", "sequential-index", 380, 400, false},
		"a gate that never held": {reads + "[get: pages]}}\ngates: [p99 < 1ms]", capacity.GateRule, 0, 0, true},
		"a budget":               {reads + "[get: pages]}}\ngates: [billing.month.usd < $100]", capacity.GateRule, 122, 129, false},
		"a missing index":        {reads + "[{query: pages, where: [a, ==, 1], order_by: b}]}}\nindexes: {}", "missing-index", 0, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := find(t, parse(t, c.text), 1000).Capacity
			if got.Rate < c.low || got.Rate > c.high || got.Limited != (c.rule != "") || got.Limited && got.Limit.Rule != c.rule || (got.Assumed != nil) != c.assumed {
				t.Errorf("capacity is %+v, with the limit %+v", got, got.Limit)
			}
		})
	}
}

func TestALimitThatRestsOnAGuessSaysSo(t *testing.T) {
	s := find(t, parse(t, strings.Replace(events, "{fields: {at: now}}", "\n    fields:\n      at: now # guess: the clock was fake", 1)), 3000)
	limit := s.Capacity.Limit
	if s.Capacity.Rate != 2000 || !limit.Guess || limit.Severity != rules.Warning || !strings.Contains(limit.Message, "the clock was fake") {
		t.Errorf("capacity is %v, with the limit %+v", s.Capacity.Rate, limit)
	}
	if !slices.ContainsFunc(s.Findings, func(f rules.Finding) bool { return f.Guess }) {
		t.Errorf("no finding mentions the guess: %+v", s.Findings)
	}
}

func BenchmarkBuiltIn(b *testing.B) {
	for _, name := range catalog.Names() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(find(b, builtIn(b, name), capacity.DefaultMaxRate).Capacity.Rate, "starts/s")
			}
		})
	}
}
