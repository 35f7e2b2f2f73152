package traffic

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/input"
)

const (
	blockSize = 1 << 20
	// A file that has no usable record in this many bytes on end is no log.
	maxBarren = 64 << 20
)

const logsLack = evidence.Results | evidence.Internals | evidence.Order | evidence.Clients

// block is some of a log's records on their way through a parser.
type block struct {
	file   string
	text   []byte
	spans  []span
	parsed chan struct{}
	batch
}

type span struct{ end, line int }

// batch is what came of a block.
type batch struct {
	encoded []byte
	entries []entry
	kinds   []string
	// content says that a write had fields.
	content bool
	skipped []skipped
	// The earliest and the latest.
	first, last moment
}

type skipped struct {
	reason string
	count  int64
	line   int
}

type moment struct {
	time.Duration // since 1970
	at            input.Position
}

// logReader gathers batches in the files' order, so that the outcome does not depend on which parser was quicker.
type logReader struct {
	*Traffic
	sorter      sorter
	first, last moment
	content     bool
	// pending is being parsed, and spare is for using again.
	pending, spare []*block
	work           chan *block
}

func (t *Traffic) openLogs(ctx context.Context, paths []string) (err error) {
	workers := min(runtime.GOMAXPROCS(0), 8)
	l := &logReader{Traffic: t, work: make(chan *block, 2*workers)}
	var parsers sync.WaitGroup
	for range workers {
		parsers.Go(func() {
			var p parser
			for b := range l.work {
				p.parseBlock(b)
				close(b.parsed)
			}
		})
	}
	for i := 0; err == nil && i < len(paths); i++ {
		err = l.read(ctx, paths[i])
	}
	close(l.work)
	if parsers.Wait(); err == nil {
		err = l.finish()
	}
	if err != nil {
		return errors.Join(err, l.sorter.Close())
	}
	return nil
}

func (l *logReader) read(ctx context.Context, path string) error {
	file, err := openUnpacked(path)
	if err != nil {
		return err
	}
	defer file.Close()
	records, b := newRecords(input.Decoded(file)), l.newBlock(path)
	usable, usableAt := l.usable(), int64(0)
	for due := int64(blockSize); records.Scan(); {
		if text := records.Bytes(); len(text) > 0 {
			b.text = append(b.text, text...)
			b.spans = append(b.spans, span{len(b.text), records.line})
		}
		if records.scanned < due {
			continue
		}
		if err := errors.Join(ctx.Err(), l.send(b, cap(l.work))); err != nil {
			return err
		}
		if b, due = l.newBlock(path), records.scanned+blockSize; l.usable() > usable {
			usable, usableAt = l.usable(), records.scanned
		} else if records.scanned-usableAt > maxBarren {
			return fmt.Errorf("%s:%d: there is no usable record in the %d MiB before this line; leave out what is not Firestore's", path, records.line, maxBarren>>20)
		}
	}
	if err := l.send(b, 0); err != nil {
		return err
	}
	switch err := records.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: a record is larger than the limit of %d MiB", path, records.next, maxRecord>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		l.Input.Records++
		l.Input.Skip("cut short, with any that followed, by the end of a gzipped file", 1, input.Position{File: path, Line: records.line})
	case err != nil:
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

func (l *logReader) usable() int64 { return l.Input.Records - l.Input.Unused }

func (l *logReader) nothingUsable(path string) error {
	if len(l.Input.Reasons) == 0 {
		return fmt.Errorf("%s has no records", path)
	}
	first := l.Input.Reasons[0]
	return fmt.Errorf("%s: this record is %s, and no other can be used either; expected a trace, Cloud Audit Logs or an access log", first.First, first.Reason)
}

func (l *logReader) newBlock(file string) *block {
	b := &block{}
	if last := len(l.spare) - 1; last >= 0 {
		b, l.spare = l.spare[last], l.spare[:last]
	}
	*b = block{file, b.text[:0], b.spans[:0], make(chan struct{}), batch{encoded: b.encoded[:0], entries: b.entries[:0]}}
	return b
}

// send has a block parsed, and takes in earlier ones until only the given number are out.
func (l *logReader) send(b *block, out int) error {
	l.work <- b
	for l.pending = append(l.pending, b); len(l.pending) > out; l.pending = l.pending[1:] {
		<-l.pending[0].parsed
		if err := l.take(l.pending[0]); err != nil {
			return err
		}
	}
	return nil
}

func (l *logReader) take(b *block) error {
	l.spare, l.content = append(l.spare, b), l.content || b.content
	l.Input.Records += int64(len(b.spans))
	for _, s := range b.skipped {
		l.Input.Skip(s.reason, s.count, input.Position{File: b.file, Line: s.line})
	}
	if len(b.entries) == 0 {
		return nil
	}
	l.Input.Kinds = slices.Compact(slices.Sorted(slices.Values(append(l.Input.Kinds, b.kinds...))))
	if l.first.Duration == 0 || b.first.Duration < l.first.Duration {
		l.first = b.first
	}
	if b.last.Duration > l.last.Duration {
		l.last = b.last
	}
	if l.last.Duration-l.first.Duration > MaxSpan {
		date := func(m moment) string { return time.Unix(0, int64(m.Duration)).UTC().Format(time.DateOnly) }
		return fmt.Errorf("%s is from %s and %s from %s, and one analysis covers at most %s",
			l.first.at, date(l.first), l.last.at, date(l.last), input.FormatDuration(MaxSpan))
	}
	return l.sorter.add(b.encoded, b.entries)
}

func (l *logReader) finish() error {
	if len(l.Input.Kinds) == 0 {
		return l.nothingUsable(l.paths[0])
	}
	l.Epoch, l.Lacks, l.Production = time.Unix(0, int64(l.first.Duration)), logsLack, true
	if !l.content {
		l.Lacks |= evidence.Content
	}
	if !slices.Contains(l.Input.Kinds, record.AuditLog) {
		l.Lacks |= evidence.Queries | evidence.Listeners
	}
	l.source = &sortedLog{sorter: &l.sorter, input: &l.Input, path: l.paths[0], epoch: l.first.Duration}
	return l.sorter.finish()
}
