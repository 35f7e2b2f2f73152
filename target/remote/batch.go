package remote

import (
	"context"
	"sync"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/wire"
)

// Pace is the writes a second that are allowed once a job has run for some time. Nil is as fast as they are answered.
type Pace func(elapsed time.Duration) float64

// batcher commits writes in batches, for the jobs around a run.
type batcher struct {
	service *Service
	root    wire.Root
	pace    Pace
	size    int

	ctx         context.Context
	fail        context.CancelCauseFunc
	slots       chan struct{}
	sending     sync.WaitGroup
	began, next time.Time

	encoded []byte
	count   int
}

func (s *Service) newBatcher(ctx context.Context, root wire.Root, pace Pace) *batcher {
	// Unpaced, few are in flight so that the server's answers hold them back. Paced, they are small so that each touches few splits.
	size, inFlight := 100, 4
	if pace != nil {
		size, inFlight = 20, streamsPerConnection/2
	}
	b := &batcher{service: s, root: root, pace: pace, size: size, slots: make(chan struct{}, inFlight), began: time.Now()}
	b.ctx, b.fail = context.WithCancelCause(ctx)
	return b
}

// add returns the error of any earlier batch.
func (b *batcher) add(write *target.Write) error {
	const enoughBytes = 256 << 10
	if b.count == 0 {
		b.encoded = b.root.BeginRequest(make([]byte, 0, len(b.encoded)))
	}
	b.encoded = b.root.AppendWrite(b.encoded, write)
	if b.count++; b.count < b.size && len(b.encoded) < enoughBytes {
		return nil
	}
	b.flush()
	return context.Cause(b.ctx)
}

func (b *batcher) flush() {
	encoded, count := b.encoded, b.count
	b.count = 0
	if count == 0 || Sleep(b.ctx, time.Until(b.next)) != nil {
		return
	}
	if b.pace != nil {
		// A little lateness is made up for, since no timer is exact.
		if earliest := time.Now().Add(-100 * time.Millisecond); b.next.Before(earliest) {
			b.next = earliest
		}
		b.next = b.next.Add(time.Duration(float64(count) / b.pace(time.Since(b.began)) * float64(time.Second)))
	}
	b.slots <- struct{}{}
	b.sending.Go(func() {
		defer func() { <-b.slots }()
		s := b.service
		err := persist(b.ctx, func(ctx context.Context) error {
			return s.conn.Invoke(about(s.routed(ctx, false), "database", string(s.Database)), commit.name, &encoded, nil, raw...)
		})
		if err != nil {
			b.fail(err)
		}
	})
}

func (b *batcher) finish() error {
	b.flush()
	b.sending.Wait()
	defer b.fail(nil)
	return context.Cause(b.ctx)
}

// Loader writes the documents that are there before the start.
type Loader struct {
	client *Client
	*batcher
}

// NewLoader returns a loader. Finish must follow.
func (c *Client) NewLoader(ctx context.Context, pace Pace) *Loader {
	return &Loader{c, c.newBatcher(ctx, c.root, pace)}
}

// Load sends a document. What it returns is valid until the next call.
func (l *Loader) Load(write target.Write) (*trace.Write, error) {
	c := l.client
	c.purse.spent += c.purse.Write
	c.purse.documents++
	return c.know(write, time.Now()), l.add(&write)
}

// Know takes note of a document that another shard loads.
func (l *Loader) Know(write target.Write) {
	c := l.client
	c.purse.documents++
	if c.shadow.lacks(write.Collection, write.Name) {
		c.know(write, time.Time{})
	}
}

// Finish waits until every document is written.
func (l *Loader) Finish() error { return l.finish() }
