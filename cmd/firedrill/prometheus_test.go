package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// It has what every panel needs: writes, queries, a listener, and requests that fail.
const scrapedScenario = `
duration: 2m
collections:
  locks: {id: {const: same}}
  orders: {preload: 20, fields: {total: {int: [1, 500]}}}
flows:
  buy: {rate: 20, steps: [create: orders]}
  browse: {rate: 10, steps: [{query: orders, limit: 5}]}
  repeat: {rate: 5, steps: [create: locks]}
listeners:
  board: {count: 2, query: orders}
`

func TestPrometheusAnswersEveryQueryOfTheDashboard(t *testing.T) {
	needs(t, "prometheus", "promtool")
	dir, server := t.TempDir(), startServe(t, "--realistic")
	run, _ := freeAddress(t)
	inBackground(t, exec.Command("firedrill", "run", writeFile(t, filepath.Join(dir, "shop.yaml"), scrapedScenario),
		"--endpoint", server, "--metrics-addr", run, "--out", filepath.Join(dir, "run")))

	alerts, _ := filepath.Abs("../../dashboards/prometheus/alerts.yml")
	config := writeFile(t, filepath.Join(dir, "prometheus.yml"), fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs:
  - {job_name: run, static_configs: [{targets: [%q]}]}
  - {job_name: serve, static_configs: [{targets: [%q]}]}
`, alerts, run, server))
	prometheus, _ := freeAddress(t)
	inBackground(t, exec.Command("prometheus", "--config.file", config, "--web.listen-address", prometheus, "--storage.tsdb.path", filepath.Join(dir, "data")))

	queries := append(dashboardQueries(t), `count(up == 1) == 2`, `ALERTS{alertname="FiredrillStartsFailing",flow="repeat"}`)
	for _, query := range queries {
		eventually(t, func() error { return hasData(prometheus, query) })
	}
	t.Logf("%d queries returned data", len(queries))
	for _, address := range []string{run, server} {
		page, err := httpGet("http://" + address + "/metrics")
		if err != nil {
			t.Fatal(err)
		}
		mustRun(t, page, "promtool", "check", "metrics")
	}
}

func TestPrometheusAlertsPassTheirUnitTests(t *testing.T) {
	needs(t, "promtool")
	mustRun(t, nil, "promtool", "check", "rules", "../../dashboards/prometheus/alerts.yml")
	mustRun(t, nil, "promtool", "test", "rules", "../../dashboards/prometheus/alerts_test.yml")
}

// dashboardQueries returns the panels' queries as Grafana sends them when every variable is All.
func dashboardQueries(t *testing.T) []string {
	t.Helper()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err := json.Unmarshal([]byte(readPage(t, "../dashboards/grafana/firedrill.json")), &dashboard); err != nil {
		t.Fatal(err)
	}
	variables := strings.NewReplacer("$job", ".*", "$instance", ".*", "$flow", ".*", "$__rate_interval", "10s")
	var queries []string
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, variables.Replace(target.Expr))
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no query")
	}
	return queries
}

func hasData(prometheus, query string) error {
	body, err := httpGet("http://" + prometheus + "/api/v1/query?query=" + url.QueryEscape(query))
	if err != nil {
		return err
	}
	var answer struct {
		Data struct{ Result []struct{ Value [2]any } }
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return err
	}
	for _, series := range answer.Data.Result {
		if series.Value[1] != "NaN" {
			return nil
		}
	}
	return fmt.Errorf("%s has no data: %s", query, body)
}

func httpGet(address string) ([]byte, error) {
	response, err := http.Get(address)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
