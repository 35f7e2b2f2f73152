package remote

import (
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
)

// Google's front ends allow a connection this many streams at once. gRPC would
// queue any more out of sight, and the wait would look like the server's.
const streamsPerConnection = 100

// pool fills its connections in order, since requests on one share their system calls.
type pool struct {
	service *Service
	// timeout is a request's. A stall is what opens connections, and would show as errors if they gave up sooner.
	timeout     time.Duration
	connections []*connection
	lowest      int // none before it has room
}

type connection struct {
	*grpc.ClientConn
	place, streams int
}

// take books a stream. The next connection is opened before it is needed, so that no request waits for a handshake.
func (p *pool) take() *connection {
	if len(p.connections) == 0 {
		p.connections = []*connection{{ClientConn: p.service.conn}}
	}
	for p.connections[p.lowest].streams == streamsPerConnection {
		p.lowest++
	}
	c := p.connections[p.lowest]
	if c.streams++; p.lowest == len(p.connections)-1 {
		conn, _ := p.service.dial(max(p.timeout, connectTimeout)) // it has worked before, and does not touch the network
		conn.Connect()
		p.connections = append(p.connections, &connection{ClientConn: conn, place: len(p.connections)})
	}
	return c
}

func (p *pool) release(c *connection) {
	c.streams--
	p.lowest = min(p.lowest, c.place)
}

func (p *pool) close() {
	for i := 1; i < len(p.connections); i++ { // the first is the service's
		_ = p.connections[i].Close()
	}
}

// codec sends a *[]byte as it is, and hands what comes back to a receiver, or to nobody.
type codec struct{}

type receiver interface {
	// receive must not keep the message.
	receive(message []byte) error
}

// gRPC's limit on a response, 4 MiB, is well over that on a document, and each response has at most one.
var raw = []grpc.CallOption{grpc.ForceCodecV2(codec{})}

func (codec) Name() string { return "" } // which leaves the content type as the SDKs have it

func (codec) Marshal(message any) (mem.BufferSlice, error) {
	return mem.BufferSlice{(*mem.SliceBuffer)(message.(*[]byte))}, nil
}

func (codec) Unmarshal(data mem.BufferSlice, into any) error {
	r, wanted := into.(receiver)
	if !wanted {
		return nil
	}
	whole := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer whole.Free()
	return r.receive(whole.ReadOnlyData())
}
