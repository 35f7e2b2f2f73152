// Package heatmap decides how a run's heat looks: its metrics, the height of each
// row, the colour of each value and the place of each finding. The report's
// script and the PNG both draw from that, so they agree.
package heatmap

import (
	"slices"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/dashboards/verdict"
	"github.com/firedrill/firedrill/keyviz"
)

// Sheet is the maps of one run. Times are in seconds.
type Sheet struct {
	Duration float64 `json:"duration"`
	Column   float64 `json:"column"`
	Columns  int     `json:"columns"`
	Places   []Place `json:"places"`
	// Absent says, for each metric and overlay that has no plane, why not.
	Absent map[string]string `json:"absent"`
	Maps   [2]*Map           `json:"-"` // by table
}

// Map is one table, laid out.
type Map struct {
	Bands []Band `json:"bands"`
	Rows  []Row  `json:"rows"`
	// Planes is by the ID of a metric or an overlay.
	Planes map[string]keyviz.Plane `json:"-"`
}

// New lays out a run's heat.
func New(run *record.Run) *Sheet {
	s, heat := &run.Summary, run.Detail.Heat
	sheet := &Sheet{Duration: float64(s.Duration), Column: heat.Column.Seconds(), Columns: heat.Columns, Absent: map[string]string{}}
	// The last column must have some length, whatever a file says.
	sheet.Duration = min(max(sheet.Duration, (float64(heat.Columns)-0.99)*sheet.Column), float64(heat.Columns)*sheet.Column)
	var focus []string
	findings := verdict.Findings(s)
	for _, finding := range findings {
		if finding.Severity != rules.Note {
			focus = append(focus, finding.Ranges...)
		}
	}
	for _, table := range []keyviz.Table{documents, indexes} {
		matrix := heat.Matrix(run.Detail.Spaces, table, keyviz.MaxRows, focus)
		m := layOut(matrix)
		for _, metric := range Metrics {
			if metric.Table == table && (s.Paced || metric.Unit == Rate) {
				m.addPlane(matrix, metric)
			}
		}
		for _, overlay := range Overlays {
			if s.Paced || overlay.Unit != Latency {
				m.addPlane(matrix, overlay)
			}
		}
		sheet.Maps[table] = m
	}
	for _, metric := range Metrics {
		if !sheet.Has(metric) {
			sheet.Absent[metric.ID] = sheet.whyAbsent(s, metric)
		}
	}
	for _, overlay := range Overlays {
		if sheet.Maps[documents].Planes[overlay.ID] == nil && sheet.Maps[indexes].Planes[overlay.ID] == nil {
			sheet.Absent[overlay.ID] = sheet.whyAbsent(s, overlay)
		}
	}
	sheet.placeFindings(findings)
	if s.Capacity != nil && s.Capacity.Limit != nil && len(sheet.Places) > 0 && sheet.Places[0].Number == 1 {
		sheet.Places[0].Caption = "The limit, as traffic grows: " + findings[0].Rule
	}
	return sheet
}

func (m *Map) addPlane(matrix *keyviz.Matrix, metric Metric) {
	plane := matrix.Plane(metric.figure, metric.kinds...)
	if plane == nil {
		return
	}
	if metric.Unit == Load {
		// A split reaches over keys that nobody touched, or that do not exist yet. They stay
		// dark, but for a cell between two that were touched, which the sample has only missed.
		counts, columns := matrix.Plane(keyviz.Count, traffic...), matrix.Columns
		touched := func(cell int) bool { return cell >= 0 && cell < len(counts) && counts[cell] > 0 }
		for cell, millionths := range plane {
			plane[cell] = 0
			if touched(cell) || touched(cell-1) && touched(cell+1) || touched(cell-columns) && touched(cell+columns) {
				plane[cell] = uint32((uint64(millionths) + 9999) / 10000)
			}
		}
	}
	m.Planes[metric.ID] = plane
}

// Has reports whether the run has any data for a metric.
func (s *Sheet) Has(metric Metric) bool { return s.Maps[metric.Table].Planes[metric.ID] != nil }

func (s *Sheet) whyAbsent(summary *record.Summary, metric Metric) string {
	modelled := summary.Source == record.Simulated || summary.Source == record.Recorded && summary.Input == nil
	switch {
	case !summary.Paced && (metric.Unit == Load || metric.Unit == Latency):
		return "This traffic's pace says nothing about production, so its latencies and loads are left out."
	case !modelled && (metric.Unit == Load || metric.Unit == Cuts):
		return "This source does not show splits."
	case !modelled && metric.Table == indexes && len(s.Maps[indexes].Rows) == 0:
		return "This source does not show index entries."
	case !modelled:
		return "None were seen, or this source does not show them."
	case metric.Unit == Load:
		return "No split worked on these keys for a whole second."
	default:
		return "There were none in this run."
	}
}

// First returns the metric to show first: the one that shows the worst finding, or
// else one that shows an incident, such as an outage, for which no rule has a name.
func (s *Sheet) First() Metric {
	for _, place := range s.Places {
		if place.Outlined {
			metric, _ := MetricOf(place.Metric) // it is one of ours
			return metric
		}
	}
	for _, metric := range Metrics {
		if metric.figure == keyviz.Worst && s.Has(metric) && s.hasStall(metric) {
			return metric
		}
	}
	return Metrics[0]
}

// hasStall reports whether requests were slow for a while, and far slower than in the rest of the run.
func (s *Sheet) hasStall(tail Metric) bool {
	const slow, farSlower = 500_000, 8 // microseconds, times
	slowest := make([]uint32, s.Columns)
	for cell, micros := range s.Maps[tail.Table].Planes[tail.ID] {
		slowest[cell%s.Columns] = max(slowest[cell%s.Columns], micros)
	}
	slowest = slices.DeleteFunc(slowest, func(micros uint32) bool { return micros == 0 })
	slices.Sort(slowest)
	worst := slowest[len(slowest)-1]
	return worst >= slow && worst/farSlower >= slowest[len(slowest)/2]
}

// span is the seconds in a column. The run's end may cut the last one short.
func (s *Sheet) span(column int) float64 { return min(s.Column, s.Duration-float64(column)*s.Column) }

// value is a cell of a metric's plane, as it is shown.
func (s *Sheet) value(metric Metric, plane keyviz.Plane, row, column int) float64 {
	if metric.Unit == Rate {
		return float64(plane[row*s.Columns+column]) / s.span(column)
	}
	return float64(plane[row*s.Columns+column])
}
