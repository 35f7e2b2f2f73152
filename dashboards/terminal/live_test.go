package terminal_test

import (
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/keyviz/hottest"
)

func TestTheLiveViewInALogIsOnePlainLine(t *testing.T) {
	var log strings.Builder
	view := terminal.NewLive(&log)
	view.Show(analyzer.Live{
		Now: 20 * time.Second, Length: time.Minute, Interval: 2 * time.Second, Failed: 1234, InFlight: 7, Lag: 2 * time.Millisecond,
		Recent:  record.Stats{OK: 1500, ErrorRate: new(0.25), Errors: map[string]int64{"ABORTED": 499, "NOT_FOUND": 1}, Latency: record.Latency{P99: new(35.0)}},
		Hottest: hottest.Range{Label: "events\x1b[2J", First: "a\nb", Rows: 4000},
	})
	view.Close()
	want := `20s of 1m   750 ok/s   p99 35 ms   in flight 7   lag 2 ms   errors: 1,234, now 25% (ABORTED)   hottest: 2,000 rows/s in events\x1b[2J, at a\nb` + "\n"
	if log.String() != want {
		t.Errorf("got  %q\nwant %q", &log, want)
	}
}
