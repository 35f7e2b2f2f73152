package main

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"

	"github.com/firedrill/firedrill/target/trace"
)

// A fault here is set off by the load's own requests, never by a timer. So it falls within the run however busy the machine is.

const steadyLoad = `
duration: 1s
collections: {events: {fields: {n: {int: [1, 1000000]}}}}
flows: {write: {rate: 50, steps: [{create: events}]}}
`

// faulty is a server on loopback.
type faulty struct {
	*grpc.Server
	t       *testing.T
	address string
	writes  atomic.Int64 // those of the load that have come
}

func (f *faulty) awaitWrites(count int64) {
	f.t.Helper()
	eventually(f.t, func() error {
		if got := f.writes.Load(); got < count {
			return fmt.Errorf("%d writes have come, want %d", got, count)
		}
		return nil
	})
}

// serveFaulty has each write of the load pass through hold before it is served.
func serveFaulty(t *testing.T, hold func(context.Context)) *faulty {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f := &faulty{t: t, address: listener.Addr().String()}
	f.Server = grpc.NewServer(grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, serve grpc.UnaryHandler) (any, error) {
		if commit, ok := request.(*pb.CommitRequest); ok && strings.Contains(commit.GetWrites()[0].GetUpdate().GetName(), "/events/") {
			f.writes.Add(1)
			if hold(ctx); ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
		return serve(ctx, request)
	}))
	pb.RegisterFirestoreServer(f.Server, newTestServer(func(*trace.Event) {}))
	go f.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(f.Stop)
	return f
}

func forever(ctx context.Context) { <-ctx.Done() }

// stall holds every write for a time from the first.
func stall(length time.Duration) func(context.Context) {
	sleep := sync.OnceFunc(func() { time.Sleep(length) })
	return func(context.Context) { sleep() }
}

// A fifth of the starts are due in the stall, and wait from 2 s down to nothing. So the slowest tenth wait over a second.
func TestAStalledServerShowsInP90(t *testing.T) {
	server := serveFaulty(t, stall(2*time.Second))
	total := sendTo(t, server.address, steadyLoad, "--duration", "10s").exits(0).summary().Total
	if t.Logf("p50 is %v ms and p90 %v ms", *total.Latency.P50, *total.Latency.P90); total.OK != 500 || *total.Latency.P90 < 900 {
		t.Errorf("%d starts succeeded", total.OK)
	}
}

func TestAKilledServerLeavesAReportWithItsErrors(t *testing.T) {
	server := serveFaulty(t, forever)
	load := sendTo(t, server.address, steadyLoad, "--gate", "error_rate < 1%")
	server.awaitWrites(1)
	server.Stop()
	if total := load.exits(1).summary().Total; total.Scheduled != 50 || total.Errors["UNAVAILABLE"] != 50 {
		t.Errorf("%+v", total)
	}
}

// Starts that are due within a millisecond leave together, and there is room for only one.
func TestDropsAreCountedAndFailGates(t *testing.T) {
	server := serveFaulty(t, stall(500*time.Millisecond))
	load := sendTo(t, server.address, steadyLoad, "--scale", "100", "--max-in-flight", "1", "--gate", "p50 < 100s", "--gate", "error_rate < 1%")
	s := load.exits(1).summary()
	if total := s.Total; total.Scheduled != 5000 || total.OK != server.writes.Load() || total.Dropped != 5000-total.OK ||
		s.FailedGates() != 2 || s.Timeline[0].Dropped != total.Dropped {
		t.Errorf("%+v, with the gates %+v", total, s.Gates)
	}
}

func TestARequestWithNoAnswerTimesOut(t *testing.T) {
	total := sendTo(t, serveFaulty(t, forever).address, steadyLoad, "--timeout", "200ms").exits(0).summary().Total
	if total.Errors["DEADLINE_EXCEEDED"] != 50 || !strings.Contains(total.Messages["DEADLINE_EXCEEDED"], "--timeout of 200ms") {
		t.Errorf("%+v", total)
	}
}

// No machine makes so much in a millisecond.
func TestAGeneratorThatFallsBehindSaysSoAndExitsWith3(t *testing.T) {
	const burst = `
duration: 1s
collections: {events: {fields: {text: {text: 10000}}}}
flows: {write: {rate: 1, steps: [{parallel: [{create: events, repeat: 500}]}]}}
`
	s := sendTo(t, serveFaulty(t, stall(0)).address, burst, "--max-lag", "1ms").exits(3).summary()
	if !strings.Contains(s.Load.Invalid, "could not keep up") {
		t.Errorf("%+v, sent as %+v", s.Total, s.Load)
	}
}

func TestARunThatWasCleanedIsInvalidAndCanBeCleanedAgain(t *testing.T) {
	cleaned := make(chan struct{})
	server := serveFaulty(t, func(context.Context) { <-cleaned })
	clean := func() string { return string(mustRun(t, nil, "firedrill", "clean", "--endpoint", server.address)) }
	load := sendTo(t, server.address, steadyLoad)
	server.awaitWrites(1)
	clean()
	close(cleaned)
	load.exits(3).awaitOutput("deleted while it ran")
	if output := clean(); !strings.Contains(output, "with 50 documents") {
		t.Error(output)
	}
}
