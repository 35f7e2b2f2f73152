// Package server puts the Firestore API, over gRPC and REST, in front of the
// reference database, on the wall clock.
//
// Every database shares one lock and one agenda. A request is decoded outside
// the lock, reads the clock and calls the database inside it, and waits and is
// encoded outside again.
package server

import (
	"errors"
	"math"
	"net/http"
	"sync"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/target/wire"
)

// Options configures a server. Its functions are called one at a time.
type Options struct {
	// Realistic has requests wait and fail as the model says.
	Realistic bool
	// Indexes is by database ID, with "" for any other. A database without any
	// gets each index that it needs, and so does every one if AllowMissingIndexes is set.
	Indexes             map[string]*index.Config
	AllowMissingIndexes bool
	// Retention is how long old versions can be read. It must be above 0.
	Retention   time.Duration
	IgnoreRules bool
	ShowValues  bool
	// Import is the folder of an export, from which each new database is filled.
	Import string

	Observe  func(*trace.Event)
	Notified func(*target.Snapshot, time.Duration)
	Tick     func(now time.Duration, splits int)
	// Refused, if set, is told of each ID that Firestore does not allow.
	Refused func(collection, id string)
	// Trace, if set, gets every request.
	Trace *tracefile.Writer
	// Pages is further handlers on the same port, by http.ServeMux pattern.
	Pages map[string]http.Handler
	// Shutdown is called when a client asks the server to stop.
	Shutdown func()
}

// Server is Firestore for any number of projects and databases.
type Server struct {
	pb.UnimplementedFirestoreServer
	options Options
	started time.Time // with its monotonic reading
	epoch   time.Time

	mutex        sync.Mutex
	agenda       agenda.Agenda
	timer        *time.Timer
	timerDue     time.Duration
	used         bool
	stopped      bool
	layouts      *keyspace.Layouts
	databases    map[wire.Database]*database
	transactions transactions
	// unflushed is the listen streams that have changes, and no snapshot to end them yet.
	unflushed []*listenStream
}

type database struct {
	*target.Database
	name    wire.Database
	created time.Duration
	streams map[*listenStream]bool
}

const tickEvery = time.Second

// New returns a server with no data.
func New(options Options) *Server {
	s := &Server{
		options:      options,
		started:      time.Now(),
		timerDue:     agenda.Never,
		layouts:      keyspace.NewLayouts(options.Indexes, !options.ShowValues),
		databases:    map[wire.Database]*database{},
		transactions: transactions{byID: map[uint64]*transaction{}},
	}
	s.epoch = s.started.Truncate(time.Microsecond)
	s.timer = time.AfterFunc(math.MaxInt64, func() {
		s.lock()
		s.timerDue = agenda.Never
		s.unlock()
	})
	s.lock()
	s.agenda.At(tickEvery, agenda.Func(s.tick))
	s.unlock()
	return s
}

// Used reports whether any client has named a database.
func (s *Server) Used() bool {
	s.lock()
	defer s.unlock()
	return s.used
}

// Epoch is the date at time 0.
func (s *Server) Epoch() time.Time { return s.epoch }

// lock takes the lock, runs what has become due, and returns the time. Reading
// it under the lock keeps it from going backwards.
func (s *Server) lock() time.Duration {
	s.mutex.Lock()
	now := time.Since(s.started)
	s.runDue(now)
	return now
}

func (s *Server) runDue(now time.Duration) {
	for s.agenda.Next() <= now && !s.stopped {
		s.agenda.RunNext()
		s.flushStreams()
	}
}

func (s *Server) unlock() {
	s.flushStreams()
	if next := s.agenda.Next(); next < s.timerDue && !s.stopped {
		s.timerDue = next
		s.timer.Reset(next - time.Since(s.started))
	}
	s.mutex.Unlock()
}

func (s *Server) tick(now time.Duration) {
	splits := 0
	for _, db := range s.databases {
		splits += db.Splits(now)
	}
	s.options.Tick(now, splits)
	s.transactions.sweep(now)
	s.agenda.At(now+tickEvery, agenda.Func(s.tick))
}

// Finish stops the clock, and returns how long it ran and the spaces that events named.
func (s *Server) Finish() (time.Duration, []*keyspace.Space) {
	now := s.lock()
	defer s.unlock()
	s.tick(now)
	s.stopped = true
	s.timer.Stop()
	return now, s.layouts.Spaces()
}

// Peek calls look between two requests, with the time and the spaces so far.
func (s *Server) Peek(look func(now time.Duration, spaces []*keyspace.Space)) {
	now := s.lock()
	defer s.unlock()
	look(now, s.layouts.Spaces())
}

// database returns a database that a client has named. The lock must be held.
func (s *Server) database(now time.Duration, name wire.Database) (*database, error) {
	s.used = true
	return s.open(now, name)
}

// open returns a database, which begins when it is first asked for. The lock must be held.
func (s *Server) open(now time.Duration, name wire.Database) (*database, error) {
	if db := s.databases[name]; db != nil {
		return db, nil
	}
	db := &database{Database: s.newCore(now, name), name: name, created: now, streams: map[*listenStream]bool{}}
	if s.options.Import != "" {
		if err := db.importFrom(s.options.Import); err != nil {
			return nil, err
		}
	}
	s.databases[name] = db
	return db, nil
}

func (s *Server) newCore(now time.Duration, name wire.Database) *target.Database {
	_, id := name.IDs()
	layout, given := s.layouts.Of(id)
	return target.New(target.Options{
		Profile: model.Default(), Location: model.Regional,
		Layout: layout, AssumeIndexes: !given || s.options.AllowMissingIndexes,
		Realtime: true, Instant: !s.options.Realistic,
		// With no End, TTL deletes nothing: a test cannot count on when it would.
		Epoch: s.epoch, Start: now.Truncate(time.Microsecond), Retention: s.options.Retention,
		Agenda: &s.agenda, Observe: s.observe,
	})
}

func (s *Server) observe(event *trace.Event) {
	if s.stopped {
		return
	}
	if s.options.Observe(event); s.options.Trace != nil {
		s.options.Trace.Observe(event)
	}
}

// refuse returns the status for a request that could not be converted, and tells observers
// if an ID was the cause. The lock must not be held.
func (s *Server) refuse(d wire.Database, err error) error {
	if bad, ok := errors.AsType[*wire.InvalidID](err); ok && s.options.Refused != nil {
		now := s.lock()
		defer s.unlock()
		s.used = true
		if s.options.Refused(bad.Collection, bad.ID); s.options.Trace != nil {
			s.options.Trace.Refused(string(d), now, bad.Collection, bad.ID)
		}
	}
	return invalid(err)
}

func (s *Server) timestamp(at time.Duration) *timestamppb.Timestamp {
	return timestamppb.New(s.epoch.Add(at))
}

func (s *Server) document(d wire.Database, found *target.Document) *pb.Document {
	message := d.NewDocument(found.Name, found.Fields)
	message.CreateTime, message.UpdateTime = s.timestamp(found.Created), s.timestamp(found.Updated)
	return message
}
