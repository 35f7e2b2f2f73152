package server

import (
	"encoding/binary"
	"errors"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/watch"
	"github.com/firedrill/firedrill/target/wire"
)

// listenStream is one Listen call. All of it but the outbox is guarded by the server's lock.
type listenStream struct {
	server  *Server
	db      *database
	outbox  *outbox
	targets map[int32]*target.Listener
	lastID  int32

	// unflushed says that changes have been queued since the last snapshot.
	unflushed bool
	time, due time.Duration
}

// Listen implements the RPC.
func (s *Server) Listen(stream pb.Firestore_ListenServer) error {
	l := &listenStream{server: s, outbox: newOutbox(), targets: map[int32]*target.Listener{}}
	defer l.close()
	go func() {
		for {
			request, err := stream.Recv()
			if err == nil {
				err = l.handle(request)
			}
			if err != nil {
				l.outbox.end(err)
				return
			}
		}
	}()
	return endOfStream(l.outbox.drain(s, stream))
}

func (l *listenStream) close() {
	now := l.server.lock()
	defer l.server.unlock()
	for id := range l.targets {
		l.remove(now, id)
	}
	if l.targets = nil; l.db != nil {
		delete(l.db.streams, l)
	}
}

func (l *listenStream) handle(request *pb.ListenRequest) error {
	return l.server.withDatabase(request.GetDatabase(), func(now time.Duration, db *database) error {
		switch {
		case l.targets == nil:
			return errors.New("the stream has closed")
		case l.db != nil && l.db != db:
			return status.Error(codes.InvalidArgument, "A listen stream stays on one database.")
		}
		if l.db, db.streams[l] = db, true; request.GetAddTarget() != nil {
			return l.add(now, request.GetAddTarget())
		}
		if id := request.GetRemoveTarget(); l.targets[id] != nil {
			l.remove(now, id)
		}
		return nil
	})
}

func (l *listenStream) add(now time.Duration, t *pb.Target) error {
	id := t.GetTargetId()
	for t.GetTargetId() == 0 && (id == 0 || l.targets[id] != nil) {
		l.lastID++
		id = l.lastID
	}
	if l.targets[id] != nil {
		return status.Errorf(codes.InvalidArgument, "The target ID %d is in use.", id)
	}
	listener, err := l.newListener(t)
	if err != nil {
		l.refuse(id, err)
		return nil
	}
	since, resumes := t.GetReadTime().AsTime(), t.GetReadTime() != nil
	if token := t.GetResumeToken(); len(token) == 8 {
		since, resumes = time.UnixMicro(int64(binary.BigEndian.Uint64(token))), true
	}
	// A token from before the database began, or was cleared, says nothing of it.
	listener.Since = since.Sub(l.server.epoch)
	listener.Resume = resumes && listener.Since >= l.db.created.Truncate(time.Microsecond)
	l.change(pb.TargetChange_ADD, id)
	if l.start(now, id, listener, resumes && !listener.Resume) && t.GetOnce() {
		l.flush()
		l.remove(now, id)
	}
	return nil
}

func (l *listenStream) newListener(t *pb.Target) (listener *target.Listener, err error) {
	listener = &target.Listener{Origin: trace.Origin{Flow: int(trace.Notify)}}
	if t.GetQuery() == nil {
		if listener.Gets, err = getsOf(l.db.name, distinct(t.GetDocuments().GetDocuments())); err == nil && len(listener.Gets) == 0 {
			err = errors.New("a target needs a query or some documents")
		}
		return listener, invalid(err)
	}
	var d wire.Database
	d, listener.Query, err = wire.Query(t.GetQuery().GetParent(), t.GetQuery().GetStructuredQuery())
	if err == nil && (d != l.db.name || listener.Query.Collection == "" || listener.Query.Nearest != nil) {
		err = errors.New("a listener's query names a collection in the stream's database, and is no nearest-neighbour search")
	}
	return listener, invalid(err)
}

// start reports whether the target could be listened to.
func (l *listenStream) start(now time.Duration, id int32, listener *target.Listener, reset bool) bool {
	for i := range listener.Gets {
		listener.Gets[i].Collection = l.db.CollectionOf(listener.Gets[i].Name)
	}
	listener.Notify = func(snapshot *target.Snapshot, arrives time.Duration) {
		l.server.options.Notified(snapshot, arrives)
		if l.due = max(l.due, arrives); snapshot.Reset || snapshot.First && reset {
			l.change(pb.TargetChange_RESET, id)
		}
		l.deliver(id, listener, snapshot)
	}
	outcome := l.db.Listen(now, listener)
	if trace := l.server.options.Trace; trace != nil {
		trace.Listen(string(l.db.name), now, listener, outcome)
	}
	if outcome.Code != trace.OK {
		delete(l.targets, id)
		l.refuse(id, errorOf(outcome))
		return false
	}
	l.targets[id] = listener
	return true
}

func (l *listenStream) remove(now time.Duration, id int32) {
	if trace := l.server.options.Trace; trace != nil {
		trace.Unlisten(string(l.db.name), now, l.targets[id])
	}
	l.db.Unlisten(now, l.targets[id])
	delete(l.targets, id)
	l.change(pb.TargetChange_REMOVE, id)
}

func (l *listenStream) refuse(id int32, err error) {
	l.sendChange(&pb.TargetChange{TargetChangeType: pb.TargetChange_REMOVE, TargetIds: []int32{id}, Cause: status.Convert(err).Proto()})
}

func (l *listenStream) change(kind pb.TargetChange_TargetChangeType, id int32) {
	l.sendChange(&pb.TargetChange{TargetChangeType: kind, TargetIds: []int32{id}})
}

func (l *listenStream) sendChange(change *pb.TargetChange) {
	l.outbox.add(&pb.ListenResponse{ResponseType: &pb.ListenResponse_TargetChange{TargetChange: change}}, l.due, 0)
}

func (l *listenStream) deliver(id int32, listener *target.Listener, snapshot *target.Snapshot) {
	if !snapshot.First && len(snapshot.Changes) == 0 {
		return
	}
	s, ids := l.server, []int32{id}
	for _, change := range snapshot.Changes {
		response := &pb.ListenResponse{}
		if listener.Query != nil {
			mask(listener.Query.Select).apply(&change.Document)
		}
		switch change.Kind {
		case watch.Changed:
			response.ResponseType = &pb.ListenResponse_DocumentChange{DocumentChange: &pb.DocumentChange{Document: s.document(l.db.name, &change.Document), TargetIds: ids}}
		case watch.Deleted:
			response.ResponseType = &pb.ListenResponse_DocumentDelete{DocumentDelete: &pb.DocumentDelete{Document: l.db.name.Resource(change.Name), RemovedTargetIds: ids, ReadTime: s.timestamp(snapshot.Time)}}
		default:
			response.ResponseType = &pb.ListenResponse_DocumentRemove{DocumentRemove: &pb.DocumentRemove{Document: l.db.name.Resource(change.Name), RemovedTargetIds: ids, ReadTime: s.timestamp(snapshot.Time)}}
		}
		size := len(change.Fields)
		if snapshot.First {
			size = alreadyCounted
		}
		l.outbox.add(response, l.due, size)
	}
	if l.time = max(l.time, snapshot.Time); snapshot.First {
		l.sendChange(&pb.TargetChange{TargetChangeType: pb.TargetChange_CURRENT, TargetIds: ids, ReadTime: s.timestamp(l.time), ResumeToken: l.token()})
	}
	if !l.unflushed {
		l.unflushed, s.unflushed = true, append(s.unflushed, l)
	}
}

func (l *listenStream) token() []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(l.server.epoch.Add(l.time).UnixMicro()))
}

// flush says that every target is consistent as of the stream's time.
func (l *listenStream) flush() {
	if l.unflushed {
		l.unflushed = false
		l.sendChange(&pb.TargetChange{ReadTime: l.server.timestamp(l.time), ResumeToken: l.token()})
	}
}

// flushStreams comes after a whole commit has been delivered, so that no client
// sees it in one target and not yet in another.
func (s *Server) flushStreams() {
	for _, l := range s.unflushed {
		l.flush()
	}
	clear(s.unflushed)
	s.unflushed = s.unflushed[:0]
}
