package remote

import (
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/wire"
)

var bothWays = &grpc.StreamDesc{ServerStreams: true, ClientStreams: true}

// listener is one Listen stream with one target, as in the server SDKs.
type listener struct {
	client *Client
	*target.Listener
	origin     trace.Origin
	conn       *connection
	cancel     context.CancelFunc
	collection string
	shape      []byte
	opened     time.Time
	claim      claim // for its first results
	// heard says that its first results have been handled, and closed that nothing more will be.
	heard, closed bool

	// The stream's goroutine gathers news, posts the listener, and leaves it alone until it is handled.
	news
	limited, current, complete bool
	// since is the time of the last snapshot, from 1970.
	since   time.Duration
	handled chan struct{}
}

// news is one snapshot, or the failure that ends a stream.
type news struct {
	arrived time.Time
	status  trace.Status
	// polled says that it has all the results, and names is then those.
	polled   bool
	names    []document.Name
	delivery trace.Delivery
	// committed is the earliest change in it, from 1970.
	committed time.Duration
}

// Listen opens a listener. A failure comes later, to Failed.
func (c *Client) Listen(_ time.Duration, to *target.Listener) trace.Status {
	if c.Exhausted() {
		return trace.Status{}
	}
	l := &listener{client: c, Listener: to, origin: to.Origin, conn: c.pool.take(), handled: make(chan struct{}, 1)}
	wanted := &pb.Target{TargetId: 1}
	if q := to.Query; q != nil {
		l.collection, l.shape, l.limited = q.Collection, q.AppendShape(nil), q.Limit != query.NoLimit
		wanted.TargetType = &pb.Target_Query{Query: &pb.Target_QueryTarget{
			Parent: c.root.Parent(q), QueryType: &pb.Target_QueryTarget_StructuredQuery{StructuredQuery: c.root.NewQuery(q)},
		}}
	} else {
		l.collection = to.Gets[0].Collection.Documents.Collection
		l.shape = []byte(trace.DocumentsShape(l.collection))
		wanted.TargetType = &pb.Target_Documents{Documents: &pb.Target_DocumentsTarget{Documents: []string{c.root.Resource(to.Gets[0].Name)}}}
	}
	request, err := proto.Marshal(&pb.ListenRequest{Database: string(c.Database), TargetChange: &pb.ListenRequest_AddTarget{AddTarget: wanted}})
	ctx, cancel := context.WithCancel(c.ctx)
	if c.listeners[to], l.cancel = l, cancel; l.origin.Established {
		c.opening++
	}
	listen := func() {
		if err == nil {
			err = l.follow(c.routed(ctx, false), request)
		}
		if errors.Is(err, io.EOF) {
			err = status.Error(codes.Unavailable, "the server ended the stream")
		}
		if ctx.Err() == nil {
			l.news = news{arrived: time.Now(), status: statusOf(ctx, err)}
			c.post(l)
		}
	}
	proceed := func() {
		if l.closed { // while it was held
			c.purse.settle(&l.claim, nil)
		} else {
			go listen()
		}
	}
	if l.claim = c.claimFor(to.Query); c.purse.admitsNow(&l.claim) {
		proceed()
	} else {
		c.purse.hold(&l.claim, proceed)
	}
	return trace.Status{}
}

// Opening is how many of the listeners that were there before the start still await their first results.
func (c *Client) Opening() int { return c.opening }

func (l *listener) follow(ctx context.Context, request []byte) error {
	opened := func() {}
	if l.origin.Established {
		l.client.openers <- struct{}{}
		opened = sync.OnceFunc(func() { <-l.client.openers })
		defer opened()
	}
	l.opened, l.news = time.Now(), news{polled: true, committed: math.MaxInt64}
	stream, err := l.conn.NewStream(ctx, bothWays, pb.Firestore_Listen_FullMethodName, raw...)
	if err != nil {
		return err
	}
	_ = stream.SendMsg(&request) // receiving gives the cause of any failure
	for {
		if err := stream.RecvMsg(l); err != nil {
			return err
		}
		if l.status.Code != trace.OK {
			return status.Error(codes.Code(l.status.Code), l.status.Message)
		}
		if l.complete {
			opened()
			l.arrived = time.Now()
			l.client.post(l)
			select {
			case <-l.handled:
			case <-ctx.Done():
				return ctx.Err()
			}
			l.complete, l.news = false, news{committed: math.MaxInt64}
		}
	}
}

func (l *listener) receive(message []byte) error {
	notice, err := wire.ReadNotice(message)
	d := &l.delivery
	switch {
	case err != nil:
		return err
	case notice.Target != nil:
		l.targetChanged(notice.Target)
	case notice.Gone:
		// A document that a limit pushes out is free, and looks like one that no longer matches.
		if d.Documents++; notice.Removed && !l.limited {
			d.Billed++
		}
	case notice.Document.Encoded != nil:
		return l.documentChanged(notice.Document)
	}
	return nil
}

// documentChanged tells what is new from what is only sent again: Google's emulator sends all the results after each write.
func (l *listener) documentChanged(changed wire.Received) error {
	if l.polled {
		name, err := l.client.root.AppendInner(nil, changed.Resource)
		if l.names = append(l.names, name); err != nil {
			return err
		}
	}
	switch first, isNew := l.since == 0, changed.Updated > l.since; {
	case !first && isNew:
		l.committed = min(l.committed, changed.Updated)
	case first || l.polled || !l.limited: // otherwise it has moved up into the limit
		return nil
	}
	content, err := l.client.root.Content(changed.Encoded)
	d, size, fields := &l.delivery, len(content), target.CountFields(content)
	d.Documents, d.Billed, d.Bytes, d.Fields = d.Documents+1, d.Billed+1, d.Bytes+size, d.Fields+fields
	d.MostBytes, d.MostFields = max(d.MostBytes, size), max(d.MostFields, fields)
	return err
}

func (l *listener) targetChanged(change *pb.TargetChange) {
	switch change.GetTargetChangeType() {
	case pb.TargetChange_REMOVE:
		l.status = trace.Status{Code: codeOf(codes.Code(change.GetCause().GetCode())), Message: change.GetCause().GetMessage()}
		if l.status.Code == trace.OK {
			l.status = trace.Status{Code: trace.Unavailable, Message: "the server removed the target"}
		}
	case pb.TargetChange_RESET:
		l.current, l.news = false, news{polled: true, committed: math.MaxInt64}
	case pb.TargetChange_CURRENT:
		l.current = true
	case pb.TargetChange_NO_CHANGE:
		// With no target named, it says that everything so far makes one snapshot.
		if l.current && len(change.GetTargetIds()) == 0 && change.GetReadTime() != nil {
			l.since = time.Duration(change.GetReadTime().AsTime().UnixNano())
			l.committed, l.complete = min(l.committed, l.since), l.polled || l.delivery.Documents > 0
		}
	}
}
