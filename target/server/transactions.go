package server

import (
	"context"
	"encoding/binary"
	"maps"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/wire"
)

// An ended transaction is remembered for longer than an SDK waits to retry it.
const rememberEnded = 2 * time.Minute

// The SDKs try a transaction this often, unless they are told otherwise.
const sdkAttempts = 5

var errNoTransaction = status.Error(codes.InvalidArgument, "The referenced transaction has expired or is no longer valid.")

type transactions struct {
	byID map[uint64]*transaction
	last uint64
}

type transaction struct {
	*target.Transaction
	id   uint64
	core *target.Database
	// client is the address from which it was last used.
	client string
	used   time.Duration
	// retries counts the attempts before this one.
	retries int
}

func (t *transaction) token() []byte { return binary.BigEndian.AppendUint64(nil, t.id) }

func (t *transaction) number() uint64 {
	if t == nil {
		return 0
	}
	return t.id
}

func (t *transaction) touch(ctx context.Context, now time.Duration) {
	if from, ok := peer.FromContext(ctx); ok {
		t.client = from.Addr.String()
	}
	t.used = now
}

func (all *transactions) use(ctx context.Context, now time.Duration, db *database, token []byte) (*transaction, error) {
	if len(token) != 8 {
		return nil, errNoTransaction
	}
	t := all.byID[binary.BigEndian.Uint64(token)]
	if t == nil || t.core != db.Database {
		return nil, errNoTransaction
	}
	t.touch(ctx, now)
	return t, nil
}

func (all *transactions) sweep(now time.Duration) {
	maps.DeleteFunc(all.byID, func(_ uint64, t *transaction) bool { return t.Ended() && now-t.used > rememberEnded })
}

// disconnected frees the locks of a client that has gone.
func (s *Server) disconnected(client string) {
	now := s.lock()
	defer s.unlock()
	for _, t := range s.transactions.byID {
		if t.client == client {
			t.Rollback(now)
		}
	}
}

func (s *Server) begin(ctx context.Context, now time.Duration, db *database, options *pb.TransactionOptions) (*transaction, error) {
	t := &transaction{core: db.Database}
	switch stamp := options.GetReadOnly().GetReadTime(); {
	case stamp != nil:
		at, err := s.readTime(now, stamp)
		if err != nil {
			return nil, err
		}
		t.Transaction = db.BeginReadOnly(now, true, at)
	case options.GetReadOnly() != nil:
		t.Transaction = db.BeginReadOnly(now, false, 0)
	default:
		var retries *target.Transaction
		if earlier, err := s.transactions.use(ctx, now, db, options.GetReadWrite().GetRetryTransaction()); err == nil {
			retries, t.retries = earlier.Transaction, earlier.retries+1
			delete(s.transactions.byID, earlier.id)
		}
		t.Transaction = db.Begin(now, retries)
	}
	s.transactions.last++
	t.id = s.transactions.last
	t.touch(ctx, now)
	s.transactions.byID[t.id] = t
	return t, nil
}

// withDatabase runs do under the lock, on the database that a resource name is in.
func (s *Server) withDatabase(resource string, do func(now time.Duration, db *database) error) error {
	name, _, err := wire.Split(resource)
	if err != nil {
		return invalid(err)
	}
	now := s.lock()
	defer s.unlock()
	db, err := s.database(now, name)
	if err != nil {
		return err
	}
	return do(now, db)
}

// BeginTransaction implements the RPC.
func (s *Server) BeginTransaction(ctx context.Context, request *pb.BeginTransactionRequest) (*pb.BeginTransactionResponse, error) {
	response := &pb.BeginTransactionResponse{}
	return response, s.withDatabase(request.GetDatabase(), func(now time.Duration, db *database) error {
		t, err := s.begin(ctx, now, db, request.GetOptions())
		if err == nil {
			response.Transaction = t.token()
		}
		return err
	})
}

// Rollback implements the RPC.
func (s *Server) Rollback(ctx context.Context, request *pb.RollbackRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, s.withDatabase(request.GetDatabase(), func(now time.Duration, db *database) error {
		t, err := s.transactions.use(ctx, now, db, request.GetTransaction())
		if err == nil {
			t.Rollback(now)
		}
		return err
	})
}
