// Package keyviz records where in the key space traffic goes, and turns that
// into a key-by-time matrix.
//
// For each column of time and each collection or index it keeps the exact total
// and keys that each stand for an equal share of it. Rows are chosen only when
// drawing, so they can follow a hotspot wherever it went.
package keyviz

import (
	"math"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/sample"
	"github.com/firedrill/firedrill/target/trace"
)

// Heat is the recorded traffic of a run.
type Heat struct {
	Column  time.Duration `json:"column_ns"`
	Columns int           `json:"columns"`
	Layers  []*Layer      `json:"layers"`
}

// Layer is the traffic of one space.
type Layer struct {
	Space int    `json:"space"`
	Cells []Cell `json:"cells"`
	// Labels is set if the keys have been replaced by their ranks, and has the text for each.
	Labels []string `json:"labels,omitempty"`
}

// Cell is a layer's traffic in one column. Its keys are in order; a heavy key
// is there several times, and a layer with a tiny share of the traffic has none.
type Cell struct {
	Column int      `json:"column"`
	Total  int64    `json:"total"`
	Keys   [][]byte `json:"keys,omitempty"`
}

const (
	maxColumns = 180
	// The keys kept for a column, shared among a table's layers by their traffic.
	documentKeys, indexKeys = 256, 768
	maxCellKeys             = 256
	// Every fourth key of a sorted sample is far more even than a small sample.
	oversampling = 4
	// A key is cut this far past the point where it differs from its neighbours.
	keyTail = 48
)

// Recorder gathers Heat from events.
type Recorder struct {
	heat      Heat
	openEnded bool
	column    int
	columnEnd time.Duration
	layers    []*recording // by space ID
	active    []*recording
}

type recording struct {
	sample.Sampler
	layer   *Layer
	isIndex bool
}

// NewRecorder returns a recorder for a run of the given length. If that is 0 the
// columns widen as the run goes on.
func NewRecorder(length time.Duration) *Recorder {
	width := columnWidth(length)
	r := &Recorder{heat: Heat{Column: width, Columns: columnsIn(length, width)}, columnEnd: width, openEnded: length == 0}
	if r.openEnded {
		r.heat.Columns = maxColumns
	}
	return r
}

func columnsIn(length, width time.Duration) int { return max(int((length+width-1)/width), 1) }

func columnWidth(length time.Duration) time.Duration {
	const s, m, h = time.Second, time.Minute, time.Hour
	widths := []time.Duration{s / 10, s / 4, s / 2, s, 2 * s, 5 * s, 10 * s, 20 * s, 30 * s, m, 2 * m, 5 * m, 10 * m, 30 * m, h}
	for _, width := range widths {
		if columnsIn(length, width) <= maxColumns {
			return width
		}
	}
	return (length/maxColumns + h).Truncate(h)
}

// Observe counts the rows that a request asked for, whether or not it got
// them. Work drained after the end counts in the last column.
func (r *Recorder) Observe(event *trace.Event) {
	if !event.Offered() || event.Established {
		return
	}
	if event.Start >= r.columnEnd && (r.column < r.heat.Columns-1 || r.openEnded) {
		r.closeColumn()
		r.makeRoom(event.Start)
		r.column = min(int(event.Start/r.heat.Column), r.heat.Columns-1)
		r.columnEnd = time.Duration(r.column+1) * r.heat.Column
	}
	for i := range event.Rows {
		row := &event.Rows[i]
		if event.Phase == trace.Resumed && row.Space.Index == nil {
			continue
		}
		if row.Space.ID >= len(r.layers) || r.layers[row.Space.ID] == nil {
			r.addLayer(row.Space)
		}
		if layer := r.layers[row.Space.ID]; layer.Due() {
			layer.Add("", row.Key, 0)
		}
	}
}

func (r *Recorder) addLayer(space *keyspace.Space) {
	for len(r.layers) <= space.ID {
		r.layers = append(r.layers, nil)
	}
	added := &recording{layer: &Layer{Space: space.ID}, isIndex: space.Index != nil}
	added.Seed(uint64(space.ID))
	added.Reset(1, maxCellKeys, math.MaxInt)
	r.layers[space.ID], r.active = added, append(r.active, added)
	r.heat.Layers = append(r.heat.Layers, added.layer)
}

func (r *Recorder) closeColumn() {
	totals, budgets := map[bool]int64{}, map[bool]float64{false: documentKeys, true: indexKeys}
	for _, layer := range r.active {
		totals[layer.isIndex] += layer.Seen()
	}
	for _, layer := range r.active {
		total := layer.Seen()
		if total == 0 {
			continue
		}
		share := budgets[layer.isIndex] * float64(total) / float64(totals[layer.isIndex])
		wanted := min(int(share+0.9), maxCellKeys)
		layer.layer.add(Cell{r.column, total, quantiles(layer.Items(), wanted, r.column)})
		size := oversampling * max(wanted, 2)
		layer.Reset(int(total)/size, 4*size, math.MaxInt)
	}
}

// quantiles returns up to count evenly spaced keys. Their phase moves from
// column to column, so that steady traffic does not draw stripes.
func quantiles(items []sample.Item, count, column int) [][]byte {
	count = min(count, len(items))
	sample.Sort(items)
	_, phase := math.Modf(float64(column+1) * math.Phi)
	keys := make([][]byte, count)
	for i := range keys {
		at := int((float64(i) + phase) * float64(len(items)) / float64(count))
		key, shared := items[at].Key, 0
		for _, neighbour := range []int{at - 1, at + 1} {
			if neighbour >= 0 && neighbour < len(items) {
				shared = max(shared, sample.CommonPrefix(key, items[neighbour].Key))
			}
		}
		if len(items) > 1 {
			key = key[:min(len(key), shared+keyTail)]
		}
		keys[i] = slices.Clone(key)
	}
	return keys
}

// Finish returns the heat of a run that went on for the given time.
func (r *Recorder) Finish(length time.Duration) *Heat {
	r.closeColumn()
	r.makeRoom(length)
	r.heat.Columns = max(columnsIn(length, r.heat.Column), r.column+1)
	return &r.heat
}

// Valid reports whether heat that was read from a file can be drawn.
func (h *Heat) Valid(spaces int) bool {
	return h != nil && h.Column > 0 && h.Columns > 0 && h.Columns <= maxColumns && !slices.ContainsFunc(h.Layers, func(l *Layer) bool {
		return l == nil || l.Space < 0 || l.Space >= spaces || len(l.Cells) == 0 ||
			slices.ContainsFunc(l.Cells, func(c Cell) bool { return c.Column < 0 || c.Column >= h.Columns || c.Total <= 0 })
	})
}
