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
	Title string `json:"title"`
	Unit  string `json:"unit"`
	// Width is the seconds that each point stands for.
	Width record.Seconds `json:"width"`
	// Option is for ECharts. The script adds the time axis and the colours of its theme.
	Option map[string]any `json:"option"`
}

// plan is a chart before it has a run.
type plan struct {
	title, unit string
	lines       []line
}

type line struct {
	name  string
	value func(record.Bucket) *float64
}

func rate(count func(record.Bucket) int64) func(record.Bucket) *float64 {
	return func(b record.Bucket) *float64 { return new(b.Rate(count(b))) }
}

// plans has a line for each of the error codes.
func plans(starts string, codes []string) []plan {
	var failures []line
	for _, code := range codes {
		failures = append(failures, line{code, rate(func(b record.Bucket) int64 { return b.Errors[code] })})
	}
	failures = append(failures, line{"dropped", rate(func(b record.Bucket) int64 { return b.Dropped })})
	return []plan{
		{starts, "rate", []line{
			{"succeeded", rate(func(b record.Bucket) int64 { return b.OK })},
			{"due", rate(func(b record.Bucket) int64 { return b.OK + b.Failed + b.Dropped })},
		}},
		{"Latency", "ms", []line{
			{"p50", func(b record.Bucket) *float64 { return b.P50 }},
			{"p99", func(b record.Bucket) *float64 { return b.P99 }},
		}},
		{"Failures", "rate", failures},
		{"Commit to listener", "ms", []line{{"p99", func(b record.Bucket) *float64 { return b.DeliveryP99 }}}},
		{"Splits", "count", []line{{"splits", func(b record.Bucket) *float64 {
			if b.Splits == 0 {
				return nil // the source does not show them
			}
			return new(float64(b.Splits))
		}}}},
	}
}

// chartsOf returns each side's charts. They all have the same ones, on the same scales, and none that is flat at 0.
func chartsOf(sides []*side) [][]chart {
	var buckets []record.Bucket
	codes, paced := map[string]int64{}, true
	for _, s := range sides {
		buckets, paced = append(buckets, s.Timeline...), paced && s.Paced
		for _, bucket := range s.Timeline {
			maps.Copy(codes, bucket.Errors)
		}
	}
	charts := make([][]chart, len(sides))
	for _, p := range plans(startsName(sides[0].Summary), slices.Sorted(maps.Keys(codes))) {
		p.lines = slices.DeleteFunc(p.lines, func(l line) bool {
			_, highest := extremes(buckets, l)
			return highest == 0
		})
		if len(p.lines) == 0 || !paced && p.unit != "rate" {
			continue
		}
		for i, s := range sides {
			if len(s.Timeline) > 1 { // one point makes no line
				charts[i] = append(charts[i], p.chart(s.Timeline, p.axis(buckets)))
			}
		}
	}
	return charts
}

// extremes returns the lowest value above 0, and the highest.
func extremes(buckets []record.Bucket, lines ...line) (lowest, highest float64) {
	lowest = math.Inf(1)
	for _, l := range lines {
		for _, bucket := range buckets {
			if value := l.value(bucket); value != nil && *value > 0 {
				lowest, highest = min(lowest, *value), max(highest, *value)
			}
		}
	}
	return lowest, highest
}

// axis is logarithmic only where it has to be, since that hides a steady climb.
func (p plan) axis(buckets []record.Bucket) opts.YAxis {
	const wide = 50
	lowest, highest := extremes(buckets, p.lines...)
	power := math.Pow(10, math.Floor(math.Log10(highest)))
	if p.unit == "ms" && highest > wide*lowest {
		return opts.YAxis{Type: "log", Min: math.Pow(10, math.Floor(math.Log10(lowest))), Max: 10 * power}
	}
	steps := []float64{1, 2, 3, 4, 6, 8, 10, 20}
	top := steps[slices.IndexFunc(steps, func(step float64) bool { return step*power > highest })] * power
	return opts.YAxis{Type: "value", Min: 0, Max: top}
}

func (p plan) chart(timeline []record.Bucket, axis opts.YAxis) chart {
	made := echarts.NewLine()
	made.SetGlobalOptions(
		echarts.WithAnimation(false),
		echarts.WithXAxisOpts(opts.XAxis{Type: "value"}),
		echarts.WithYAxisOpts(axis),
		echarts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		echarts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(false)}),
	)
	for _, l := range p.lines {
		points := make([]opts.LineData, len(timeline))
		for i, bucket := range timeline {
			value := l.value(bucket)
			if value != nil {
				value = new(math.Round(*value*1000) / 1000)
			}
			points[i].Value = []any{(bucket.Start + bucket.End) / 2, value}
		}
		// A short run has too few points to make a line of.
		made.AddSeries(l.name, points, echarts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(len(points) < 10)}))
	}
	made.Validate()
	return chart{p.title, p.unit, timeline[0].End - timeline[0].Start, made.JSON()}
}
