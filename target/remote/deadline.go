package remote

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/firedrill/firedrill/target/trace"
)

// deadline is the contexts of all the requests that are sent within a short time. They time
// out together, up to that much late, which spares each its own timer and list of headers.
type deadline struct {
	until time.Duration
	ctx   context.Context
	// byOp is for requests outside and inside a transaction.
	byOp [trace.Query + 1][2]context.Context
}

var errTimeout = errors.New("no answer")

// context returns what a request of some kind is sent with. A query's still lacks its parent.
func (c *Client) context(now time.Duration, op trace.Op, transactional bool) context.Context {
	const slices = 16
	d, timeout := &c.deadline, c.options.Timeout
	if d.ctx == nil || now >= d.until {
		ctx, cancel := context.WithCancelCause(c.ctx)
		*d = deadline{until: c.Now() + timeout/slices, ctx: ctx}
		time.AfterFunc(timeout+timeout/slices, func() { cancel(fmt.Errorf("%w within the --timeout of %s", errTimeout, timeout)) })
	}
	cached := &d.byOp[op][0]
	if transactional {
		cached = &d.byOp[op][1]
	}
	if *cached == nil {
		*cached = c.routed(d.ctx, transactional)
		if op == trace.Lookup {
			project, database := c.Database.IDs()
			*cached = metadata.AppendToOutgoingContext(*cached, paramsHeader, "project_id="+url.QueryEscape(project)+"&database_id="+url.QueryEscape(database))
		}
		if op != trace.Query {
			*cached = about(*cached, "database", string(c.Database))
		}
	}
	return *cached
}

func statusOf(ctx context.Context, err error) trace.Status {
	if err == nil {
		return trace.Status{}
	}
	s := status.Convert(err)
	if cause := context.Cause(ctx); s.Code() == codes.Canceled && errors.Is(cause, errTimeout) {
		return trace.Status{Code: trace.DeadlineExceeded, Message: cause.Error()}
	}
	return trace.Status{Code: codeOf(s.Code()), Message: s.Message()}
}
