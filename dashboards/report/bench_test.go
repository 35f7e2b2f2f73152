package report_test

import (
	"testing"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/report"
)

func eachSize(b *testing.B, measure func(*testing.B, *record.Run)) {
	b.Run("timestamp-index", func(b *testing.B) { measure(b, builtIn(b, "timestamp-index")) })
	b.Run("ramp", func(b *testing.B) { measure(b, builtIn(b, "ramp")) })
	b.Run("720x1000", func(b *testing.B) { measure(b, largestRun()) })
}

func BenchmarkRender(b *testing.B) {
	eachSize(b, func(b *testing.B, run *record.Run) {
		size := 0
		for b.Loop() {
			page, err := report.Render(run)
			if size = len(page); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(size)/1e6, "MB")
	})
}

// BenchmarkDraw times Chromium, by its own clock, from asking for the file until the map
// is drawn, and until the charts and the small maps are too.
func BenchmarkDraw(b *testing.B) {
	eachSize(b, func(b *testing.B, run *record.Run) {
		address := saved(b, rendered(b, run))
		var toMap, toAll float64
		for b.Loop() {
			tab := open(b, address)
			times := value[[]float64](tab, `document.body.dataset.drawn.split(",").map(Number)`)
			toMap, toAll = toMap+times[0], toAll+times[1]
			tab.close()
		}
		b.ReportMetric(toMap/float64(b.N), "ms-to-map")
		b.ReportMetric(toAll/float64(b.N), "ms-to-all")
	})
}
