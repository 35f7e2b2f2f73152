// Package traffic reads recorded requests from traces, Cloud Audit Logs and access
// logs, as one stream of records in time order. Its memory does not grow with the input.
package traffic

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/tracefile"
)

// MaxSpan is twice what Cloud Logging keeps by default.
const MaxSpan = 62 * 24 * time.Hour

// Traffic is some files, opened.
type Traffic struct {
	// Epoch is the date at time 0.
	Epoch time.Time
	// Lacks is what the files cannot show. Production says that they are logs of the real service.
	Lacks      evidence.Sight
	Production bool
	// Indexes is those with which a trace was recorded, by database ID.
	Indexes map[string]*index.Config
	// Input is complete once Next has returned io.EOF.
	Input record.Input

	paths  []string
	source source
	last   time.Duration
}

type source interface {
	// next returns a record that is valid until the one after, or io.EOF.
	next() (*tracefile.Record, error)
	io.Closer
}

// Open takes traces, which follow one another, or else logs, which are merged by time.
// It reads logs through at once, to sort them. The caller must call Close.
func Open(ctx context.Context, paths []string) (*Traffic, error) {
	t := &Traffic{}
	var traces, logs []string
	for _, path := range paths {
		head, err := Head(path)
		switch {
		case err != nil:
			return nil, err
		case slices.Contains(t.paths, path):
			continue
		case tracefile.IsTrace(head):
			traces = append(traces, path)
		default:
			logs = append(logs, path)
		}
		t.paths = append(t.paths, path)
	}
	switch {
	case len(traces) > 0 && len(logs) > 0:
		return nil, fmt.Errorf("%s is a trace and %s is not; analyze traces and logs apart", traces[0], logs[0])
	case len(traces) > 0:
		return t, t.openTraces(traces)
	}
	return t, t.openLogs(ctx, logs)
}

// Next returns the next record, which is valid until the one after, or io.EOF.
func (t *Traffic) Next() (*tracefile.Record, error) {
	r, err := t.source.next()
	if err != nil {
		return nil, err
	}
	t.last = max(r.Start, t.last)
	if t.last > MaxSpan {
		return nil, fmt.Errorf("%s goes on for over the limit of %s", t.paths[0], input.FormatDuration(MaxSpan))
	}
	r.Start, r.LockWait, r.Latency = t.last, min(max(r.LockWait, 0), t.last), min(r.Latency, MaxSpan)
	return r, nil
}

// Skip counts the last record as one that could not be used.
func (t *Traffic) Skip(reason string) { t.Input.Skip(reason, 1, input.Position{File: t.paths[0]}) }

// Close releases the files.
func (t *Traffic) Close() error { return t.source.Close() }
