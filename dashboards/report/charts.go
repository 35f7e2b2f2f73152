package report

import (
	"maps"
	"math"
	"slices"

	echarts "github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/firedrill/firedrill/analyzer/record"
)

type chart struct {
	Title string `json:"-"`
	// Option is for ECharts. The page adds formatters and the colours of its theme.
	Option map[string]any `json:"option"`
}

type series struct {
	name  string
	value func(record.Bucket) *float64
}

// These stay apart for the common kinds of colour blindness.
const blue, orange, purple, teal = "#2f7ed8", "#e8710a", "#a05fc4", "#1b9e8f"

func charts(s *record.Summary) []chart {
	if len(s.Timeline) < 2 {
		return nil // one point makes no line
	}
	rate := func(count func(record.Bucket) int64) func(record.Bucket) *float64 {
		return func(b record.Bucket) *float64 { return new(b.Rate(count(b))) }
	}
	codes := map[string]bool{}
	for _, bucket := range s.Timeline {
		for code := range bucket.Errors {
			codes[code] = true
		}
	}
	var failures []series
	for _, code := range slices.Sorted(maps.Keys(codes)) {
		failures = append(failures, series{code, rate(func(b record.Bucket) int64 { return b.Errors[code] })})
	}
	if len(failures) == 0 {
		failures = []series{{"failed", rate(func(b record.Bucket) int64 { return b.Failed })}}
	}
	all := []chart{
		lineChart(s, "Starts a second", "value", []string{orange, blue},
			series{"due", rate(func(b record.Bucket) int64 { return b.OK + b.Failed })},
			series{"succeeded", rate(func(b record.Bucket) int64 { return b.OK })}),
		lineChart(s, "Latency in milliseconds", latencyScale(s), []string{orange, blue},
			series{"p99", func(b record.Bucket) *float64 { return b.P99 }},
			series{"p50", func(b record.Bucket) *float64 { return b.P50 }}),
		lineChart(s, "Failures a second", "value", []string{orange, purple, teal, blue}, failures...),
		lineChart(s, "Splits", "value", []string{blue},
			series{"splits", func(b record.Bucket) *float64 { return new(float64(b.Splits)) }}),
	}
	if len(s.Listeners) > 0 {
		all = append(all, lineChart(s, "From commit to listener, in milliseconds", "value", []string{orange},
			series{"p99", func(b record.Bucket) *float64 { return b.DeliveryP99 }}))
	}
	return all
}

func lineChart(s *record.Summary, title, scale string, colours []string, lines ...series) chart {
	line := echarts.NewLine()
	line.SetGlobalOptions(
		echarts.WithColorsOpts(colours),
		echarts.WithAnimation(false),
		echarts.WithXAxisOpts(opts.XAxis{Type: "value", Min: 0, Max: s.Duration}),
		echarts.WithYAxisOpts(opts.YAxis{Type: scale}),
		echarts.WithGridOpts(opts.Grid{Left: "56", Right: "20", Top: "32", Bottom: "28"}),
		echarts.WithLegendOpts(opts.Legend{Show: opts.Bool(true), Right: "16", Icon: "roundRect", ItemWidth: 14, ItemHeight: 4}),
		echarts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "axis"}),
	)
	for _, l := range lines {
		points := make([]opts.LineData, len(s.Timeline))
		for i, bucket := range s.Timeline {
			value := l.value(bucket)
			if value != nil {
				value = new(math.Round(*value*1000) / 1000)
			}
			points[i].Value = []any{(bucket.Start + bucket.End) / 2, value}
		}
		// A short run has too few points to make a line of.
		line.AddSeries(l.name, points, echarts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(len(points) < 10)}))
	}
	line.Validate()
	return chart{title, line.JSON()}
}

// latencyScale is logarithmic only where it has to be, since that hides a steady climb.
func latencyScale(s *record.Summary) string {
	const wide = 50
	lowest, highest := math.Inf(1), 0.0
	for _, bucket := range s.Timeline {
		if bucket.P50 != nil && bucket.P99 != nil {
			lowest, highest = min(lowest, *bucket.P50), max(highest, *bucket.P99)
		}
	}
	if lowest > 0 && highest > wide*lowest {
		return "log"
	}
	return "value"
}
