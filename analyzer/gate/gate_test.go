package gate_test

import (
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
)

var (
	flows   = []string{"check-out", "v1.2", "idle"}
	summary = &record.Summary{
		Paced:     true,
		Duration:  10,
		Total:     record.Stats{OK: 500, ErrorRate: new(0.007), Errors: map[string]int64{"ABORTED": 3}, Latency: record.Latency{P99: new(250.0)}},
		Flows:     map[string]record.Stats{"check-out": {Latency: record.Latency{P99: new(1500.0)}}, "v1.2": {Failed: 2}, "idle": {}},
		Listeners: map[string]record.Listener{"board": {Polls: 4, Latency: record.Latency{P99: new(90.0)}}},
		Billing:   billing.Bill{Charges: billing.Charges{Reads: 999_999, USD: 4.5}},
		Findings:  []rules.Finding{{Severity: rules.Warning}},
	}
)

func TestJudge(t *testing.T) {
	for expr, want := range map[string]bool{
		"p99 < 250ms": false, "p99<=250ms": true, "p99 < 0.3 s": true, "total.p99 > 1s": false, "check-out.p99 >= 1.5s": true,
		"error_rate <= 0.7%": true, "error_rate < 0.7%": false, "error_rate != 0": true, "error_rate < 0.01": true,
		"errors.ABORTED == 3": true, "errors.NOT_FOUND == 0": true, "v1.2.failed == 2": true, "throughput >= 50/s": true,
		"board.p99 < 100ms": true, "board.polls < 4": false,
		"findings.error == 0": true, "findings.warning == 0": false,
		"billing.reads < 1_000_000": true, "billing.reads < 1e5": false, "billing.usd < $5": true,
		"idle.p99 < 1s": false, "idle.error_rate == 0": false, // no data
	} {
		g, err := gate.Parse(expr, flows, []string{"board"})
		if err != nil {
			t.Error(err)
		} else if got := g.Judge(summary); got.Passed != want {
			t.Errorf("%s gives %+v", expr, got)
		}
	}
}

func TestRefusedGates(t *testing.T) {
	for expr, want := range map[string]string{
		"p99": "expected a metric", "p99 = 1s": "expected a metric", "p99 < 250": "needs its unit", "error_rate < 5": "expected a percentage",
		"failed < 3ms": "no unit", "p98 < 1s": "unknown metric", "checkout.p99 < 1s": `did you mean "check-out"?`,
		"board.error_rate < 1%": "a listener has no metric",
		"idle.eror_rate < 1%":   `did you mean "error_rate"?`, "findings.errors == 0": `did you mean "findings.error"?`,
	} {
		if _, err := gate.Parse(expr, flows, []string{"board"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", expr, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("v1.2.error_rate <= 0.1%")
	f.Fuzz(func(t *testing.T, expr string) {
		if g, err := gate.Parse(expr, flows, []string{"board"}); err == nil {
			if judged := g.Judge(summary); judged.Passed && judged.Value == nil {
				t.Errorf("%q passes without data", expr)
			}
		}
	})
}

func TestGatesThatARunCannotAnswerFail(t *testing.T) {
	dropping, unpaced, searched := *summary, *summary, *summary
	dropping.Total.Dropped, unpaced.Paced = 1, false
	searched.Capacity = &record.Capacity{Ceiling: record.Ceiling{Rate: 2000}}
	for _, c := range []struct {
		run  *record.Summary
		expr string
		want bool
	}{
		{&dropping, "p99 < 1s", false}, {&dropping, "check-out.p99 < 2s", true},
		{&unpaced, "p99 < 1s", false}, {&unpaced, "billing.month.usd < 5", false}, {&unpaced, "billing.reads < 1e6", true},
		{summary, "capacity >= 0", false}, {&searched, "capacity >= 2000/s", true},
	} {
		if got, err := gate.JudgeAll(c.run, []string{c.expr}); err != nil || got[0].Passed != c.want {
			t.Errorf("%s gives %+v, %v", c.expr, got, err)
		}
	}
}
