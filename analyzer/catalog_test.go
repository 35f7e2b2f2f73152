package analyzer_test

import (
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/workloads/catalog"
)

func builtIn(t *testing.T, name string) *record.Summary {
	t.Helper()
	workload, err := catalog.Get(name)
	if err != nil {
		t.Fatal(err)
	}
	return &run(t, parse(t, string(workload.Text))).Summary
}

func errorRate(s *record.Summary) float64   { return *s.Total.ErrorRate }
func indexWrites(s *record.Summary) float64 { return float64(s.Rows.IndexWrites) }

// pairs gives each faulty workload's findings, and the figure that its twin must at least halve.
var pairs = map[string]struct {
	findings string
	figure   func(*record.Summary) float64
}{
	"sequential-ids":  {"error sequential-id customers", errorRate},
	"timestamp-index": {"error sequential-index events.createdAt", errorRate},
	"spike":           {"error ramp-too-fast tickets", errorRate},
	"index-fanout":    {"warning index-fanout products", indexWrites},
	"ttl-index":       {"error ttl-indexed sessions.expireAt", errorRate},
}

func TestBuiltInWorkloads(t *testing.T) {
	for _, name := range catalog.Names() {
		pair, paired := pairs[strings.TrimSuffix(name, "-fixed")]
		if paired && strings.HasSuffix(name, "-fixed") {
			continue
		}
		parallel(t, name, func(t *testing.T) {
			s := builtIn(t, name)
			if paired {
				wantFindings(t, s, rules.Warning, strings.Split(pair.findings, ", ")...)
				before := pair.figure(s)
				if s = builtIn(t, name+"-fixed"); pair.figure(s) >= before/2 {
					t.Errorf("the twin takes the figure from %v to %v", before, pair.figure(s))
				}
			}
			wantNoFailures(t, s)
			wantFindings(t, s, rules.Warning)
			if s.FailedGates() > 0 {
				t.Errorf("gates: %+v", s.Gates)
			}
		})
	}
}
