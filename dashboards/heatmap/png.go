package heatmap

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/input"
)

// The picture's plot, and its size, in pixels.
var (
	plot    = image.Rect(400, 190, 1560, 850)
	picture = image.Rect(0, 0, 1600, 910)
)

var (
	ink     = color.RGBA{24, 27, 35, 255}
	muted   = color.RGBA{92, 100, 116, 255}
	rule    = color.RGBA{205, 210, 220, 255}
	white   = color.RGBA{255, 255, 255, 255}
	outline = color.RGBA{94, 226, 255, 255}
)

// PNG draws one metric of a run under a title and a line of text.
func (s *Sheet) PNG(metric Metric, title, subtitle string) ([]byte, error) {
	if !s.Has(metric) {
		return nil, errors.New("this run has no " + metric.ID + " to draw. " + s.Absent[metric.ID])
	}
	c, err := newCanvas(picture)
	if err != nil {
		return nil, err
	}
	const margin = 40
	c.write(c.title, ink, margin, 62, plot.Max.X-margin, title)
	c.write(c.plain, muted, margin, 100, plot.Max.X-margin, subtitle)
	c.write(c.bold, ink, plot.Min.X, plot.Min.Y-18, plot.Dx()/2, metric.Name)
	c.write(c.plain, muted, margin, plot.Min.Y-18, plot.Min.X, "Keys, in order")

	scale := ScaleOf(metric, s)
	s.drawCells(c, metric, scale)
	drawBands(c, s.Maps[metric.Table].Bands, margin)
	drawLegend(c, scale)
	s.drawAxis(c)
	s.drawPlaces(c, metric)
	var out bytes.Buffer
	err = png.Encode(&out, c.RGBA)
	return out.Bytes(), err
}

func (s *Sheet) x(seconds float64) int {
	return plot.Min.X + int(math.Round(seconds/s.Duration*float64(plot.Dx())))
}

func y(fraction float32) int {
	return plot.Min.Y + int(math.Round(float64(fraction)*float64(plot.Dy())))
}

// drawCells gives a pixel that several cells share to the highest, so that no hot row is lost.
func (s *Sheet) drawCells(c *canvas, metric Metric, scale Scale) {
	m := s.Maps[metric.Table]
	plane, pooled := m.Planes[metric.ID], make([]float64, plot.Dy()*s.Columns)
	for _, band := range m.Bands {
		least := 1
		if band.Focused {
			least = 4 // a finding's diagonal is drawn bold
		}
		for row := band.First; row < band.End; row++ {
			top := min(y(m.Rows[row].Top), plot.Max.Y-1)
			bottom := min(max(y(m.Rows[row].Bottom), top+least), plot.Max.Y)
			for cell := (top - plot.Min.Y) * s.Columns; cell < (bottom-plot.Min.Y)*s.Columns; cell++ {
				pooled[cell] = max(pooled[cell], s.value(metric, plane, row, cell%s.Columns))
			}
		}
	}
	for cell, value := range pooled {
		line, start := plot.Min.Y+cell/s.Columns, float64(cell%s.Columns)*s.Column
		colour := colourAt(scale.level(value))
		for x := s.x(start); x < s.x(min(start+s.Column, s.Duration)); x++ {
			c.SetRGBA(x, line, colour)
		}
	}
}

func drawBands(c *canvas, bands []Band, left int) {
	const lineHeight = 19
	for _, band := range bands {
		top, bottom := y(band.Top), y(band.Bottom)
		if bottom-top < lineHeight {
			continue
		}
		face, colour := c.plain, muted
		if band.Focused {
			face, colour = c.bold, ink
		}
		c.fill(image.Rect(left, top, plot.Min.X, top+1), rule)
		if top > plot.Min.Y {
			c.fill(image.Rect(plot.Min.X, top, plot.Max.X, top+1), muted)
		}
		label := band.Collection
		if band.Properties != "" {
			label += " (" + band.Name + ")"
		}
		c.write(face, colour, left, (top+bottom)/2+7, plot.Min.X-left-12, label)
	}
	c.fill(image.Rect(left, plot.Max.Y-1, plot.Min.X, plot.Max.Y), rule)
}

func drawLegend(c *canvas, scale Scale) {
	bar := image.Rect(plot.Max.X-420, plot.Min.Y-28, plot.Max.X, plot.Min.Y-14)
	for x := range bar.Dx() {
		c.fill(image.Rect(bar.Min.X+x, bar.Min.Y, bar.Min.X+x+1, bar.Max.Y), colourAt(float64(x)/float64(bar.Dx()-1)))
	}
	for _, tick := range append([]Tick{{0, "0"}}, scale.Ticks...) {
		x, width := bar.Min.X+int(scale.level(tick.Value)*float64(bar.Dx()-1)), c.width(c.plain, tick.Text)
		c.fill(image.Rect(x, bar.Min.Y-4, x+1, bar.Min.Y), muted)
		c.write(c.plain, muted, min(x-width/2, bar.Max.X-width), bar.Min.Y-9, width, tick.Text)
	}
}

// TimeSteps is the round intervals, in seconds, for the ticks of an axis.
var TimeSteps = []float64{0.01, 0.05, 0.1, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400}

func (s *Sheet) drawAxis(c *canvas) {
	const ticks = 10
	step := 86400 * math.Ceil(s.Duration/86400/ticks)
	for _, round := range TimeSteps {
		if s.Duration/round <= ticks {
			step = min(step, round)
		}
	}
	for n := 0.0; n*step <= s.Duration; n++ {
		text := input.FormatDuration(time.Duration(math.Round(n*step*1000)) * time.Millisecond)
		x, width := min(s.x(n*step), plot.Max.X-1), c.width(c.plain, text)
		c.fill(image.Rect(x, plot.Max.Y, x+1, plot.Max.Y+6), muted)
		c.write(c.plain, muted, x-width/2, plot.Max.Y+28, width, text)
	}
}

func (s *Sheet) drawPlaces(c *canvas, metric Metric) {
	const thickness, height = 2, 30
	var taken []image.Rectangle
	for _, place := range s.Places {
		if shown, _ := MetricOf(place.Metric); !place.Outlined || shown.Table != metric.Table {
			continue
		}
		for _, extent := range place.Extents {
			box := image.Rect(s.x(place.From), y(extent.Top), s.x(place.To), y(extent.Bottom)).Inset(-thickness)
			c.frame(box.Intersect(plot), thickness, outline)
		}
		text := strings.Join([]string{strconv.Itoa(place.Number), place.Caption}, "  ")
		width := c.width(c.bold, text) + 20
		right, top := max(s.x(place.To), plot.Min.X+width), y(place.Extents[0].Top)
		if top-height >= plot.Min.Y {
			top -= height
		}
		label := image.Rect(right-width, top, right, top+height)
		for _, other := range taken {
			if label.Overlaps(other) {
				label = label.Add(image.Pt(0, other.Max.Y+thickness-label.Min.Y))
			}
		}
		if taken = append(taken, label); label.In(plot) {
			c.fill(label, outline)
			c.write(c.bold, ink, label.Min.X+10, label.Max.Y-8, width, text)
		}
	}
}
