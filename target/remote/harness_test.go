package remote_test

import (
	"testing"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/server"
	"github.com/firedrill/firedrill/target/trace"
)

func newServer(tb testing.TB) *server.Server {
	s := server.New(server.Options{
		Retention: time.Hour, Observe: func(*trace.Event) {}, Notified: func(*target.Snapshot, time.Duration) {},
		Tick: func(time.Duration, int) {}, Shutdown: func() {},
	})
	tb.Cleanup(func() { s.Finish() })
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
