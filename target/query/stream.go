package query

import (
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/store"
)

// stream yields one branch's documents in order.
type stream struct {
	*branch
	scans []scan
	ahead ranges // the current one first

	// The document that it stands on, if valid.
	valid            bool
	suffix, position string
}

// scan walks the entries of one index that begin with a branch's equalities.
type scan struct {
	store.Cursor
	space  *keyspace.Space
	prefix string
}

func (s *scan) suffix() string { return s.Entry.Key[len(s.prefix):] }

func (s *stream) open(q *Query, b *branch, indexOf func(*keyspace.Space) *store.Index, at time.Duration) {
	s.branch, s.ahead, s.scans = b, b.scanned, resize(s.scans, len(b.accesses))
	for i, a := range b.accesses {
		var buffer, value [128]byte
		prefix := append(buffer[:0], a.pooledPath...)
		if !q.Group {
			prefix = document.AppendClosed(prefix, q.Parent)
		}
		for field, equality := range a.equalities {
			key := document.AppendIndexKey(value[:0], b.equalities[equality].Value)
			if a.space.Index.Fields[field].Mode == index.Descending {
				prefix = document.AppendInverted(prefix, key)
			} else {
				prefix = append(prefix, key...)
			}
		}
		s.scans[i].space, s.scans[i].prefix = a.space, string(prefix)
		s.scans[i].Open(indexOf(a.space), at)
	}
	s.enterRange()
	s.settle()
}

// resize keeps the old elements, whose buffers are worth having.
func resize[T any](list []T, length int) []T {
	for cap(list) < length {
		list = append(list[:cap(list)], *new(T))
	}
	return list[:length]
}

func (s *stream) enterRange() {
	for i := 0; len(s.ahead) > 0 && i < len(s.scans); i++ {
		s.seek(&s.scans[i], s.ahead[0].from)
	}
}

func (s *stream) seek(scan *scan, suffix string) {
	scan.Seek(scan.prefix+suffix, scan.prefix+s.ahead[0].to)
}

func (s *stream) next() {
	s.scans[0].Next()
	s.settle()
}

// settle stops on the first document that every scan has and the filters accept.
func (s *stream) settle() {
	for len(s.ahead) > 0 {
		if !s.align() {
			s.ahead = s.ahead[1:]
			s.enterRange()
		} else if s.suffix = s.scans[0].suffix(); s.accepts(s.suffix) {
			s.valid, s.position = true, s.branch.position(s.suffix)
			return
		} else {
			s.scans[0].Next()
		}
	}
	s.valid = false
}

// align is the zig-zag join: each scan in turn leaps to where the furthest one
// stands, until they agree or one runs out.
func (s *stream) align() bool {
	furthest := ""
	for i, agreed := 0, 0; agreed < len(s.scans); i = (i + 1) % len(s.scans) {
		scan := &s.scans[i]
		if scan.Valid && scan.suffix() < furthest {
			s.seek(scan, furthest)
		}
		if !scan.Valid {
			return false
		}
		if agreed++; scan.suffix() != furthest {
			furthest, agreed = scan.suffix(), 1
		}
	}
	return true
}

// skip passes up to n documents without looking at them, and returns how many.
// It needs a single scan with nothing left to filter.
func (s *stream) skip(n int) (passed int) {
	for s.valid && passed < n {
		passed += s.scans[0].Skip(n - passed)
		s.settle()
	}
	return passed
}

// appendSpans appends what each scan has covered.
func (s *stream) appendSpans(spans []keyspace.Span) []keyspace.Span {
	var covered keyRange
	if len(s.scanned) > 0 {
		covered = keyRange{s.scanned[0].from, s.scanned[len(s.scanned)-1].to}
	}
	if s.valid {
		covered.to = s.suffix + "\x00"
	}
	for i := range s.scans {
		scan := &s.scans[i]
		spans = append(spans, keyspace.Span{
			Space: scan.space, From: []byte(scan.prefix + covered.from), To: []byte(scan.prefix + covered.to),
			Entries: scan.Entries, Tombstones: scan.Tombstones,
		})
	}
	return spans
}

// appendName appends the name of the document that the stream stands on.
func (s *stream) appendName(dst []byte, q *Query) []byte {
	if record := s.scans[0].Entry.Record; record != nil {
		return append(dst, record.Name...)
	}
	if !q.Group {
		dst = document.Name(append(dst, q.Parent...)).Append([]byte(q.Collection))
	}
	var buffer [8]string
	parts := splitKey(buffer[:0], s.suffix, s.free)
	if name := parts[len(parts)-1]; s.scans[0].space.Index.NameDescending {
		dst = document.AppendInverted(dst, []byte(name))
	} else {
		dst = append(dst, name...)
	}
	if q.Group {
		dst = dst[:len(dst)-1] // the terminator that closes it
	}
	return dst
}
