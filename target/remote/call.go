package remote

import (
	"context"
	"errors"
	"io"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/wire"
)

// method is an RPC, with the numbers of its request's fields.
type method struct {
	name                  string
	transaction, readTime protowire.Number
}

var (
	commit    = &method{pb.Firestore_Commit_FullMethodName, 3, 0}
	rollback  = &method{pb.Firestore_Rollback_FullMethodName, 2, 0}
	lookup    = &method{pb.Firestore_BatchGetDocuments_FullMethodName, 4, 7}
	search    = &method{pb.Firestore_RunQuery_FullMethodName, 5, 7}
	aggregate = &method{pb.Firestore_RunAggregationQuery_FullMethodName, 4, 6}

	streamed = &grpc.StreamDesc{ServerStreams: true}
)

// call is one request in flight. Calls are used again, each with its memory and its goroutine, whose stack has grown already.
type call struct {
	client *Client
	wake   chan struct{}
	callState

	encoded []byte
	staging staging
	// What a read has found: names and contents lie in bytes, and last is the latest result, whole.
	found       []found
	bytes, last []byte
}

type callState struct {
	request     *target.Request // nil for a rollback
	transaction *transaction
	method      *method
	ctx         context.Context
	conn        *connection
	advance     float64
	claim       claim
	size        int
	queued      bool
	// learning says that the contents of the documents found are wanted.
	learning bool

	due, sent, left, ended time.Duration
	status                 trace.Status
	skipped, count         int
	position               string
}

type found struct {
	name    document.Name
	content []byte
	exists  bool
	updated time.Duration
}

// prepare encodes the request and tells observers of it.
func (c *call) prepare() {
	client, request := c.client, c.request
	c.encoded, c.found, c.bytes = client.root.BeginRequest(c.encoded[:0]), c.found[:0], c.bytes[:0]
	if request == nil {
		c.method, c.ctx = rollback, client.context(c.sent, trace.Commit, true)
		return
	}
	c.ctx = client.context(c.sent, request.Op, c.transaction != nil)
	if t := c.transaction; t != nil && t.opening == nil {
		t.opening = client.context(c.sent, trace.Commit, true)
	}
	switch request.Op {
	case trace.Commit:
		c.method = commit
		for i := range request.Writes {
			c.encoded = client.root.AppendWrite(c.encoded, &request.Writes[i])
		}
		client.stage(&c.staging, request.Writes, client.dateOf(c.sent))
		c.announce()
	case trace.Lookup:
		c.method = lookup
		for _, get := range request.Gets {
			c.encoded, c.learning = client.root.AppendGet(c.encoded, get.Name), c.learning || client.shadow.lacks(get.Collection, get.Name)
		}
		c.announce()
	default:
		c.prepareQuery()
	}
	if request.Stale && c.transaction == nil {
		c.encoded = wire.AppendTime(c.encoded, c.method.readTime, client.dateOf(request.ReadTime))
	}
}

func (c *call) prepareQuery() {
	q, root := c.request.Query, c.client.root
	parent := root.Parent(q)
	var structured proto.Message
	if len(q.Aggregations) > 0 {
		c.method, structured = aggregate, root.NewAggregation(q)
	} else {
		c.method, structured = search, root.NewQuery(q)
	}
	c.ctx, c.learning = about(c.ctx, "parent", parent), q.Select == nil && c.client.shadow.tracksGroup(q.Collection)
	c.encoded = wire.AppendMessage(wire.AppendBytes(c.encoded[:0], 1, parent), 2, func(dst []byte) []byte {
		dst, _ = proto.MarshalOptions{}.MarshalAppend(dst, structured) // only bad UTF-8 fails, and the scenario has none
		return dst
	})
}

// work is the call's goroutine.
func (c *call) work() {
	for range c.wake {
		c.left = c.client.Now()
		err := c.exchange()
		c.ended = c.client.Now()
		if err == nil && c.method == search && len(c.found) > 0 && c.request.Query.Nearest == nil {
			c.position, err = c.client.root.Position(c.request.Query, c.found[len(c.found)-1].name, c.last)
		}
		c.status = statusOf(c.ctx, err)
		c.client.post(c)
	}
}

func (c *call) exchange() error {
	if t := c.transaction; t != nil {
		if err := t.begin(c); err != nil {
			return err
		}
		c.encoded = wire.AppendBytes(c.encoded, c.method.transaction, t.id)
	}
	if c.method == commit || c.method == rollback {
		return c.conn.Invoke(c.ctx, c.method.name, &c.encoded, nil, raw...)
	}
	stream, err := c.conn.NewStream(c.ctx, streamed, c.method.name, raw...)
	if err != nil {
		return err
	}
	err = stream.SendMsg(&c.encoded)
	for err == nil {
		err = stream.RecvMsg(c)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (c *call) receive(message []byte) (err error) {
	var d wire.Received
	switch c.method {
	case aggregate:
		count, err := wire.ReadCount(message)
		c.count = max(c.count, count)
		return err
	case lookup:
		d, err = wire.ReadLookup(message)
	default:
		var skipped int
		if d, skipped, err = wire.ReadResult(message); d.Encoded != nil {
			c.last = append(c.last[:0], d.Encoded...)
		}
		c.skipped = min(c.skipped+skipped, c.request.Query.Offset) // Google's emulator repeats it with each result
	}
	if err != nil || d.Resource == nil && d.Encoded == nil {
		return err
	}
	start := len(c.bytes)
	if c.bytes, err = c.client.root.AppendInner(c.bytes, d.Resource); err != nil {
		return err
	}
	f := found{name: c.bytes[start:len(c.bytes):len(c.bytes)], exists: d.Encoded != nil, updated: d.Updated}
	if start = len(c.bytes); c.learning && f.exists && start < maxKeptBytes {
		c.bytes = append(c.bytes, d.Encoded...)
		f.content = c.bytes[start:]
	}
	c.found = append(c.found, f)
	return nil
}

// maxKeptBytes bounds the contents kept of one read's results.
const maxKeptBytes = 256 << 10

// release makes the call idle.
func (c *call) release() {
	const worthKeeping = 16 << 10
	// After a failure gRPC may still be writing out the request, so its memory must stay as it is.
	if c.status.Code != trace.OK || cap(c.encoded) > worthKeeping {
		c.encoded = nil
	}
	if cap(c.bytes)+cap(c.last) > worthKeeping {
		c.found, c.bytes, c.last = nil, nil, nil
	}
	if cap(c.staging.Rows) > worthKeeping/64 {
		c.staging = staging{}
	}
	c.callState = callState{}
	c.client.idle = append(c.client.idle, c)
}
