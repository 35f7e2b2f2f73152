//go:build unix

package main

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

const steadyLoad = `
duration: 10s
collections: {events: {fields: {n: {int: [1, 1000000]}}}}
flows: {write: {rate: 200, steps: [{create: events}]}}
`

// underLoad starts a server and load on it, and returns once that is being sent.
func underLoad(t *testing.T, args ...string) (server, load *process) {
	t.Parallel()
	server, address := launchServe(t)
	load = sendTo(t, address, steadyLoad, args...)
	load.awaitOutput("sending")
	return server, load
}

func (p *process) signal(signal syscall.Signal) {
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) stall(length time.Duration) {
	p.signal(syscall.SIGSTOP)
	time.Sleep(length)
	p.signal(syscall.SIGCONT)
}

// A fifth of the starts are due in the stall, and wait from 2 s down to nothing. So the slowest tenth wait over a second.
func TestAStalledServerShowsInP90(t *testing.T) {
	server, load := underLoad(t)
	server.stall(2 * time.Second)
	total := load.exits(0).summary().Total
	if t.Logf("p50 is %v ms and p90 %v ms", *total.Latency.P50, *total.Latency.P90); total.OK != 2000 || *total.Latency.P90 < 900 {
		t.Errorf("%d starts succeeded", total.OK)
	}
}

func TestAKilledServerLeavesAReportWithItsErrors(t *testing.T) {
	server, load := underLoad(t, "--duration", "3s", "--gate", "error_rate < 1%")
	server.signal(syscall.SIGKILL)
	total := load.exits(1).summary().Total
	if total.Scheduled != 600 || total.Failed == 0 || total.Errors["UNAVAILABLE"] != total.Failed {
		t.Errorf("%+v", total)
	}
}

func TestDropsAreCountedAndFailGates(t *testing.T) {
	server, load := underLoad(t, "--duration", "3s", "--max-in-flight", "10", "--gate", "p50 < 100s", "--gate", "error_rate < 1%")
	server.stall(time.Second)
	s := load.exits(1).summary()
	if s.Total.Scheduled != 600 || s.Total.Dropped < 100 || s.Total.Failed > 0 || s.FailedGates() != 2 || s.Timeline[0].Dropped != s.Total.Dropped {
		t.Errorf("%+v, with the gates %+v", s.Total, s.Gates)
	}
}

func TestARequestWithNoAnswerTimesOut(t *testing.T) {
	server, load := underLoad(t, "--duration", "2s", "--timeout", "200ms")
	server.signal(syscall.SIGSTOP)
	total := load.exits(0).summary().Total
	if total.Scheduled != 400 || !strings.Contains(total.Messages["DEADLINE_EXCEEDED"], "--timeout of 200ms") {
		t.Errorf("%+v", total)
	}
}

func TestAGeneratorThatFallsBehindSaysSoAndExitsWith3(t *testing.T) {
	_, load := underLoad(t, "--duration", "3s", "--max-lag", "100ms")
	load.stall(1500 * time.Millisecond)
	s := load.exits(3).summary()
	if s.Total.Scheduled != 600 || s.Total.Dropped == 0 || *s.Load.Lag.Max < 1400 || !strings.Contains(s.Load.Invalid, "could not keep up") {
		t.Errorf("%+v, sent as %+v", s.Total, s.Load)
	}
}

func TestInterruptedLoadIsSavedEvenIfTheServerHangs(t *testing.T) {
	server, load := underLoad(t, "--duration", "1h")
	server.signal(syscall.SIGSTOP)
	time.Sleep(time.Second)
	load.signal(syscall.SIGINT)
	if s := load.exits(3).summary(); !s.Interrupted || s.Total.Errors["CANCELLED"] == 0 {
		t.Errorf("%+v", s.Total)
	}
}
