package heatmap

import (
	"cmp"
	"slices"

	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/keyviz"
)

// Place is where a finding shows.
type Place struct {
	// Number is the finding's, from 1.
	Number  int    `json:"number"`
	Caption string `json:"caption"`
	// Metric and Overlay are those that show it best.
	Metric  string `json:"metric"`
	Overlay string `json:"overlay,omitempty"`
	// Outlined is false for a note, and for a finding that is about a whole collection. They are marked only when chosen.
	Outlined bool     `json:"outlined"`
	From     float64  `json:"from"`
	To       float64  `json:"to"`
	Extents  []Extent `json:"extents"`
}

// look is how a rule's findings appear on the map.
type look struct {
	caption, overlay string
	// metric is used if the run has it, and load if a split there was asked for more than it can do.
	metric string
	load   bool
	// oneKey narrows the place to the busiest rows. onIndexes is for a finding that names no range.
	oneKey, onIndexes bool
}

var looks = map[string]look{
	"sequential-id":          {caption: "Sequential IDs: new writes pile onto a moving edge"},
	"sequential-index":       {caption: "Sequential values: new entries pile onto a moving edge"},
	"ttl-indexed":            {caption: "An indexed TTL field: new entries pile onto a moving edge"},
	"bulk-delete":            {caption: "Deletes sweep through the keys in order"},
	"hot-document":           {caption: "One document takes too much traffic", overlay: "locks", oneKey: true},
	"hot-range":              {caption: "A narrow range takes too much traffic", load: true},
	"ramp-too-fast":          {caption: "Traffic rises faster than splits can divide", load: true},
	"large-batch":            {caption: "Large commits to these documents are slow", metric: "write-latency"},
	"offset-pagination":      {caption: "Queries of these documents pay for what they skip", metric: "query-latency"},
	"deleted-data-scan":      {caption: "Queries step over deleted entries", overlay: "tombstones"},
	"large-transaction-read": {caption: "A transaction locks many of these documents", overlay: "locks"},
	"broad-listener":         {caption: "Listeners hear of writes from all over this range"},
	"index-fanout":           {caption: "Each document writes to all of these indexes", onIndexes: true},
	"index-entry-limit":      {onIndexes: true},
	"large-indexed-value":    {onIndexes: true},
}

func (s *Sheet) placeFindings(findings []rules.Finding) {
	s.Places = []Place{}
	for i, finding := range findings {
		look := looks[finding.Rule]
		table, bands := s.bandsOf(finding, look)
		if len(bands) == 0 {
			continue
		}
		place := Place{
			Number: i + 1, Caption: cmp.Or(look.caption, finding.Rule), Overlay: look.overlay,
			Outlined: finding.Severity != rules.Note && (len(finding.Ranges) > 0 || look.caption != ""),
		}
		place.Extents = extentsOf(s.Maps[table], bands, look.oneKey)
		if s.placeInTime(&place, table, bands, look) {
			s.Places = append(s.Places, place)
		}
	}
}

// placeInTime chooses a place's metric, and the time in which that shows something. It reports whether one does.
func (s *Sheet) placeInTime(place *Place, table keyviz.Table, bands []Band, look look) bool {
	preferred := func(m Metric) bool { return m.ID == look.metric || look.load && m.Unit == Load }
	for _, wanted := range []func(Metric) bool{preferred, func(m Metric) bool { return m.Unit == Rate }} {
		for _, metric := range Metrics {
			if metric.Table != table || !wanted(metric) || !s.Has(metric) {
				continue
			}
			least := uint32(1)
			if metric.Unit == Load {
				least = 100
			}
			plane, first, last := s.Maps[table].Planes[metric.ID], s.Columns, -1
			for _, band := range bands {
				for cell, value := range plane[band.First*s.Columns : band.End*s.Columns] {
					if value >= least {
						first, last = min(first, cell%s.Columns), max(last, cell%s.Columns)
					}
				}
			}
			if last >= 0 {
				place.Metric, place.From, place.To = metric.ID, float64(first)*s.Column, min(float64(last+1)*s.Column, s.Duration)
				return true
			}
		}
	}
	return false
}

// bandsOf returns the bands that a finding names, or else those of its collection.
func (s *Sheet) bandsOf(finding rules.Finding, look look) (keyviz.Table, []Band) {
	keep := func(table keyviz.Table, wanted func(Band) bool) []Band {
		var bands []Band
		for _, band := range s.Maps[table].Bands {
			if !band.Shared && wanted(band) {
				bands = append(bands, band)
			}
		}
		return bands
	}
	for _, table := range []keyviz.Table{documents, indexes} {
		if bands := keep(table, func(b Band) bool { return slices.Contains(finding.Ranges, b.label) }); len(bands) > 0 {
			return table, bands
		}
	}
	table := documents
	if look.onIndexes {
		table = indexes
	}
	return table, keep(table, func(b Band) bool { return b.id == finding.Collection })
}

// extentsOf returns the heights that some bands cover, or only their busiest rows.
func extentsOf(m *Map, bands []Band, oneKey bool) []Extent {
	var extents []Extent
	add := func(extent Extent) {
		const touching = 1e-5
		if n := len(extents); n > 0 && extent.Top-extents[n-1].Bottom < touching {
			extents[n-1].Bottom = extent.Bottom
		} else {
			extents = append(extents, extent)
		}
	}
	for _, band := range bands {
		if !oneKey {
			add(band.Extent)
			continue
		}
		rows := m.Rows[band.First:band.End]
		busiest := slices.MaxFunc(rows, func(a, b Row) int { return cmp.Compare(a.traffic, b.traffic) }).traffic
		for _, row := range rows {
			if 4*row.traffic >= 3*busiest {
				add(row.Extent)
			}
		}
	}
	return extents
}
