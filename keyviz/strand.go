package keyviz

import (
	"bytes"
	"math"
	"slices"
	"unsafe"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/sample"
)

const (
	// Every fourth key of a sorted sample is far more even than a small sample.
	oversampling = 4
	// A key is cut this far past the point where it differs from its neighbours.
	keyTail = 48
	// However quiet a strand was, its next sample may grow to this, in case it is quiet no longer.
	smallestLimit = 256
)

// strand is the traffic of one kind to one space.
type strand struct {
	// The open column: a sample of its rows, and the row with the worst value, which a sample would miss.
	sample.Sampler
	worst    int64
	worstKey []byte

	kind  Kind
	space *keyspace.Space
	timed bool
	share int // of the keys of the last column in which it had traffic
	// The closed columns, in order, without pointers for the collector to follow.
	points []point
	keys   []byte
	sweeps []sweep
}

// point is a key that stands for count rows near it, in one column.
type point struct {
	count, mean, worst uint32
	keySize            uint32
	column             uint16
	kind               Kind
}

// mark is a point with its key at hand.
type mark struct {
	point
	key []byte
}

// sweep is the scans of one column that stepped over tombstones, and the keys between which the worst did.
type sweep struct {
	gauge
	column   int
	from, to []byte
}

// newStrand begins the strand that comes after some others. Its traffic is not known yet, so the
// more there are to share with, the smaller its first sample is.
func newStrand(kind Kind, space *keyspace.Space, others int) *strand {
	// No metric shows the latency of an index entry.
	s := &strand{kind: kind, space: space, timed: space.Index == nil || kind == LockWaits}
	s.Seed(uint64(space.ID)*uint64(kinds) + uint64(kind))
	s.reopen(max(mostKeys/(1+others), 1))
	return s
}

// reopen begins a column, which is expected to be like the last.
func (s *strand) reopen(keys int) {
	size := oversampling * keys
	s.share = keys
	s.Reset(int(s.Seen())/size, max(4*size, smallestLimit), math.MaxInt)
	s.TakeFirst()
	if s.worst = 0; !s.timed {
		s.worst = math.MaxInt64
	}
}

func (s *strand) size() int { return len(s.keys) + len(s.points)*int(unsafe.Sizeof(point{})) }

func (s *strand) scan(span *keyspace.Span, column int) {
	if s.Due() {
		s.Add("", span.From, 0)
	}
	if span.Tombstones == 0 {
		return
	}
	if len(s.sweeps) == 0 || s.sweeps[len(s.sweeps)-1].column != column {
		s.sweeps = append(s.sweeps, sweep{column: column})
	}
	last, tombstones := &s.sweeps[len(s.sweeps)-1], saturate(span.Tombstones)
	if tombstones > last.worst {
		last.from, last.to = append(last.from[:0], span.From...), append(last.to[:0], span.To...)
	}
	last.add(1, tombstones, tombstones)
}

// appendOpen appends the open column as about the given number of marks, in key order, whose counts add up to exactly its rows.
func (s *strand) appendOpen(marks []mark, keys, column int) []mark {
	items, rows := s.Items(), s.Seen()
	if rows == 0 {
		return marks
	}
	base := point{column: uint16(column), kind: s.kind}
	first, keepWorst := len(marks), s.timed && s.worst > 0 && rows > int64(min(len(items), keys))
	if keepWorst {
		rows--
	}
	sample.Sort(items)
	keys = int(min(int64(keys), int64(len(items)), rows))
	// The phase moves from column to column, so that steady traffic does not draw stripes.
	phase := phaseOf(column)
	for i := range keys {
		from, to := i*len(items)/keys, (i+1)*len(items)/keys
		at := min(int((float64(i)+phase)*float64(len(items))/float64(keys)), len(items)-1)
		m := mark{base, shortened(items, at)}
		if s.timed {
			m.mean, m.worst = timesNear(items[min(from, at):max(to, at+1)], items[at].Key)
		}
		m.count = saturate(portion(rows, i, keys))
		marks = append(marks, m)
	}
	if keepWorst {
		worst := mark{base, s.worstKey}
		worst.count, worst.mean, worst.worst = 1, saturate(s.worst), saturate(s.worst)
		at, _ := slices.BinarySearchFunc(marks[first:], worst, byKey)
		marks = slices.Insert(marks, first+at, worst)
	}
	return marks
}

func byKey(a, b mark) int { return bytes.Compare(a.key, b.key) }

func phaseOf(column int) float64 {
	_, phase := math.Modf(float64(column+1) * math.Phi)
	return phase
}

// timesNear returns the mean and worst value of the items that key stands for. A
// key that is sampled twice is hot, and its times are not lent to its neighbours.
func timesNear(items []sample.Item, key []byte) (mean, worst uint32) {
	var g gauge
	for i, item := range items {
		hot := i > 0 && bytes.Equal(item.Key, items[i-1].Key) || i+1 < len(items) && bytes.Equal(item.Key, items[i+1].Key)
		if !hot || bytes.Equal(item.Key, key) {
			g.add(1, saturate(item.Tag), saturate(item.Tag))
		}
	}
	_, mean, worst = g.read()
	return mean, worst
}

// shortened returns the key of a sorted sample's item, without a tail that tells nothing.
func shortened(items []sample.Item, at int) []byte {
	key, shared := items[at].Key, 0
	if len(key) <= keyTail || len(items) == 1 {
		return key
	}
	for _, neighbour := range []int{at - 1, at + 1} {
		if neighbour >= 0 && neighbour < len(items) {
			shared = max(shared, sample.CommonPrefix(key, items[neighbour].Key))
		}
	}
	return key[:min(len(key), shared+keyTail)]
}

// portion is part i of total, where the parts add up exactly.
func portion(total int64, i, parts int) int64 {
	return total*int64(i+1)/int64(parts) - total*int64(i)/int64(parts)
}

func (s *strand) keep(marks []mark) {
	// Doubling copies far less than append's own growth of a large slice does.
	if len(s.points)+len(marks) > cap(s.points) {
		s.points, s.keys = slices.Grow(s.points, len(s.points)+len(marks)), slices.Grow(s.keys, len(s.keys)+len(marks)*len(marks[0].key))
	}
	for _, m := range marks {
		m.keySize = uint32(len(m.key))
		s.points, s.keys = append(s.points, m.point), append(s.keys, m.key...)
	}
}

func (s *strand) appendKept(marks []mark) []mark {
	marks, keys := slices.Grow(marks, len(s.points)), s.keys
	for _, p := range s.points {
		marks, keys = append(marks, mark{p, keys[:p.keySize]}), keys[p.keySize:]
	}
	return marks
}
