package report

import (
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/heatmap"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

// PNG returns a picture of one metric's heatmap. Without an ID it is the one that the page opens on.
func PNG(run *record.Run, metricID string) ([]byte, error) {
	sheet := heatmap.New(run)
	metric := sheet.First()
	if metricID != "" {
		var err error
		if metric, err = heatmap.MetricOf(metricID); err != nil {
			return nil, err
		}
	}
	title, byline := headline(&run.Summary)
	return sheet.PNG(metric, title, byline)
}

// headline is what a picture says of its run, since it is shared without the page.
func headline(s *record.Summary) (title, byline string) {
	v := verdict.Of(s)
	return s.Name + ": " + v.Word, v.Sentence + " (" + verdict.Setting(s) + ")"
}
