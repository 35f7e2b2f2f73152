package differential

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

const (
	benchDatabase  = "projects/bench/databases/(default)"
	benchDocuments = 100_000
	inFlight       = 64
)

// BenchmarkBesideTheEmulator gives the same client and data to each server, which
// it pins to core 1. Run it with taskset -c 0 and -benchtime 1x.
func BenchmarkBesideTheEmulator(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "firedrill")
	if output, err := exec.Command("go", "build", "-o", binary, "../../../cmd/firedrill").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	var theirs map[string]float64
	b.Run("emulator", func(b *testing.B) { theirs = measureServer(b, startEmulator) })
	b.Run("firedrill", func(b *testing.B) {
		ours := measureServer(b, func(tb testing.TB) (string, int) { return startFiredrill(tb, binary) })
		for unit := range theirs {
			b.ReportMetric(theirs[unit]/ours[unit], "x-better-"+unit)
		}
	})
}

func startFiredrill(tb testing.TB, binary string) (address string, pid int) {
	command := exec.Command(binary, "serve", "--port", "0", "--out", filepath.Join(tb.TempDir(), "run"))
	output, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "FIRESTORE_EMULATOR_HOST="); found {
			return address, command.Process.Pid
		}
	}
	tb.Fatal("firedrill gave no address")
	return "", 0
}

// measureServer returns costs, so less is better in each.
func measureServer(b *testing.B, start func(testing.TB) (string, int)) map[string]float64 {
	began := time.Now()
	address, pid := start(b)
	costs := map[string]float64{"start-ms": time.Since(began).Seconds() * 1000}
	if output, err := exec.Command("taskset", "-acp", "1", strconv.Itoa(pid)).CombinedOutput(); err != nil {
		b.Skipf("cannot pin the server: %v %s", err, output)
	}
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(16<<20), grpc.WithStaticConnWindowSize(16<<20))
	if err != nil {
		b.Fatal(err)
	}
	defer conn.Close()
	ctx := metadata.AppendToOutgoingContext(b.Context(), "authorization", "Bearer owner")
	commits, gets := benchRequests()

	// The first half warms the server, which Java needs, and the second is timed.
	warmThenTime := func(method string, requests []proto.Message) float64 {
		timeCalls(ctx, b, conn, method, requests[:len(requests)/2])
		return timeCalls(ctx, b, conn, method, requests[len(requests)/2:])
	}
	costs["commit-us"] = warmThenTime(pb.Firestore_Commit_FullMethodName, commits)
	costs["get-us"] = warmThenTime(pb.Firestore_GetDocument_FullMethodName, gets)
	query := &pb.RunQueryRequest{Parent: benchDatabase + "/documents", QueryType: &pb.RunQueryRequest_StructuredQuery{StructuredQuery: &pb.StructuredQuery{
		From:    []*pb.StructuredQuery_CollectionSelector{{CollectionId: "items"}},
		OrderBy: []*pb.StructuredQuery_Order{{Field: &pb.StructuredQuery_FieldReference{FieldPath: "n"}}},
		Limit:   wrapperspb.Int32(20),
	}}}
	for range 2 {
		count := 0
		for began = time.Now(); time.Since(began) < 2*time.Second; count++ {
			stream, err := pb.NewFirestoreClient(conn).RunQuery(ctx, query)
			received := -1
			for ; err == nil; received++ {
				err = stream.RecvMsg(&emptypb.Empty{})
			}
			if received < 20 {
				b.Fatalf("the query ended after %d messages: %v", received, err)
			}
		}
		costs["query-us"] = time.Since(began).Seconds() * 1e6 / float64(count)
	}
	costs["MiB"] = residentMiB(b, pid)
	for unit, cost := range costs {
		b.ReportMetric(cost, unit)
	}
	return costs
}

// benchRequests makes a commit and a get for each document, which has ten fields and a random ID.
func benchRequests() (commits, gets []proto.Message) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = byte('a' + random.IntN(26))
		}
		return string(text)
	}
	for range benchDocuments {
		d := &pb.Document{Name: benchDatabase + "/documents/items/" + letters(20), Fields: map[string]*pb.Value{
			"n":  {ValueType: &pb.Value_IntegerValue{IntegerValue: random.Int64()}},
			"x":  {ValueType: &pb.Value_DoubleValue{DoubleValue: random.Float64()}},
			"on": {ValueType: &pb.Value_BooleanValue{BooleanValue: random.IntN(2) == 0}},
			"at": {ValueType: &pb.Value_TimestampValue{TimestampValue: timestamppb.Now()}},
		}}
		for i := range 6 {
			d.Fields[fmt.Sprint("text", i)] = &pb.Value{ValueType: &pb.Value_StringValue{StringValue: letters(140)}}
		}
		commits = append(commits, preEncoded(&pb.CommitRequest{Database: benchDatabase, Writes: []*pb.Write{{Operation: &pb.Write_Update{Update: d}}}}))
		gets = append(gets, preEncoded(&pb.GetDocumentRequest{Name: d.GetName()}))
	}
	return commits, gets
}

// preEncoded keeps the client from being what is measured: an Empty holds any message as bytes.
func preEncoded(message proto.Message) proto.Message {
	encoded, _ := proto.Marshal(message) // its strings are valid
	holder := &emptypb.Empty{}
	holder.ProtoReflect().SetUnknown(encoded)
	return holder
}

// timeCalls returns the microseconds taken for each request.
func timeCalls(ctx context.Context, b *testing.B, conn *grpc.ClientConn, method string, requests []proto.Message) float64 {
	var all sync.WaitGroup
	var taken atomic.Int64
	began := time.Now()
	for range inFlight {
		all.Go(func() {
			for i := taken.Add(1); i <= int64(len(requests)); i = taken.Add(1) {
				if err := conn.Invoke(ctx, method, requests[i-1], &emptypb.Empty{}); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
	return time.Since(began).Seconds() * 1e6 / float64(len(requests))
}

func residentMiB(b *testing.B, pid int) float64 {
	var size, pages int
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	if err == nil {
		_, err = fmt.Sscan(string(text), &size, &pages)
	}
	if err != nil {
		b.Fatal(err)
	}
	return float64(pages*os.Getpagesize()) / (1 << 20)
}
