package server

import (
	"sync"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const (
	// maxBacklog bounds the changes that wait for a client which has stopped
	// reading. It is well above the largest commit.
	maxBacklog   = 64 << 20
	messageBytes = 400 // what a queued message takes beyond its document
	// A first result is as large as the client asked for, and is not held against it.
	alreadyCounted = -messageBytes
)

var errTooSlow = status.Error(codes.ResourceExhausted, "The client is not reading its listen stream. Resume it with the last token.")

// outbox holds a listen stream's messages, so that a commit never waits for a client.
type outbox struct {
	mutex   sync.Mutex
	queue   []queued
	backlog int
	err     error
	ready   chan struct{}
}

type queued struct {
	message *pb.ListenResponse
	due     time.Duration
	size    int
}

func newOutbox() *outbox { return &outbox{ready: make(chan struct{}, 1)} }

func (o *outbox) add(message *pb.ListenResponse, due time.Duration, documentBytes int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.err != nil {
		return
	}
	size := documentBytes + messageBytes
	if o.queue, o.backlog = append(o.queue, queued{message, due, size}), o.backlog+size; o.backlog > maxBacklog {
		o.queue, o.err = nil, errTooSlow
	}
	o.wake()
}

// end has drain return err, once what is queued has been sent.
func (o *outbox) end(err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.err == nil {
		o.err = err
	}
	o.wake()
}

func (o *outbox) wake() {
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

func (o *outbox) take() (next queued, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if len(o.queue) == 0 {
		return next, o.err
	}
	next, o.queue[0], o.queue = o.queue[0], queued{}, o.queue[1:]
	o.backlog -= next.size
	return next, nil
}

// drain sends each message when it is due, until the stream ends.
func (o *outbox) drain(s *Server, stream pb.Firestore_ListenServer) error {
	for {
		next, err := o.take()
		if err == nil && next.message == nil {
			<-o.ready // the receiving side calls end, however the stream ends
			continue
		}
		if err == nil {
			err = s.sleepUntil(stream.Context(), next.due)
		}
		if err == nil {
			err = stream.Send(next.message)
		}
		if err != nil {
			return err
		}
	}
}
