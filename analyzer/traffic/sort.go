package traffic

import (
	"bufio"
	"bytes"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"
)

// runSize is the bytes that are sorted in memory. It is a variable for tests.
var runSize = 48 << 20

// entry is an encoded record's time, and its place among others.
type entry struct {
	time       time.Duration
	start, end uint32
}

// sorter puts records in order of time, and then of their bytes, so that the order in which they came decides
// nothing. What does not fit in memory goes to a temporary file in sorted runs, which are merged.
type sorter struct {
	encoded []byte
	entries []entry
	file    *os.File
	size    int64
	runs    runs
	started bool
}

// run is sorted records, and the first of them that has not been taken.
type run struct {
	time    time.Duration
	record  []byte
	advance func(*run) error // to the next record, or to io.EOF
}

func (s *sorter) add(encoded []byte, entries []entry) error {
	offset := uint32(len(s.encoded))
	s.encoded = append(s.encoded, encoded...)
	for _, e := range entries {
		s.entries = append(s.entries, entry{e.time, offset + e.start, offset + e.end})
	}
	if len(s.encoded) < runSize {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("cannot sort the log in a temporary file: %w", err)
	}
	return nil
}

func (s *sorter) sort() {
	slices.SortFunc(s.entries, func(a, b entry) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return bytes.Compare(s.encoded[a.start:a.end], s.encoded[b.start:b.end])
	})
}

func (s *sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "firedrill-sort-"); err != nil {
			return err
		}
		// It holds the application's data. Where an open file can be removed, not even a kill leaves it behind.
		_ = os.Remove(s.file.Name())
	}
	s.sort()
	out, start := bufio.NewWriterSize(s.file, blockSize), s.size
	for _, e := range s.entries {
		header := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(out.AvailableBuffer(), uint64(e.time)), e.end-e.start)
		_, _ = out.Write(append(header, s.encoded[e.start:e.end]...)) // Flush reports any error
		s.size += int64(len(header)) + int64(e.end-e.start)
	}
	s.encoded, s.entries = s.encoded[:0], s.entries[:0]
	s.runs = append(s.runs, runIn(bufio.NewReaderSize(io.NewSectionReader(s.file, start, s.size-start), headSize)))
	return out.Flush()
}

func runIn(in io.Reader) *run {
	header := make([]byte, 12)
	return &run{advance: func(r *run) error {
		if _, err := io.ReadFull(in, header); err != nil {
			return err
		}
		size := int(binary.LittleEndian.Uint32(header[8:]))
		r.time, r.record = time.Duration(binary.LittleEndian.Uint64(header)), slices.Grow(r.record[:0], size)[:size]
		_, err := io.ReadFull(in, r.record)
		return err
	}}
}

// finish ends the adding.
func (s *sorter) finish() error {
	if s.sort(); len(s.entries) > 0 {
		s.runs = append(s.runs, &run{advance: func(r *run) error {
			if len(s.entries) == 0 {
				return io.EOF
			}
			e := s.entries[0]
			r.time, r.record, s.entries = e.time, s.encoded[e.start:e.end], s.entries[1:]
			return nil
		}})
	}
	for _, r := range s.runs {
		if err := r.advance(r); err != nil {
			return err
		}
	}
	heap.Init(&s.runs)
	return nil
}

// next returns a record that is valid until the one after, or io.EOF.
func (s *sorter) next() ([]byte, error) {
	if s.started && len(s.runs) > 0 {
		switch err := s.runs[0].advance(s.runs[0]); {
		case err == nil:
			heap.Fix(&s.runs, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&s.runs)
		default:
			return nil, err
		}
	}
	if s.started = true; len(s.runs) == 0 {
		return nil, io.EOF
	}
	return s.runs[0].record, nil
}

// Close removes any temporary file.
func (s *sorter) Close() error {
	if s.file == nil {
		return nil
	}
	defer os.Remove(s.file.Name())
	return s.file.Close()
}

// runs is a heap.
type runs []*run

func (r runs) Len() int      { return len(r) }
func (r runs) Swap(i, j int) { r[i], r[j] = r[j], r[i] }
func (r *runs) Push(x any)   { *r = append(*r, x.(*run)) }

func (r runs) Less(i, j int) bool {
	return r[i].time < r[j].time || r[i].time == r[j].time && bytes.Compare(r[i].record, r[j].record) < 0
}

func (r *runs) Pop() any {
	last := (*r)[len(*r)-1]
	*r = (*r)[:len(*r)-1]
	return last
}
