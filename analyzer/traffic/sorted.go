package traffic

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
)

// sortedLog gives a log's records in time order, with what can be worked out only in that order.
type sortedLog struct {
	*sorter
	input  *record.Input
	path   string
	epoch  time.Duration
	record tracefile.Record
	// previous is the last entry that had an ID.
	previous []byte
	// written has hashes of the documents written so far, each in a slot that a later one may take.
	written *[writtenSlots]uint32
}

const writtenSlots = 1 << 22

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (s *sortedLog) next() (*tracefile.Record, error) {
	encoded, err := s.sorter.next()
	for ; err == nil && bytes.Equal(encoded, s.previous); encoded, err = s.sorter.next() {
		if binary.LittleEndian.Uint64(encoded[len(encoded)-idSize:])&firstOfEntry != 0 {
			s.input.Skip("repeated", 1, input.Position{File: s.path})
		}
	}
	if err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint64(encoded[len(encoded)-idSize:]) != 0 {
		s.previous = append(s.previous[:0], encoded...)
	}
	r := &s.record
	if !r.Decode(encoded) {
		return nil, fmt.Errorf("%s: a record was damaged while it was sorted", s.path)
	}
	r.Start -= s.epoch
	for i := range r.Writes {
		s.guessExistence(&r.Writes[i], r.Code)
	}
	explain(r)
	return r, nil
}

// guessExistence takes a set to make its document, unless the log has written that before.
func (s *sortedLog) guessExistence(w *tracefile.Write, code trace.Code) {
	if s.written == nil {
		s.written = new([writtenSlots]uint32)
	}
	hash := crc32.Checksum(w.Name, castagnoli)
	slot := &s.written[hash%writtenSlots]
	w.Existed = w.Kind == target.Delete || w.Condition == target.IfPresent || w.Condition == target.Always && *slot == hash
	// A failed write counts too, or the same document would be new at every attempt.
	if *slot = hash; w.Kind == target.Delete && code == trace.OK {
		*slot = 0
	}
}

// explain says what a code means. Firestore aborts both for a lock and for an overloaded range, but no one locks a new document.
func explain(r *tracefile.Record) {
	switch r.Code {
	case trace.OK, trace.Unavailable:
	case trace.DeadlineExceeded, resourceExhausted:
		r.Overloaded = true
	case trace.Aborted:
		for i := 0; len(r.Conflict) == 0 && i < len(r.Writes); i++ {
			if r.Writes[i].Existed {
				r.Conflict = r.Writes[i].Name
			}
		}
		if len(r.Documents) > 0 {
			r.Conflict = r.Documents[0].Name
		}
		r.Overloaded = len(r.Conflict) == 0 && len(r.Writes) > 0
	default:
		return // it never reached a split
	}
	r.Splits = 1
}
