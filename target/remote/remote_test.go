package remote_test

import (
	"context"
	"maps"
	"net"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cloud.google.com/go/firestore"
	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/remote"
	"github.com/firedrill/firedrill/target/server"
	"github.com/firedrill/firedrill/target/wire"
	"github.com/firedrill/firedrill/workloads/drive"
	"github.com/firedrill/firedrill/workloads/scenario"
)

var database = wire.DatabaseOf("demo", "(default)")

func serve(t *testing.T, api pb.FirestoreServer, options ...grpc.ServerOption) string {
	return serveOn(t, must(net.Listen("tcp", "127.0.0.1:0")), api, options...)
}

func serveOn(t *testing.T, listener net.Listener, api pb.FirestoreServer, options ...grpc.ServerOption) string {
	rpc := grpc.NewServer(options...)
	pb.RegisterFirestoreServer(rpc, api)
	go rpc.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(rpc.Stop)
	return listener.Addr().String()
}

func connect(t *testing.T, address string) *remote.Service {
	service := must(remote.Connect(t.Context(), remote.Address{Host: address, Database: database}))
	t.Cleanup(service.Close)
	return service
}

func measure(t *testing.T, address, text string) *record.Summary {
	s := must(scenario.Parse("test.yaml", []byte(text), scenario.Options{}))
	run := must(connect(t, address).Join(t.Context(), remote.Part{RunID: "test", Shards: 1}))
	return &must(analyzer.Measure(t.Context(), s, run, analyzer.LoadOptions{
		Options: drive.Options{MaxInFlight: 1000, Timeout: time.Minute, Budget: 1, Preparing: func(string) {}}, MaxLag: time.Minute,
	})).Summary
}

// headerLog gathers each different set of routing headers that comes with each method.
type headerLog struct {
	sync.Mutex
	seen map[string]bool
}

func (l *headerLog) note(ctx context.Context, info *tap.Info) (context.Context, error) {
	line := path.Base(info.FullMethodName)
	for _, name := range []string{"authorization", "content-type", "google-cloud-resource-prefix", "x-goog-request-params", "x-goog-is-transaction"} {
		line += "\n  " + name + ": " + strings.Join(metadata.ValueFromIncomingContext(ctx, name), " | ")
	}
	l.Lock()
	defer l.Unlock()
	l.seen[line] = true
	return ctx, nil
}

func (l *headerLog) take() []string {
	l.Lock()
	defer l.Unlock()
	defer clear(l.seen)
	return slices.Sorted(maps.Keys(l.seen))
}

func TestRequestsAreRoutedAsTheSDKRoutesThem(t *testing.T) {
	log, ctx := &headerLog{seen: map[string]bool{}}, t.Context()
	address := serve(t, newServer(t), grpc.InTapHandle(log.note))
	measure(t, address, `
duration: 1s
collections: {items: {preload: 1}, absent: {pick: new}}
flows:
  all: {rate: 1, steps: [{get: items}, {query: items}, {count: items}, {transaction: [{get: items}, {update: absent, set: {n: 1}}]}]}
listeners: {one: {query: items}}
`)
	ours := log.take()

	t.Setenv("FIRESTORE_EMULATOR_HOST", address)
	client := must(firestore.NewClient(ctx, "demo"))
	defer client.Close()
	root := client.Doc(remote.RootPath("test"))
	items := root.Collection("items")
	must(items.Doc("a").Set(ctx, map[string]any{}))
	must(items.Doc("a").Get(ctx))
	must(items.Documents(ctx).GetAll())
	must(items.NewAggregationQuery().WithCount("n").Get(ctx))
	must(root.Collections(ctx).GetAll())
	snapshots := items.Snapshots(ctx)
	must(snapshots.Next())
	snapshots.Stop()
	_ = client.RunTransaction(ctx, func(context.Context, *firestore.Transaction) error { return context.Canceled })

	theirs := log.take()
	for _, line := range theirs {
		if !slices.Contains(ours, line) {
			t.Errorf("the SDK sent\n%s\nand firedrill\n%s", line, strings.Join(ours, "\n"))
		}
	}
	if len(theirs) != 8 {
		t.Errorf("the SDK made %d kinds of request, want 8", len(theirs))
	}
}

// careless answers queries with a user's document, as a server that ignored their parents and filters would.
type careless struct {
	*server.Server
	t *testing.T
}

func (s careless) RunQuery(request *pb.RunQueryRequest, stream pb.Firestore_RunQueryServer) error {
	if request.GetStructuredQuery().GetFrom()[0].GetCollectionId() == remote.RunsCollection {
		return s.Server.RunQuery(request, stream)
	}
	return stream.Send(&pb.RunQueryResponse{Document: &pb.Document{Name: string(database) + "/documents/orders/theirs"}})
}

func (s careless) Commit(ctx context.Context, request *pb.CommitRequest) (*pb.CommitResponse, error) {
	for _, write := range request.GetWrites() {
		if write.GetDelete() != "" {
			s.t.Errorf("%s is deleted", write.GetDelete())
		}
	}
	return s.Server.Commit(ctx, request)
}

func TestAResultOutsideTheRootIsNeverDeleted(t *testing.T) {
	t.Parallel()
	address := serve(t, careless{newServer(t), t})
	total := measure(t, address, `
duration: 1s
collections: {orders: {}}
flows: {purge: {rate: 1, steps: [{query: orders, group: true, then: delete}]}}
`).Total
	if total.Failed != 1 || !strings.Contains(total.Messages["INTERNAL"], "is not under") {
		t.Errorf("%+v", total)
	}
	service := connect(t, address)
	if err := service.Clean(t.Context(), must(service.Roots(t.Context()))[0], nil, func() {}); err == nil {
		t.Error("clean took it for its own")
	}
}

// crowded holds each create until all have come, and throttles them. Its first listener's stream breaks.
type crowded struct {
	*server.Server
	arrived *sync.WaitGroup
	breaks  *sync.Once
}

func (s crowded) Commit(ctx context.Context, request *pb.CommitRequest) (*pb.CommitResponse, error) {
	if !strings.Contains(request.GetWrites()[0].GetUpdate().GetName(), "/events/") {
		return s.Server.Commit(ctx, request)
	}
	s.arrived.Done() // which panics if a request is sent again
	s.arrived.Wait()
	return nil, status.Error(codes.ResourceExhausted, "slow down")
}

func (s crowded) Listen(stream pb.Firestore_ListenServer) (err error) {
	if s.breaks.Do(func() { err = status.Error(codes.Unavailable, "not now") }); err != nil {
		return err
	}
	return s.Server.Listen(stream)
}

// stalling takes its first connection at once, and the others only after longer than a first one is waited for.
type stalling struct {
	net.Listener
	accepted int
}

func (l *stalling) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if l.accepted++; l.accepted == 2 {
		time.Sleep(10500 * time.Millisecond)
	}
	return conn, err
}

func TestThrottlingShowsAndNoRequestFailsForWantOfAStream(t *testing.T) {
	t.Parallel()
	api := crowded{newServer(t), &sync.WaitGroup{}, &sync.Once{}}
	api.arrived.Add(360)
	listener := &stalling{Listener: must(net.Listen("tcp", "127.0.0.1:0"))}
	s := measure(t, serveOn(t, listener, api, grpc.MaxConcurrentStreams(100)), `
duration: 3s
collections: {events: {}}
flows: {write: {rate: 120, steps: [{create: events}]}}
listeners: {all: {query: events}}
`)
	if s.Total.Errors["RESOURCE_EXHAUSTED"] != 360 || s.Billing.Writes != 0 {
		t.Errorf("%+v, with %d writes billed", s.Total, s.Billing.Writes)
	}
	if heard := s.Listeners["all"]; heard.Failed != 1 || heard.Message != "not now" || heard.Polls > 1 {
		t.Errorf("the listener heard %+v", heard)
	}
}

// All that each query could return would cost five times the budget, but they return nothing.
func TestAGuessAtResultsDoesNotEndARun(t *testing.T) {
	t.Parallel()
	s := measure(t, serve(t, newServer(t)), `
duration: 1s
prices: {reads: 100, writes: 0}
collections: {items: {preload: 5000, fields: {n: 1}}}
flows: {read: {rate: 1, steps: [{parallel: [{query: items, where: [[n, "==", 2]], repeat: 20}]}]}}
listeners: {none: {count: 20, query: items, where: [[n, "==", 3]]}}
`)
	if s.Interrupted || s.Total.OK != 1 || s.Billing.Reads != 40 {
		t.Errorf("%+v, with %d reads billed", s.Total, s.Billing.Reads)
	}
}

func TestCleanPagesThroughALargeRun(t *testing.T) {
	t.Parallel()
	address := serve(t, newServer(t))
	measure(t, address, `
duration: 1s
collections: {users: {preload: 2000}, users/*/posts: {preload: 2500}}
flows: {leave: {rate: 1, steps: [{delete: users, pick: uniform, repeat: 10}]}}
`)
	service, deleted := connect(t, address), 0
	must(0, service.Clean(t.Context(), must(service.Roots(t.Context()))[0], nil, func() { deleted++ }))
	// A root is refused if anything is left under its name.
	if _, err := service.Join(t.Context(), remote.Part{RunID: "test", Shards: 1}); err != nil || deleted != 4490 {
		t.Errorf("%d were deleted, and then: %v", deleted, err)
	}
}
