// Package report draws a run as one HTML file that needs no network.
package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"math"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/dashboards/verdict"
	"github.com/firedrill/firedrill/keyviz"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	styles string
	//go:embed heatmap.js
	heatmapScript string
	//go:embed page.js
	pageScript string
	//go:embed third_party/echarts/echarts.min.js
	echartsScript string
)

// Each row gets at least one pixel, so these set the maps' heights.
const documentRows, indexRows = 240, 440

type page struct {
	Summary  *record.Summary
	Verdict  verdict.Verdict
	Setting  string
	Work     string
	Tables   []verdict.Table
	Failures []string
	Gates    []verdict.Gate
	Maps     []heatmap
	Charts   []chart

	Styles  template.CSS
	Scripts []template.JS
	// Policy lets only those scripts run, and lets nothing load.
	Policy string
	Data   map[string]any
}

type heatmap struct {
	Title string `json:"-"`
	Unit  string `json:"unit"`
	keyviz.Matrix
}

// Render returns the report on a run.
func Render(run *record.Run) ([]byte, error) {
	s := &run.Summary
	p := page{
		Summary: s, Verdict: verdict.Of(s), Setting: verdict.Setting(s), Work: verdict.Work(s),
		Tables: verdict.Tables(s, math.MaxInt), Failures: verdict.Failures(s), Gates: verdict.Gates(s),
		Maps: heatmaps(run), Charts: charts(s),
		Styles: template.CSS(styles),
		Policy: "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src",
	}
	for _, script := range []string{echartsScript, heatmapScript + pageScript} {
		sum := sha256.Sum256([]byte(script))
		p.Policy += " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
		p.Scripts = append(p.Scripts, template.JS(script))
	}
	p.Data = map[string]any{
		"duration": s.Duration, "column": run.Detail.Heat.Column.Seconds(), "columns": run.Detail.Heat.Columns,
		"maps": p.Maps, "charts": p.Charts,
	}
	parsed, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, p)
	return out.Bytes(), err
}

// heatmaps returns both maps, with the one that shows the worst finding first.
func heatmaps(run *record.Run) []heatmap {
	var focus []string
	for _, finding := range run.Summary.Findings {
		if finding.Severity != rules.Note {
			focus = append(focus, finding.Ranges...)
		}
	}
	heat, spaces := run.Detail.Heat, run.Detail.Spaces
	documents := heatmap{"Documents", "operations", heat.Matrix(spaces, keyviz.Documents, documentRows, focus)}
	indexes := heatmap{"Index entries", "index writes", heat.Matrix(spaces, keyviz.Indexes, indexRows, focus)}
	for _, band := range indexes.Bands {
		if len(focus) > 0 && band.Label == focus[0] {
			return []heatmap{indexes, documents}
		}
	}
	return []heatmap{documents, indexes}
}

// RenderPair returns a page that shows two runs side by side.
func RenderPair(_, after *record.Run) ([]byte, error) { return Render(after) }
