package keyviz

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

const (
	// Columns narrower than usualColumn are for short runs, which get up to fewColumns of them.
	usualColumn, fewColumns = 10 * time.Second, 180
	// A column keeps, of each kind and table, this many keys for the square root of its rows. The cost for each
	// row so falls as traffic grows, and the most is reached where each of MaxRows has some 25 operations a second.
	keysPerRoot, fewestKeys, mostKeys = 3, 192, 1536
	// Past this many bytes of samples, columns are joined in pairs.
	memoryLimit = 256 << 20
)

// Recorder gathers Heat from events.
type Recorder struct {
	length    time.Duration // 0 if it is not known
	width     time.Duration
	column    int
	columnEnd time.Duration

	strands [sampledKinds][]*strand // by space ID
	all     []*strand
	splits  splitHistory
	scratch []mark
}

// NewRecorder returns a recorder for a run of the given length. If that is 0 the
// columns widen as the run goes on.
func NewRecorder(length time.Duration) *Recorder {
	width := columnWidth(length)
	return &Recorder{length: length, width: width, columnEnd: width, splits: splitHistory{step: max(width, time.Second)}}
}

func columnsIn(length, width time.Duration) int { return max(int((length+width-1)/width), 1) }

func columnLimit(width time.Duration) int {
	if width < usualColumn {
		return fewColumns
	}
	return MaxColumns
}

func columnWidth(length time.Duration) time.Duration {
	const s, m, h = time.Second, time.Minute, time.Hour
	widths := []time.Duration{s / 10, s / 4, s / 2, s, 2 * s, 5 * s, 10 * s, 20 * s, 30 * s, m, 2 * m, 5 * m, 10 * m, 30 * m, h}
	for _, width := range widths {
		if columnsIn(length, width) <= columnLimit(width) {
			return width
		}
	}
	return (length/MaxColumns + h).Truncate(h)
}

// Observe counts the rows that a request asked for, whether or not it got them. One that is
// out of order counts in the latest column. One that is drained after the end is off the map.
func (r *Recorder) Observe(event *trace.Event) {
	if event.Census != nil {
		r.splits.add(event.Census, r.length)
	}
	if event.Established || r.length > 0 && event.Start >= r.length {
		return
	}
	if event.Start >= r.columnEnd {
		r.advance(event.Start)
	}
	for i := 0; event.Code != trace.OK && i < len(event.Rows); i++ {
		if event.Rows[i].Space.Index == nil {
			r.count(Failures, event.Rows[i:i+1], 0)
		}
	}
	if event.Offered() {
		r.countRows(event)
	}
}

func (r *Recorder) countRows(event *trace.Event) {
	latency := (event.End - event.Start + event.LockWait).Microseconds()
	switch {
	case event.Op != trace.Commit && event.Phase == trace.Waiting: // a read is counted when it is answered
	case event.Op == trace.Lookup:
		r.count(Lookups, event.Rows, latency)
	case event.Op == trace.Query:
		r.count(Results, event.Rows, latency)
		for i := 0; event.Scan != nil && i < len(event.Scan.Spans); i++ {
			span := &event.Scan.Spans[i]
			r.strand(Scans, span.Space).scan(span, r.column)
		}
	case event.Phase == trace.Whole:
		r.count(Writes, event.Rows, latency)
	case event.Phase == trace.Waiting:
		r.count(Arrivals, event.Rows, 0)
	default:
		for i := range event.Rows {
			kind := Served
			if event.Rows[i].Space.Index != nil {
				kind = Writes // its entries were not known when it arrived
			}
			r.count(kind, event.Rows[i:i+1], latency)
		}
	}
	if event.LockWait > 0 && event.Awaited != nil {
		r.count(LockWaits, []keyspace.Row{*event.Awaited}, event.LockWait.Microseconds())
	}
}

// count is on the path of every row of every request.
func (r *Recorder) count(kind Kind, rows []keyspace.Row, value int64) {
	strands := r.strands[kind]
	for i := range rows {
		row := &rows[i]
		if row.Space.ID >= len(strands) || strands[row.Space.ID] == nil {
			r.strand(kind, row.Space)
			strands = r.strands[kind]
		}
		s := strands[row.Space.ID]
		if s.Due() {
			s.Add("", row.Key, value)
		}
		if value > s.worst {
			s.worst, s.worstKey = value, append(s.worstKey[:0], row.Key...)
		}
	}
}

func (r *Recorder) strand(kind Kind, space *keyspace.Space) *strand {
	for len(r.strands[kind]) <= space.ID {
		r.strands[kind] = append(r.strands[kind], nil)
	}
	if r.strands[kind][space.ID] == nil {
		added := newStrand(kind, space, len(r.all))
		r.strands[kind][space.ID], r.all = added, append(r.all, added)
	}
	return r.strands[kind][space.ID]
}

// advance closes the open column, and opens the one that now is in.
func (r *Recorder) advance(now time.Duration) {
	size := 0
	for i, keys := range r.shareKeys() {
		s := r.all[i]
		if keys > 0 {
			r.scratch = s.appendOpen(r.scratch[:0], keys, r.column)
			s.keep(r.scratch)
			s.reopen(keys)
		}
		size += s.size()
	}
	if size > memoryLimit {
		r.widen()
	}
	r.makeRoom(now)
	r.column = int(now / r.width)
	r.columnEnd = time.Duration(r.column+1) * r.width
}

// shareKeys returns how many keys each strand may keep of the open column. Half go by
// traffic, and half by its square root, so that a quiet collection still has a shape.
func (r *Recorder) shareKeys() []int {
	type pool struct{ rows, roots float64 }
	var pools [sampledKinds][2]pool
	poolOf := func(s *strand) *pool { return &pools[s.kind][TableOf(s.space)] }
	for _, s := range r.all {
		poolOf(s).rows += float64(s.Seen())
		poolOf(s).roots += math.Sqrt(float64(s.Seen()))
	}
	shares := make([]int, len(r.all))
	for i, s := range r.all {
		if p := poolOf(s); s.Seen() > 0 {
			keys := min(max(keysPerRoot*math.Sqrt(p.rows), fewestKeys), mostKeys)
			rows := float64(s.Seen())
			shares[i] = max(int(keys*(rows/p.rows+math.Sqrt(rows)/p.roots)/2+0.5), 1)
		}
	}
	return shares
}

func (r *Recorder) makeRoom(now time.Duration) {
	for now/r.width >= time.Duration(columnLimit(r.width)) {
		r.widen()
	}
}

// widen joins columns in pairs.
func (r *Recorder) widen() {
	r.width, r.column = 2*r.width, r.column/2
	r.columnEnd = time.Duration(r.column+1) * r.width
	for _, s := range r.all {
		s.widen()
	}
	r.splits.widenTo(r.width)
}

// Finish returns the heat of a run that has gone on for the given time. Recording may go on afterwards.
func (r *Recorder) Finish(length time.Duration) *Heat {
	r.makeRoom(max(length-1, 0))
	heat := &Heat{Column: r.width, Columns: max(columnsIn(length, r.width), r.column+1)}
	shares := map[*strand]int{}
	for i, keys := range r.shareKeys() {
		shares[r.all[i]] = keys
	}
	spaces := 0
	for _, strands := range r.strands {
		spaces = max(spaces, len(strands))
	}
	periods := r.splits.byColumn(heat)
	var d divider
	for id := range spaces {
		var present []*strand
		for _, strands := range r.strands {
			if id < len(strands) && strands[id] != nil {
				present = append(present, strands[id])
			}
		}
		if len(present) == 0 {
			continue
		}
		d.marks = d.marks[:0]
		for _, s := range present {
			d.marks = s.appendOpen(s.appendKept(d.marks), shares[s], r.column)
		}
		layer := d.layer(id, len(r.all))
		for _, s := range present {
			layer.addSweeps(s.sweeps)
		}
		layer.addSplits(present[0].space.Prefix, periods)
		heat.Layers = append(heat.Layers, layer)
	}
	return heat
}
