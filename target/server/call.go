package server

import (
	"context"
	"slices"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/wire"
)

// consistency is the ways in which the API says what a request should see. At most one is set.
type consistency struct {
	transaction    []byte
	newTransaction *pb.TransactionOptions
	readTime       *timestamppb.Timestamp
}

// call is one request on its way through a database, and a copy of its response.
type call struct {
	target.Request
	consistency
	database wire.Database
	// keepContent has a commit return its documents' fields.
	keepContent bool

	server *Server
	db     *database
	inside *transaction
	// waiting is made only if the answer does not come at once.
	waiting  chan struct{}
	answered bool

	err       error
	time, end time.Duration
	documents []target.Document
	values    []document.Value // aggregates, or the results of transforms
	scan      trace.Scan
	reads     int
	indexes   []*keyspace.Space
	began     []byte // the ID of a transaction that it began
}

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return status.Error(codes.InvalidArgument, err.Error())
}

func errorOf(s trace.Status) error { return status.Error(codes.Code(s.Code), s.Message) }

// do runs a call to its end.
func (s *Server) do(ctx context.Context, c *call) error {
	if err := s.submit(ctx, c); err != nil {
		return err
	}
	return s.await(ctx, c)
}

func (s *Server) submit(ctx context.Context, c *call) (err error) {
	now := s.lock()
	defer s.unlock()
	if c.db, err = s.database(now, c.database); err != nil {
		return err
	}
	if err := s.applyConsistency(ctx, now, c); err != nil {
		return err
	}
	for i := range c.Writes {
		c.Writes[i].Collection = c.db.CollectionOf(c.Writes[i].Name)
	}
	for i := range c.Gets {
		c.Gets[i].Collection = c.db.CollectionOf(c.Gets[i].Name)
	}
	c.server, c.Origin.Flow, c.Done = s, int(c.Op), c.receive
	c.db.Submit(now, &c.Request)
	if s.runDue(now); !c.answered {
		c.waiting = make(chan struct{})
	}
	return nil
}

func (s *Server) applyConsistency(ctx context.Context, now time.Duration, c *call) (err error) {
	switch {
	case c.readTime != nil:
		c.Stale = true
		c.ReadTime, err = s.readTime(now, c.readTime)
	case c.newTransaction != nil:
		if c.inside, err = s.begin(ctx, now, c.db, c.newTransaction); err == nil {
			c.began = c.inside.token()
		}
	case len(c.transaction) > 0:
		c.inside, err = s.transactions.use(ctx, now, c.db, c.transaction)
	}
	if c.inside != nil {
		c.Transaction = c.inside.Transaction
		c.Origin.Retry, c.Origin.WillRetry = c.inside.retries > 0, c.inside.retries < sdkAttempts-1
	}
	return err
}

func (s *Server) readTime(now time.Duration, stamp *timestamppb.Timestamp) (time.Duration, error) {
	if stamp.GetNanos()%1000 != 0 {
		return 0, status.Error(codes.InvalidArgument, "The requested 'read_time' must be a whole number of microseconds.")
	}
	at := stamp.AsTime().Sub(s.epoch)
	if at >= now+time.Second {
		return 0, status.Error(codes.InvalidArgument, "The requested 'read_time' cannot be in the future.")
	}
	if at > now { // the client's clock is the wall's, and ours cannot jump
		at = now.Truncate(time.Microsecond)
	}
	return at, nil
}

// receive copies what the handler will need. Stored fields never change, so they are shared.
func (c *call) receive(r *target.Response) {
	c.answered, c.time, c.end = true, r.Time, r.End
	if trace := c.server.options.Trace; trace != nil && !c.PlanOnly {
		trace.Request(string(c.database), c.inside.number(), &c.Request, r)
	}
	if r.Code == trace.OK {
		c.copyResults(r)
	} else if c.err = errorOf(r.Status); r.Scan != nil && len(r.Scan.MissingIndexes) > 0 {
		c.err = missingIndexError(c.database, r.Scan.MissingIndexes[0], r.Message)
	}
	if c.Op == trace.Commit && c.inside != nil && r.Code == trace.OK {
		delete(c.server.transactions.byID, c.inside.id)
	}
	if c.waiting != nil {
		close(c.waiting)
	}
}

func (c *call) copyResults(r *target.Response) {
	c.documents, c.indexes = slices.Clone(r.Documents), r.Indexes
	for i := range c.documents {
		d := &c.documents[i]
		if c.Op == trace.Query {
			d.Name = slices.Clone(d.Name)
		}
		if c.keepContent || c.Op == trace.Query && c.Query.Select != nil {
			d.Fields = slices.Clone(d.Fields)
		}
	}
	for _, value := range slices.Concat(r.Aggregates, r.Transformed) {
		c.values = append(c.values, slices.Clone(value))
	}
	if r.Scan != nil {
		c.scan.Entries, c.scan.Skipped = r.Scan.Entries, r.Scan.Skipped
		c.reads, _, _ = r.Billed()
	}
}

// await waits for any locks, and then for the time at which the model says the call ends.
func (s *Server) await(ctx context.Context, c *call) error {
	if c.waiting != nil {
		select {
		case <-c.waiting:
		case <-ctx.Done():
			if now := s.lock(); c.inside != nil {
				c.inside.Rollback(now)
			}
			s.unlock()
			return status.FromContextError(ctx.Err()).Err()
		}
	}
	if s.options.Realistic {
		if err := s.sleepUntil(ctx, c.end); err != nil {
			return err
		}
	}
	if c.err != nil && c.began != nil { // the client will never learn its ID
		c.inside.Rollback(s.lock())
		s.unlock()
	}
	return c.err
}

func (s *Server) sleepUntil(ctx context.Context, at time.Duration) error {
	wait := at - time.Since(s.started)
	if wait <= 0 {
		return nil
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
}
