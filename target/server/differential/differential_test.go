package differential

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/server"
	"github.com/firedrill/firedrill/target/trace"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed of the differential test")
	seeds     = flag.Uint64("seeds", 5, "how many seeds it tries")
)

// Each seed has a database of its own, in which commits and queries take turns.
const (
	rounds               = 2
	commitsPerRound      = 50
	queriesPerRound      = 110
	aggregationsPerRound = 30
)

func TestRandomRequestsGetTheEmulatorsAnswers(t *testing.T) {
	if testing.Short() {
		t.Skip("starts Google's emulator")
	}
	address, _ := startEmulator(t)
	ours, theirs := dial(t, startServer(t)), dial(t, address)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 0)), fmt.Sprintf("projects/demo-%d/databases/(default)", seed)}
			pair{t, ours, theirs}.run(g)
		})
	}
}

func startServer(tb testing.TB) (address string) {
	tb.Helper()
	s := server.New(server.Options{
		Retention: time.Hour,
		Observe:   func(*trace.Event) {},
		Notified:  func(*target.Snapshot, time.Duration) {},
		Tick:      func(time.Duration, int) {},
		Shutdown:  func() {},
	})
	listener, ended := listen(tb), make(chan error)
	go func() { ended <- s.Serve(tb.Context(), listener) }()
	tb.Cleanup(func() {
		if err := <-ended; err != nil {
			tb.Error(err)
		}
	})
	return listener.Addr().String()
}

func dial(tb testing.TB, address string) pb.FirestoreClient {
	tb.Helper()
	connection, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { connection.Close() })
	return pb.NewFirestoreClient(connection)
}

// pair is firedrill and the emulator, holding the same documents.
type pair struct {
	*testing.T
	ours, theirs pb.FirestoreClient
}

func (p pair) run(g generator) {
	found := 0
	for range rounds {
		for range commitsPerRound {
			commit := g.commit()
			if _, same := p.compare(commit); !same {
				p.FailNow() // all that follows would differ too
			}
		}
		for range queriesPerRound {
			if lines, _ := p.compare(g.search()); len(lines) > 0 {
				found++
			}
		}
		for range aggregationsPerRound {
			p.compare(g.aggregate())
		}
	}
	const queries = rounds * queriesPerRound
	if p.Logf("%d of %d queries found documents", found, queries); found < queries/4 {
		p.Error("too few for the comparison to mean much")
	}
}

func (p pair) compare(request proto.Message) (lines []string, same bool) {
	ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(p.Context(), "authorization", "Bearer owner"), time.Minute)
	defer cancel()
	got, ourError := send(ctx, p.ours, request)
	want, theirError := send(ctx, p.theirs, request)
	if same = status.Code(ourError) == status.Code(theirError) && slices.Equal(got, want); !same {
		shared := 0
		for shared < min(len(got), len(want)) && got[shared] == want[shared] {
			shared++
		}
		describe := func(lines []string, err error) string {
			return fmt.Sprintf("error %v, %d lines, going on with %s", err, len(lines), strings.Join(lines[shared:min(shared+1, len(lines))], ""))
		}
		p.Errorf("the answers differ after %d lines: %v\nfiredrill: %s\nemulator:  %s", shared, request, describe(got, ourError), describe(want, theirError))
	}
	return want, same
}

// send returns the answer as lines of text, without its times.
func send(ctx context.Context, client pb.FirestoreClient, request proto.Message) ([]string, error) {
	switch request := request.(type) {
	case *pb.RunQueryRequest:
		stream, err := client.RunQuery(ctx, request)
		return receive(stream, err, func(r *pb.RunQueryResponse) string { return showDocument(r.GetDocument()) })
	case *pb.RunAggregationQueryRequest:
		stream, err := client.RunAggregationQuery(ctx, request)
		return receive(stream, err, func(r *pb.RunAggregationQueryResponse) string {
			return show(object(r.GetResult().GetAggregateFields()))
		})
	}
	return commitAndRead(ctx, client, request.(*pb.CommitRequest))
}

// commitAndRead reads the documents even if the commit fails, when they must be as they were.
func commitAndRead(ctx context.Context, client pb.FirestoreClient, request *pb.CommitRequest) ([]string, error) {
	response, commitError := client.Commit(ctx, request)
	read := &pb.BatchGetDocumentsRequest{Database: request.GetDatabase()}
	for _, write := range request.GetWrites() {
		if name := nameIn(write); !slices.Contains(read.Documents, name) {
			read.Documents = append(read.Documents, name)
		}
	}
	stream, err := client.BatchGetDocuments(ctx, read)
	lines, err := receive(stream, err, func(r *pb.BatchGetDocumentsResponse) string { return r.GetMissing() + showDocument(r.GetFound()) })
	slices.Sort(lines) // the API promises no order
	for _, result := range response.GetWriteResults() {
		lines = append(lines, "transformed to "+show(array(result.GetTransformResults()...)))
	}
	return lines, errors.Join(err, commitError)
}

func receive[T any](stream interface{ Recv() (T, error) }, err error, describe func(T) string) (lines []string, _ error) {
	for err == nil {
		var response T
		if response, err = stream.Recv(); err == nil {
			if line := describe(response); line != "" {
				lines = append(lines, line)
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return lines, err
}

func showDocument(d *pb.Document) string {
	if d == nil {
		return ""
	}
	return d.GetName() + " " + show(object(d.GetFields()))
}
