package server_test

import (
	"context"
	"net"
	"testing"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/server"
	"github.com/firedrill/firedrill/target/trace"
)

const (
	database = "projects/demo/databases/(default)"
	root     = database + "/documents"
)

// serve starts a server on loopback for the length of the test, and returns its address.
func serve(t *testing.T, options server.Options) string {
	t.Helper()
	if options.Retention == 0 {
		options.Retention = time.Hour
	}
	options.Observe, options.Notified = func(*trace.Event) {}, func(*target.Snapshot, time.Duration) {}
	options.Tick, options.Shutdown = func(time.Duration, int) {}, func() {}
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s, served := server.New(options), make(chan error)
	go func() { served <- s.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
		s.Finish()
	})
	return listener.Addr().String()
}

type client struct {
	pb.FirestoreClient
	conn *grpc.ClientConn
	// ctx ends a call that hangs.
	ctx context.Context
}

func connect(t *testing.T, address string) client {
	t.Helper()
	conn := must(grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials())))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(func() { cancel(); _ = conn.Close() })
	return client{pb.NewFirestoreClient(conn), conn, ctx}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func integer(n int64) *pb.Value { return &pb.Value{ValueType: &pb.Value_IntegerValue{IntegerValue: n}} }

func text(s string) *pb.Value { return &pb.Value{ValueType: &pb.Value_StringValue{StringValue: s}} }

// set writes a document whose one field is n.
func set(path string, n *pb.Value) *pb.Write {
	return &pb.Write{Operation: &pb.Write_Update{Update: &pb.Document{Name: root + "/" + path, Fields: map[string]*pb.Value{"n": n}}}}
}

func (c client) commit(transaction []byte, writes ...*pb.Write) (*pb.CommitResponse, error) {
	return c.Commit(c.ctx, &pb.CommitRequest{Database: database, Transaction: transaction, Writes: writes})
}

func (c client) begin(retries []byte) []byte {
	options := &pb.TransactionOptions{Mode: &pb.TransactionOptions_ReadWrite_{ReadWrite: &pb.TransactionOptions_ReadWrite{RetryTransaction: retries}}}
	return must(c.BeginTransaction(c.ctx, &pb.BeginTransactionRequest{Database: database, Options: options})).GetTransaction()
}

func (c client) get(transaction []byte, path string) (int64, error) {
	found, err := c.GetDocument(c.ctx, &pb.GetDocumentRequest{Name: root + "/" + path, ConsistencySelector: &pb.GetDocumentRequest_Transaction{Transaction: transaction}})
	return found.GetFields()["n"].GetIntegerValue(), err
}

// listen listens to the collection "items".
func (c client) listen(token []byte) pb.Firestore_ListenClient {
	wanted := &pb.Target{TargetId: 1, TargetType: &pb.Target_Query{Query: &pb.Target_QueryTarget{Parent: root, QueryType: &pb.Target_QueryTarget_StructuredQuery{
		StructuredQuery: &pb.StructuredQuery{From: []*pb.StructuredQuery_CollectionSelector{{CollectionId: "items"}}},
	}}}}
	if token != nil {
		wanted.ResumeType = &pb.Target_ResumeToken{ResumeToken: token}
	}
	stream := must(c.Listen(c.ctx))
	must(0, stream.Send(&pb.ListenRequest{Database: database, TargetChange: &pb.ListenRequest_AddTarget{AddTarget: wanted}}))
	return stream
}
