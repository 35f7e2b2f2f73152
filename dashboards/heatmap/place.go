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
	// oneKey narrows the place to the busiest rows. onIndexes is for a finding that names no range.
	oneKey, onIndexes bool
}

var looks = map[string]look{
	"sequential-id":          {caption: "Sequential IDs: new writes pile onto a moving edge"},
	"sequential-index":       {caption: "Sequential values: new entries pile onto a moving edge"},
	"ttl-indexed":            {caption: "An indexed TTL field: new entries pile onto a moving edge"},
	"bulk-delete":            {caption: "Deletes sweep through the keys in order"},
	"hot-document":           {caption: "One document takes too much traffic", overlay: "locks", oneKey: true},
	"hot-range":              {caption: "A narrow range takes too much traffic"},
	"ramp-too-fast":          {caption: "Traffic rises faster than splits can divide"},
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
		at := slices.IndexFunc(Metrics, func(m Metric) bool { return m.Table == table && s.Has(m) })
		if at < 0 {
			continue
		}
		place.Metric = Metrics[at].ID
		s.outline(&place, s.Maps[table], bands, look.oneKey)
		s.Places = append(s.Places, place)
	}
}

// bandsOf returns the bands that a finding names, or else those of its collection.
func (s *Sheet) bandsOf(finding rules.Finding, look look) (keyviz.Table, []Band) {
	keep := func(table keyviz.Table, wanted func(Band) bool) []Band {
		return slices.DeleteFunc(slices.Clone(s.Maps[table].Bands), func(b Band) bool { return b.space == nil || !wanted(b) })
	}
	for _, table := range []keyviz.Table{documents, indexes} {
		if bands := keep(table, func(b Band) bool { return slices.Contains(finding.Ranges, b.space.Label()) }); len(bands) > 0 {
			return table, bands
		}
	}
	table := documents
	if look.onIndexes {
		table = indexes
	}
	return table, keep(table, func(b Band) bool { return b.space.Collection == finding.Collection })
}

// outline sets the rows of a place, and the time in which they had traffic.
func (s *Sheet) outline(place *Place, m *Map, bands []Band, oneKey bool) {
	plane, first, last := m.Planes[place.Metric], s.Columns, -1
	for _, band := range bands {
		rows, extents := m.Rows[band.First:band.End], []Extent{band.Extent}
		if oneKey {
			busiest := slices.MaxFunc(rows, func(a, b Row) int { return cmp.Compare(a.traffic, b.traffic) }).traffic
			extents = nil
			for _, row := range rows {
				if 4*row.traffic >= 3*busiest {
					extents = append(extents, row.Extent)
				}
			}
		}
		for _, extent := range extents {
			const touching = 1e-5
			if n := len(place.Extents); n > 0 && extent.Top-place.Extents[n-1].Bottom < touching {
				place.Extents[n-1].Bottom = extent.Bottom
			} else {
				place.Extents = append(place.Extents, extent)
			}
		}
		for cell, value := range plane[band.First*s.Columns : band.End*s.Columns] {
			if value > 0 {
				first, last = min(first, cell%s.Columns), max(last, cell%s.Columns)
			}
		}
	}
	if place.To = s.Duration; last >= 0 {
		place.From, place.To = float64(first)*s.Column, min(float64(last+1)*s.Column, s.Duration)
	}
}
