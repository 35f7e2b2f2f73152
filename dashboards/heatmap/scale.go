package heatmap

import (
	"image/color"
	"math"
)

// Palette runs from no data to the highest value. Its lightness rises throughout, so it reads without hue too.
var Palette = [][3]uint8{
	{9, 10, 24}, {30, 24, 84}, {66, 34, 132}, {116, 40, 142}, {168, 50, 126}, {216, 72, 92}, {245, 122, 54}, {253, 186, 58}, {255, 250, 190},
}

// Scale turns a value into a level from 0 to 1: log(1 + value/Knee), as a share of that for Top.
type Scale struct {
	Top  float64 `json:"top"`
	Knee float64 `json:"knee"`
	// Floor is the level of the least value that is not 0.
	Floor float64 `json:"floor"`
	Ticks []Tick  `json:"ticks"`
}

// Tick is a labelled value on a legend.
type Tick struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
}

// ScaleOf returns one scale for a metric in all the sheets, so that their colours can be compared.
func ScaleOf(metric Metric, sheets ...*Sheet) Scale {
	scale := Scale{Floor: 0.07}
	var ticks []float64
	switch metric.Unit {
	case Load:
		// A knee beyond the top bends the other way, which keeps a half-busy split in the cool colours.
		scale.Top, scale.Knee, ticks = 100, -125, []float64{50, 75}
	case Latency:
		// A run's slowest request is not bright unless it was slow.
		scale.Top, scale.Knee = 1e6, 1e4
		for _, sheet := range sheets {
			scale.Top = max(scale.Top, sheet.top(metric))
		}
		ticks = []float64{1e4, 1e5}
	default:
		for _, sheet := range sheets {
			scale.Top = max(scale.Top, sheet.top(metric))
		}
		if scale.Top == 0 {
			scale.Top = 1
		}
		scale.Knee = scale.Top / 100
		power := math.Pow(10, math.Floor(math.Log10(scale.Top/3)))
		ticks = []float64{power}
	}
	for _, value := range append(ticks, scale.Top) {
		scale.Ticks = append(scale.Ticks, Tick{value, metric.Unit.text(value)})
	}
	return scale
}

// top returns the value that gets the brightest colour.
func (s *Sheet) top(metric Metric) float64 {
	m := s.Maps[metric.Table]
	plane := m.Planes[metric.ID]
	if plane == nil {
		return 0
	}
	highest, totals := 0.0, make([]float64, s.Columns)
	// The last column may be a sliver, whose few requests make a wild rate.
	for _, columns := range []int{s.Columns - 1, s.Columns} {
		for row := range m.Rows {
			for column := range columns {
				value := s.value(metric, plane, row, column)
				highest, totals[column] = max(highest, value), totals[column]+value
			}
		}
		if highest > 0 {
			break
		}
	}
	// Even traffic is not drawn bright: that is for a row with this many times its share, or with
	// all of a column's traffic, unless that is slight.
	const standsOut, slight = 40, 50
	for _, total := range totals {
		if metric.Unit == Rate {
			highest = max(highest, min(total*standsOut/float64(len(m.Rows)), max(total, slight)))
		}
	}
	return highest
}

func (s Scale) level(value float64) float64 {
	if value <= 0 {
		return 0
	}
	return s.Floor + (1-s.Floor)*math.Log1p(min(value, s.Top)/s.Knee)/math.Log1p(s.Top/s.Knee)
}

func colourAt(level float64) color.RGBA {
	position := level * float64(len(Palette)-1)
	low := min(int(position), len(Palette)-2)
	mix := func(channel int) uint8 {
		from, to := float64(Palette[low][channel]), float64(Palette[low+1][channel])
		return uint8(math.Round(from + (to-from)*(position-float64(low))))
	}
	return color.RGBA{mix(0), mix(1), mix(2), 255}
}
