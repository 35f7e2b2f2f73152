package traffic

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/tracefile"
)

// traces reads each file in turn. They come from different servers, so one is taken to begin when the last ended.
type traces struct {
	traffic *Traffic
	paths   []string // from the open one on
	file    io.Closer
	reader  *tracefile.Reader
	// What is added to the open file's times and sessions.
	offset   time.Duration
	sessions uint64
	record   tracefile.Record
}

func (t *Traffic) openTraces(paths []string) error {
	t.Lacks, t.Input.Kinds = evidence.Clients, []string{record.Trace}
	s := &traces{traffic: t}
	// Backwards, so that the first is left open, and its header wins.
	for i := len(paths) - 1; i >= 0; i-- {
		if err := s.open(paths[i:]); err != nil {
			return err
		}
		header := s.reader.Header
		if t.Epoch, t.Indexes = header.Epoch, header.Indexes; !header.Realistic {
			t.Lacks |= evidence.Pace
		}
	}
	t.source = s
	return nil
}

func (s *traces) open(paths []string) error {
	_ = s.Close() // it was only read
	file, err := openUnpacked(paths[0])
	if err != nil {
		return err
	}
	s.paths, s.file = paths, file
	if s.reader, err = tracefile.NewReader(file); err != nil {
		return errors.Join(fmt.Errorf("%s: %w", paths[0], err), s.Close())
	}
	return nil
}

func (s *traces) next() (*tracefile.Record, error) {
	r, err := s.reader.Next()
	for err != nil {
		if !errors.Is(err, io.EOF) {
			return nil, fmt.Errorf("%s: %w", s.paths[0], err)
		}
		if s.reader.CutShort {
			s.traffic.Input.Records++
			s.traffic.Input.Skip("cut short by the end of the file", 1, input.Position{File: s.paths[0]})
		}
		if len(s.paths) == 1 {
			return nil, io.EOF
		}
		if err := s.open(s.paths[1:]); err != nil {
			return nil, err
		}
		s.offset, s.sessions = s.traffic.last, s.sessions+1<<40
		r, err = s.reader.Next()
	}
	// A copy, because the reader works out each time from the last.
	s.record = *r
	if s.record.Start += s.offset; r.Session != 0 {
		s.record.Session += s.sessions
	}
	s.traffic.Input.Records++
	return &s.record, nil
}

func (s *traces) Close() error {
	if s.file == nil {
		return nil
	}
	defer func() { s.file = nil }()
	return s.file.Close()
}
