package keyviz

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/firedrill/firedrill/target/keyspace"
)

// Table is one of the database's two tables.
type Table bool

// The tables.
const (
	Documents Table = false
	Indexes   Table = true
)

// Matrix is a table's heat, ready to draw. Each column's values add up to
// exactly the rows that were touched in it.
type Matrix struct {
	Bands []Band `json:"bands"`
}

// Band is the rows of one collection or index, in key order.
type Band struct {
	Label   string `json:"label"`
	Focused bool   `json:"focused"`
	Rows    []Row  `json:"rows"`
}

// Row is a range of keys, with about the same traffic as the others in its band.
type Row struct {
	// First and Last are the lowest and highest key seen in it.
	First  string  `json:"first"`
	Last   string  `json:"last"`
	Values []int64 `json:"values"` // by column
}

const (
	minBandRows = 2
	// A focused band gets at least this share of the rows, as far as they go round.
	focusShare = 0.25
)

// Matrix divides a table into at most the given number of rows. Spaces whose
// labels are in focus get more of them. If there are too many spaces for each
// to have a band, the quietest share the last one.
func (h *Heat) Matrix(spaces []*keyspace.Space, table Table, rows int, focus []string) Matrix {
	var plans []*bandPlan
	for _, layer := range h.Layers {
		if space := spaces[layer.Space]; Table(space.Index != nil) == table {
			plans = append(plans, newBandPlan(layer, space, slices.Contains(focus, space.Label())))
		}
	}
	slices.SortStableFunc(plans, func(a, b *bandPlan) int {
		if a.focused != b.focused {
			return map[bool]int{true: -1, false: 1}[a.focused]
		}
		return cmp.Compare(b.total, a.total)
	})
	shown := min(len(plans), rows/(2*minBandRows))
	plans, rest := plans[:shown], plans[shown:]
	shareRows(plans, rows-min(len(rest), 1))

	matrix := Matrix{Bands: []Band{}}
	slices.SortFunc(plans, func(a, b *bandPlan) int { return cmp.Compare(a.space.Label(), b.space.Label()) })
	for _, plan := range plans {
		matrix.Bands = append(matrix.Bands, plan.band(h.Columns))
	}
	if len(rest) > 0 {
		row := Row{Values: make([]int64, h.Columns)}
		for _, plan := range rest {
			for _, cell := range plan.layer.Cells {
				row.Values[cell.Column] += cell.Total
			}
		}
		matrix.Bands = append(matrix.Bands, Band{Label: fmt.Sprintf("%d others, together", len(rest)), Rows: []Row{row}})
	}
	return matrix
}

type bandPlan struct {
	layer   *Layer
	space   *keyspace.Space
	focused bool
	total   int64
	widest  int // the most keys in any cell
	rows    int
}

func newBandPlan(layer *Layer, space *keyspace.Space, focused bool) *bandPlan {
	plan := &bandPlan{layer: layer, space: space, focused: focused}
	for _, cell := range layer.Cells {
		plan.total += cell.Total
		plan.widest = max(plan.widest, len(cell.Keys))
	}
	return plan
}

func shareRows(plans []*bandPlan, rows int) {
	total, sum := 0.0, 0.0
	for _, plan := range plans {
		total += float64(plan.total)
	}
	weights := make([]float64, len(plans))
	for i, plan := range plans {
		if weights[i] = float64(plan.total) / total; plan.focused {
			weights[i] = max(weights[i], focusShare*2)
		}
		sum += weights[i]
	}
	spare := float64(rows - minBandRows*len(plans))
	for i, plan := range plans {
		// With more rows than a column has keys, even traffic would look patchy.
		if plan.rows = minBandRows + int(spare*weights[i]/sum); !plan.focused {
			plan.rows = min(plan.rows, max(plan.widest/2, 1))
		}
	}
}

type point struct {
	key    []byte
	column int
	weight int64
}

func (p *bandPlan) band(columns int) Band {
	var points []point
	var sampled int64
	for _, cell := range p.layer.Cells {
		for i, key := range cell.Keys {
			points = append(points, point{key, cell.Column, portion(cell.Total, i, len(cell.Keys))})
			sampled += points[len(points)-1].weight
		}
	}
	sort.Slice(points, func(i, j int) bool { return bytes.Compare(points[i].key, points[j].key) < 0 })

	band := Band{Label: p.space.Label(), Focused: p.focused}
	// Each row aims at an equal part of what is left, so that one heavy key does not use up the rows.
	for left := p.rows; len(points) > 0; left-- {
		row, weight, n := Row{Values: make([]int64, columns)}, int64(0), 0
		for ; n < len(points) && (n == 0 || left == 1 || weight*int64(left) < sampled || bytes.Equal(points[n].key, points[n-1].key)); n++ {
			row.Values[points[n].column] += points[n].weight
			weight += points[n].weight
		}
		row.First, row.Last = p.layer.keyText(p.space, points[0].key), p.layer.keyText(p.space, points[n-1].key)
		band.Rows, points, sampled = append(band.Rows, row), points[n:], sampled-weight
	}
	if len(band.Rows) == 0 {
		band.Rows = []Row{{Values: make([]int64, columns)}}
	}
	for _, cell := range p.layer.Cells {
		for i := 0; len(cell.Keys) == 0 && i < len(band.Rows); i++ {
			band.Rows[i].Values[cell.Column] += portion(cell.Total, i, len(band.Rows))
		}
	}
	return band
}

// portion is part i of total, where the parts add up exactly.
func portion(total int64, i, parts int) int64 {
	return total*int64(i+1)/int64(parts) - total*int64(i)/int64(parts)
}
