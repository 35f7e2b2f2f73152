package keyviz

import (
	"cmp"
	"slices"

	"github.com/firedrill/firedrill/target/keyspace"
)

// Table is one of the database's two tables.
type Table int

// The tables.
const (
	Documents Table = iota
	Indexes
)

// TableOf returns the table that a space is in.
func TableOf(space *keyspace.Space) Table {
	if space.Index != nil {
		return Indexes
	}
	return Documents
}

// Matrix is a table's heat in rows, ready to draw.
type Matrix struct {
	Columns int
	Bands   []Band
	Rows    []Row

	members []*member
}

// Band is the rows of one collection or index, from First up to End.
type Band struct {
	// Space is nil for the band that the quietest spaces share, and Others is then how many do.
	Space      *keyspace.Space
	Others     int
	Focused    bool
	First, End int
}

// Row is a range of keys, with about the same traffic as the others.
type Row struct {
	// First and Last are the lowest and highest key seen in it.
	First, Last Key
	Traffic     uint64
}

// member is a layer's part in a matrix.
type member struct {
	*Layer
	space   *keyspace.Space
	label   string
	focused bool
	weights []uint64
	total   uint64
	rowOf   []int // by bucket
}

const (
	// A band has this many rows even if its traffic is slight, as far as they go round.
	fewestBandRows = 12
	// A band in focus has rows this many times finer than the others'.
	focusGain = 16
)

// Matrix divides a table into at most limit rows, which must be two or more. Spaces
// whose labels are in focus get more of them. If there are too many spaces for
// each to have a band, the quietest share the last one.
func (h *Heat) Matrix(spaces []*keyspace.Space, table Table, limit int, focus []string) *Matrix {
	m := &Matrix{Columns: h.Columns}
	for _, layer := range h.Layers {
		if space := spaces[layer.Space]; TableOf(space) == table {
			added := &member{Layer: layer, space: space, label: space.Label()}
			added.focused = slices.Contains(focus, added.label)
			added.weights, added.total = layer.traffic()
			m.members = append(m.members, added)
		}
	}
	slices.SortStableFunc(m.members, func(a, b *member) int {
		if a.focused != b.focused {
			return map[bool]int{true: -1, false: 1}[a.focused]
		}
		return cmp.Compare(b.total, a.total)
	})
	count := min(len(m.members), limit/2)
	shown, rest := m.members[:count], m.members[count:]
	slices.SortStableFunc(shown, func(a, b *member) int {
		if table == Documents {
			return cmp.Compare(a.label, b.label)
		}
		return cmp.Or(cmp.Compare(a.space.Collection, b.space.Collection), cmp.Compare(a.label, b.label))
	})
	restRows := min(len(rest), max(limit/4, 1))
	shareRows(shown, limit-restRows)
	for _, member := range shown {
		m.addBand(member)
	}
	if len(rest) > 0 {
		m.addOthers(rest, restRows)
	}
	return m
}

// shareRows groups each member's buckets into rows, numbered from 0.
func shareRows(members []*member, limit int) {
	total, buckets := 0.0, 0
	for _, m := range members {
		total, buckets = total+float64(m.total), buckets+len(m.Buckets)
	}
	fewest := float64(min(fewestBandRows, limit/max(4*len(members), 1)))
	// Each try is coarser, until every band is one row if it must be.
	for target, rows := max(total/float64(min(buckets, limit)), 1), limit+1; len(members) > 0 && rows > limit; target *= 1.1 {
		rows = 0
		for _, m := range members {
			own := target
			if m.focused {
				own /= focusGain
			}
			if fewest > 1 {
				own = min(own, float64(m.total)/fewest)
			}
			m.rowOf = group(m.weights, own, MaxRows)
			rows += m.rowOf[len(m.rowOf)-1] + 1
		}
		if target > total {
			fewest = 0
		}
	}
}

func (m *Matrix) addBand(member *member) {
	band := Band{Space: member.space, Focused: member.focused, First: len(m.Rows)}
	for i := range member.Buckets {
		if member.rowOf[i] += band.First; member.rowOf[i] == len(m.Rows) {
			m.Rows = append(m.Rows, Row{First: member.Buckets[i].ends(member.space)[0]})
		}
		row := &m.Rows[len(m.Rows)-1]
		row.Traffic += member.weights[i]
		if i+1 == len(member.Buckets) || member.rowOf[i+1]+band.First != member.rowOf[i] {
			row.Last = member.Buckets[i].ends(member.space)[1]
		}
	}
	band.End = len(m.Rows)
	m.Bands = append(m.Bands, band)
}

// addOthers deals whole spaces into rows. In one row, their sum would look like a hotspot.
func (m *Matrix) addOthers(members []*member, rows int) {
	band := Band{Others: len(members), First: len(m.Rows), End: len(m.Rows) + rows}
	m.Bands, m.Rows = append(m.Bands, band), append(m.Rows, make([]Row, rows)...)
	for i, member := range members {
		member.rowOf = slices.Repeat([]int{band.First + i%rows}, len(member.Buckets))
		m.Rows[band.First+i%rows].Traffic += member.total
	}
}
