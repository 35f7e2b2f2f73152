package analyzer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// fiveFields is five small indexed fields, none of them sequential.
const fiveFields = `a: {text: 10}, b: {int: [1, 1000000]}, c: {float: [0, 1]}, d: {one_of: [new, paid, shipped]}, e: bool`

func textFields(count int) string {
	fields := make([]string, count)
	for i := range fields {
		fields[i] = fmt.Sprintf("f%d: {text: 10}", i)
	}
	return strings.Join(fields, ", ")
}

func parse(t testing.TB, text string) *scenario.Scenario {
	t.Helper()
	s, err := scenario.Parse("test.yaml", []byte(text), scenario.Options{})
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return s
}

func run(t testing.TB, s *scenario.Scenario) *record.Run {
	t.Helper()
	result, err := analyzer.Simulate(t.Context(), s, analyzer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func simulate(t testing.TB, format string, args ...any) *record.Summary {
	t.Helper()
	return &run(t, parse(t, fmt.Sprintf(format, args...))).Summary
}

// findings lists what is at least as severe as least, as "error sequential-id c".
func findings(s *record.Summary, least rules.Severity) []string {
	var lines []string
	for _, f := range s.Findings {
		if slices.Index(rules.Severities, f.Severity) <= slices.Index(rules.Severities, least) {
			lines = append(lines, fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Subject()))
		}
	}
	slices.Sort(lines)
	return lines
}

func wantFindings(t *testing.T, s *record.Summary, least rules.Severity, want ...string) {
	t.Helper()
	slices.Sort(want)
	if got := findings(s, least); !slices.Equal(got, want) {
		t.Errorf("findings are %q, want %q", got, want)
		for _, f := range s.Findings {
			t.Log(f.Message)
		}
	}
}

func wantNoFailures(t *testing.T, s *record.Summary) {
	t.Helper()
	if s.Total.Scheduled == 0 || s.Total.Failed > 0 {
		t.Errorf("%d of %d starts failed: %v", s.Total.Failed, s.Total.Scheduled, s.Total.Messages)
	}
}

// between returns the starts that succeeded and failed, of those due in a stretch of time.
func between(s *record.Summary, from, to time.Duration) (ok, failed int64) {
	for _, bucket := range s.Timeline {
		if bucket.Start.Duration() >= from && bucket.End.Duration() <= to {
			ok, failed = ok+bucket.OK, failed+bucket.Failed
		}
	}
	return ok, failed
}
