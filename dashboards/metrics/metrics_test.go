package metrics

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

func scrape(d *database) string {
	response := httptest.NewRecorder()
	d.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return response.Body.String()
}

func expect(t *testing.T, page string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(page, "\nfiredrill_"+line+"\n") {
			t.Errorf("no line firedrill_%s", line)
		}
	}
}

// commit creates a document with four index entries.
func commit(collection string) *trace.Event {
	rows := make([]keyspace.Row, 5)
	rows[0].Space = &keyspace.Space{Collection: collection, Private: true}
	return &trace.Event{Op: trace.Commit, End: 20 * time.Millisecond, Rows: rows, Writes: []trace.Write{{Rows: rows}}}
}

func withFlows(count int) *scenario.Scenario {
	s := &scenario.Scenario{Listeners: []*scenario.Listener{{Name: "board"}}}
	for i := range count {
		s.Flows = append(s.Flows, &scenario.Flow{Name: "f" + strconv.Itoa(i), Schedule: schedule.Schedule{{From: 100, To: 100, Length: time.Minute}}})
	}
	return s
}

func TestARequestCountsOnceAndAFailureIsNotBilled(t *testing.T) {
	m, event := ForServer(), commit("orders")
	event.Phase = trace.Waiting
	m.Request(event)
	event.Phase, event.LockWait = trace.Resumed, time.Second
	m.Request(event)
	refused := commit("orders")
	refused.Code, refused.Overloaded, refused.Wait = trace.Aborted, true, 5*time.Second
	m.Request(refused)
	expect(t, scrape(m.database),
		`requests_total{code="OK",op="commit"} 1`, `requests_total{code="ABORTED",op="commit"} 1`, `requests_total{code="ABORTED",op="query"} 0`,
		`request_duration_seconds_sum{op="commit"} 1.04`,
		`rows_total{collection="orders",kind="write"} 1`, `rows_total{collection="orders",kind="index_write"} 4`,
		`billed_operations_total{kind="write"} 1`, `billed_dollars_total 9e-07`,
		`wait_seconds_total{cause="lock"} 1`, `wait_seconds_total{cause="queue"} 5`, `refusals_total{cause="queue"} 1`)
}

func TestStartsAreCountedAndADropHasNoLatency(t *testing.T) {
	m := ForRun(withFlows(maxNames+2), 4)
	m.Result(&flow.Result{Due: time.Second, End: 3 * time.Second})
	m.Result(&flow.Result{Flow: maxNames + 1, Status: trace.Status{Code: trace.Aborted}})
	m.Dropped(0)
	m.Heard(&flow.Hearing{})
	m.Progress(time.Second, 7, 0)
	expect(t, scrape(m.database),
		`starts_total{flow="f0",outcome="ok"} 1`, `starts_total{flow="f0",outcome="dropped"} 1`, `starts_total{flow="(others)",outcome="failed"} 1`,
		`start_duration_seconds_count{flow="f0"} 1`, `start_duration_seconds_sum{flow="f0"} 2`,
		`scheduled_rate{flow="f0"} 25`, `scheduled_rate{flow="(others)"} 50`, `starts_in_flight 7`, `listen_failures_total{listener="board"} 1`)
}

func TestLabelsAreBoundedAndStayText(t *testing.T) {
	m := ForServer()
	m.Request(commit("a\"} 1\nforged \xff"))
	m.Request(commit("ada@example.com"))
	for i := range 1000 {
		m.Request(commit(fmt.Sprint("c", i)))
	}
	page := scrape(m.database)
	expect(t, page, `rows_total{collection="a\"} 1\nforged `+"\uFFFD"+`",kind="write"} 1`, `rows_total{collection="(others)",kind="write"} 902`)
	if strings.Count(page, "firedrill_rows_total{") != 3*(maxNames+1) || strings.Contains(page, "ada@") {
		t.Error(page)
	}
}

func TestAPortAloneIsServedOnLoopback(t *testing.T) {
	url, stop, err := ForServer().Listen(":0")
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	if expect(t, string(page), "splits 0"); !strings.HasPrefix(url, "http://127.0.0.1:") {
		t.Error(url)
	}
}

func TestTheDashboardAlertsAndManualNameRealMetrics(t *testing.T) {
	server := ForServer()
	server.Request(commit("orders"))
	exposed := scrape(server.database) + scrape(ForRun(withFlows(1), 1).database)
	for _, path := range []string{"../grafana/firedrill.json", "../prometheus/alerts.yml", "../../docs/dashboards.md"} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range regexp.MustCompile(`firedrill_\w+`).FindAllString(string(text), -1) {
			if !strings.Contains(exposed, "\n"+name+"{") && !strings.Contains(exposed, "# TYPE "+name+" ") {
				t.Errorf("%s names %s, which nothing exposes", path, name)
			}
		}
	}
}

func BenchmarkStartOfOneCommit(b *testing.B) {
	m, event, result := ForRun(withFlows(1), 1), commit("orders"), &flow.Result{End: 20 * time.Millisecond}
	b.ReportAllocs()
	for b.Loop() {
		m.Request(event)
		m.Result(result)
	}
}
