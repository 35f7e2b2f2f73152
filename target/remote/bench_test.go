//go:build unix

package remote_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"cloud.google.com/go/firestore"
	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/server"
)

// Both clients write this document, as often.
const (
	benchRate     = 40_000
	benchLength   = 10 * time.Second
	benchScenario = `
collections:
  events:
    fields: {name: {text: 10}, count: {int: [1, 1000000]}, score: {float: [0, 1]}, open: bool, at: now}
flows:
  write: {rate: %d, steps: [{create: events}%s]}
`
	sdkLoopVariable = "FIREDRILL_TEST_SDK_LOOP"
)

func TestMain(m *testing.M) {
	if count, err := strconv.ParseInt(os.Getenv(sdkLoopVariable), 10, 64); err == nil {
		sdkLoop(count)
		return
	}
	m.Run()
}

// sdkLoop is the SDK at its cheapest: flat out, with enough goroutines to share system calls, and recording nothing.
func sdkLoop(count int64) {
	ctx := context.Background()
	client, err := firestore.NewClient(ctx, "demo")
	if err != nil {
		log.Fatal(err)
	}
	var sent atomic.Int64
	var loops sync.WaitGroup
	for range 64 {
		loops.Go(func() {
			for events := client.Collection("events"); sent.Add(1) <= count; {
				fields := map[string]any{"name": "abcdefghij", "count": rand.IntN(1e6), "score": rand.Float64(), "open": true, "at": time.Now()}
				if _, err := events.NewDoc().Set(ctx, fields); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	loops.Wait()
}

// idleServer does nothing with the load. It keeps only a run's root.
type idleServer struct {
	*server.Server
	encoding.CodecV2
}

var committed = &pb.CommitResponse{WriteResults: []*pb.WriteResult{{UpdateTime: timestamppb.Now()}}, CommitTime: timestamppb.Now()}

func (s idleServer) Unmarshal(data mem.BufferSlice, into any) error {
	if _, commit := into.(*pb.CommitRequest); commit && bytes.Contains(data.Materialize(), []byte("/events/")) {
		return nil
	}
	return s.CodecV2.Unmarshal(data, into)
}

func (s idleServer) Commit(ctx context.Context, request *pb.CommitRequest) (*pb.CommitResponse, error) {
	if len(request.GetWrites()) == 0 {
		return committed, nil
	}
	return s.Server.Commit(ctx, request)
}

type bench struct {
	*testing.B
	address, program string
}

func newBench(b *testing.B) bench {
	idle := idleServer{newServer(b), encoding.GetCodecV2("proto")}
	rpc := grpc.NewServer(grpc.ForceServerCodecV2(idle), grpc.NumStreamWorkers(64), grpc.StaticStreamWindowSize(16<<20), grpc.StaticConnWindowSize(16<<20))
	pb.RegisterFirestoreServer(rpc, idle)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go rpc.Serve(listener) //nolint:errcheck // it ends with Stop
	b.Cleanup(rpc.Stop)
	made := bench{b, listener.Addr().String(), filepath.Join(b.TempDir(), "firedrill")}
	made.finish(exec.Command("go", "build", "-o", made.program, "../../cmd/firedrill"))
	return made
}

func (b bench) finish(cmd *exec.Cmd) (cpu time.Duration, peakMiB float64) {
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	peakMiB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peakMiB /= 1024
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peakMiB
}

// load measures the whole command, from reading the scenario to writing the report, with metrics on.
func (b bench) load(rate int, moreSteps string, length time.Duration) (perCPUSecond, peakMiB float64) {
	dir := b.TempDir()
	path := filepath.Join(dir, "bench.yaml")
	must(0, os.WriteFile(path, fmt.Appendf(nil, benchScenario, rate, moreSteps), 0o600))
	cpu, peakMiB := b.finish(exec.Command(b.program, "run", path, "--endpoint", b.address, "--duration", length.String(),
		"--max-lag", "1m", "--metrics-addr", "127.0.0.1:0", "--out", dir))
	total := must(record.Open(dir)).Summary.Total
	if total.Failed > 0 {
		b.Fatal(total.Messages)
	}
	return float64(total.OK) / cpu.Seconds(), peakMiB
}

func BenchmarkLoadBesideTheSDK(b *testing.B) {
	bench := newBench(b)
	for b.Loop() {
		ours, _ := bench.load(benchRate, "", benchLength)
		count := benchRate * benchLength.Seconds()
		loop := exec.Command(os.Args[0])
		loop.Env = append(os.Environ(), fmt.Sprintf("%s=%.0f", sdkLoopVariable, count), "FIRESTORE_EMULATOR_HOST="+bench.address)
		cpu, _ := bench.finish(loop)
		b.ReportMetric(ours, "requests/cpu-s")
		b.ReportMetric(count/cpu.Seconds(), "sdk-requests/cpu-s")
		b.ReportMetric(ours/(count/cpu.Seconds()), "x-sdk")
	}
}

// In the second case flows come back to the documents, so they are remembered until each bound is reached.
func BenchmarkMemoryOfALongRun(b *testing.B) {
	bench := newBench(b)
	for _, test := range []struct{ name, steps string }{{"creates", ""}, {"updates", ", {update: events, pick: uniform}"}} {
		b.Run(test.name, func(b *testing.B) {
			for bench.B = b; b.Loop(); {
				for _, length := range []time.Duration{time.Minute, 4 * time.Minute} {
					_, peak := bench.load(15_000, test.steps, length)
					b.ReportMetric(peak, fmt.Sprintf("MiB-after-%.0fm", length.Minutes()))
				}
			}
		})
	}
}
