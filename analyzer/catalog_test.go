package analyzer_test

import (
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/model"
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
func billedReads(s *record.Summary) float64 { return float64(s.Billing.Reads) }
func tombstones(s *record.Summary) float64  { return float64(s.Rows.TombstonesSkipped) }

func p99Of(flow string) func(*record.Summary) float64 {
	return func(s *record.Summary) float64 { return *s.Flows[flow].Latency.P99 }
}

// dashboardWait is the median delivery, less the time that the model gives to every one.
func dashboardWait(s *record.Summary) float64 {
	return *s.Listeners["dashboard"].Latency.P50 - model.Default().DeliveryTime.Seconds()*1000
}

func alertsP99(s *record.Summary) float64 { return *s.Listeners["alerts"].Latency.P99 }

// pairs gives each faulty workload's findings, and the figure that its twin must at least halve.
var pairs = map[string]struct {
	findings string
	figure   func(*record.Summary) float64
}{
	"sequential-ids":    {"error sequential-id customers", errorRate},
	"timestamp-index":   {"error sequential-index events.createdAt", errorRate},
	"spike":             {"error ramp-too-fast tickets", errorRate},
	"index-fanout":      {"warning index-fanout products", indexWrites},
	"ttl-index":         {"error ttl-indexed sessions.expireAt", errorRate},
	"timestamp-query":   {"error sequential-index trades.at", errorRate},
	"device-readings":   {"error sequential-index readings.at, error ttl-indexed readings.expireAt", errorRate},
	"deleted-data":      {"warning deleted-data-scan jobs.queuedAt", tombstones},
	"bulk-delete":       {"error bulk-delete logs", errorRate},
	"hot-document":      {"error hot-document counters", errorRate},
	"hot-read":          {"error hot-document settings", errorRate},
	"large-batch":       {"warning large-batch products", p99Of("browse")},
	"large-transaction": {"warning large-transaction-read accounts", p99Of("pay")},
	"offset-paging":     {"warning offset-pagination orders.placedAt", billedReads},
	"serial-reads":      {"note serial-reads products", p99Of("page")},
	"strong-reads":      {"note stale-read-candidate articles", p99Of("read")},
	"migration":         {"error ramp-too-fast profiles, error sequential-id profiles, warning missing-document-reads profiles", errorRate},
	"broad-listener":    {"warning broad-listener events", dashboardWait},
	"listener-churn":    {"warning listener-churn items", billedReads},
	"listener-batches":  {"warning large-document articles, warning large-batch articles", alertsP99},
}

// unpaired gives the finding of each faulty workload that has no twin.
var unpaired = map[string]string{"reconnect-storm": "error ramp-too-fast messages"}

func TestBuiltInWorkloads(t *testing.T) {
	for _, name := range catalog.Names() {
		pair, paired := pairs[strings.TrimSuffix(name, "-fixed")]
		if paired && strings.HasSuffix(name, "-fixed") {
			continue
		}
		parallel(t, name, func(t *testing.T) {
			s, least := builtIn(t, name), rules.Warning
			if strings.HasPrefix(pair.findings, "note") {
				least = rules.Note
			}
			if finding, faulty := unpaired[name]; faulty {
				wantFindings(t, s, least, finding)
				return
			}
			if paired {
				wantFindings(t, s, least, strings.Split(pair.findings, ", ")...)
				before := pair.figure(s)
				if s = builtIn(t, name+"-fixed"); pair.figure(s) >= before/2 {
					t.Errorf("the twin takes the figure from %v to %v", before, pair.figure(s))
				}
			}
			wantNoFailures(t, s)
			wantFindings(t, s, least)
			if s.FailedGates() > 0 {
				t.Errorf("gates: %+v", s.Gates)
			}
		})
	}
}
