package heatmap

import (
	"math"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/target/index"
)

// Extent is a stretch of a map's height, which runs from 0 at the top to 1.
type Extent struct {
	Top    float32 `json:"top"`
	Bottom float32 `json:"bottom"`
}

// Band is the rows of one collection or index, from First up to End.
type Band struct {
	Extent
	// Group and Name are its two levels in the hierarchy of keys.
	Group string `json:"group"`
	Name  string `json:"name"`
	// Collection, Scope and Properties are what Key Visualizer calls the parts of a key that a band shares.
	Collection string `json:"collection"`
	Scope      string `json:"scope"`
	Properties string `json:"properties,omitempty"`
	Focused    bool   `json:"focused"`
	// Shared marks the band of the quietest spaces, whose rows have no keys.
	Shared bool `json:"shared"`
	First  int  `json:"first"`
	End    int  `json:"end"`

	// label and id are how findings name its space and its collection.
	label, id string
}

// Row is a range of keys.
type Row struct {
	Extent
	First keyviz.Key `json:"first"`
	Last  keyviz.Key `json:"last"`

	traffic uint64
}

const (
	// Bands with findings get at least this share of the height.
	focusHeight = 0.56
	// A band of few keys draws them as lines on a dark ground, not as a wall of colour.
	tallestKey = 0.05
)

func layOut(matrix *keyviz.Matrix) *Map {
	m := &Map{Bands: []Band{}, Rows: []Row{}, Planes: map[string]keyviz.Plane{}}
	for _, row := range matrix.Rows {
		m.Rows = append(m.Rows, Row{First: short(row.First), Last: short(row.Last), traffic: row.Traffic})
	}
	top := 0.0
	for i, height := range bandHeights(matrix) {
		band := describe(matrix.Bands[i])
		band.Extent = Extent{float32(top), float32(min(top+height, 1))}
		stack(m.Rows[band.First:band.End], top, height)
		m.Bands, top = append(m.Bands, band), top+height
	}
	return m
}

// bandHeights go by the square root of traffic, so that a quiet band can still be seen.
func bandHeights(matrix *keyviz.Matrix) []float64 {
	heights, sums := make([]float64, len(matrix.Bands)), map[bool]float64{}
	for i, band := range matrix.Bands {
		traffic := 1.0
		for _, row := range matrix.Rows[band.First:band.End] {
			traffic += float64(row.Traffic)
		}
		heights[i] = math.Sqrt(traffic)
		sums[band.Focused] += heights[i]
	}
	focused := sums[true] / (sums[true] + sums[false])
	if focused > 0 {
		focused = max(focused, focusHeight)
	}
	shares := map[bool]float64{true: focused, false: 1 - focused}
	for i, band := range matrix.Bands {
		heights[i] *= shares[band.Focused] / sums[band.Focused]
	}
	return heights
}

// stack places a band's rows. One key with the traffic of many rows is taller, so that it
// cannot be missed, and the remainder beside it is thinner, so that it is not taken for a gap.
func stack(rows []Row, top, height float64) {
	var traffics []uint64
	for _, row := range rows {
		traffics = append(traffics, row.traffic)
	}
	usual := float64(slices.Sorted(slices.Values(traffics))[(len(rows)-1)/2] + 1)
	heights, sum, used := make([]float64, len(rows)), 0.0, 0.0
	for i, traffic := range traffics {
		share := float64(traffic) / usual
		heights[i] = max(min(math.Sqrt(share), share), 0.25)
		sum += heights[i]
	}
	for i := range heights {
		if heights[i] *= height / sum; slices.Equal(rows[i].First.Parts, rows[i].Last.Parts) && len(rows[i].First.Parts) > 0 {
			heights[i] = min(heights[i], tallestKey)
		}
		used += heights[i]
	}
	top += (height - used) / 2
	for i := range rows {
		rows[i].Extent = Extent{float32(top), float32(min(top+heights[i], 1))}
		top += heights[i]
	}
}

func describe(from keyviz.Band) Band {
	band := Band{Scope: "Collection", Focused: from.Focused, First: from.First, End: from.End}
	if from.Space != nil {
		band.label, band.id = from.Space.Label(), from.Space.Collection
	}
	switch space := from.Space; {
	case space == nil:
		band.Group, band.Shared = words.Count(from.Others)+" others", true
		band.Collection = "the " + band.Group + ", which had least traffic"
	case space.Index == nil:
		band.Group, band.Name, _ = strings.Cut(space.Pattern, "/")
		band.Collection = space.Pattern
	default:
		label := strings.TrimPrefix(space.Index.String(), space.Index.Collection+" (")
		band.Group, band.Collection, band.Properties = space.Collection, space.Collection, label[:strings.LastIndex(label, ")")]
		if space.Pooled {
			band.Properties += ", other fields"
		}
		if band.Name = band.Properties; space.Index.Scope == index.CollectionGroup {
			band.Scope, band.Name = "Collection group", band.Name+" (group)"
		}
	}
	return band
}

// short bounds the text of a key, which can be kilobytes long and a hundred collections deep.
func short(key keyviz.Key) keyviz.Key {
	const mostParts = 12
	parts := make([]string, min(len(key.Parts), mostParts))
	for i := range parts {
		parts[i] = words.Short(key.Parts[i])
	}
	return keyviz.Key{Parts: parts, Values: words.Short(key.Values), Document: shortPath(key.Document)}
}

// shortPath keeps each ID of a path readable, and leaves out the middle of a very deep one.
func shortPath(path string) string {
	const ends = 4
	segments := strings.Split(path, "/")
	if len(segments) > 2*ends {
		segments = slices.Replace(segments, ends, len(segments)-ends, "…")
	}
	for i := range segments {
		segments[i] = words.Short(segments[i])
	}
	return strings.Join(segments, "/")
}
