//go:build unix

package main

import (
	"syscall"
	"testing"
	"time"
)

func (p *process) signal(signal syscall.Signal) {
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

func TestLoadThatWasHeldUpAndInterruptedIsSavedEvenIfTheServerHangs(t *testing.T) {
	server := serveFaulty(t, forever)
	load := sendTo(t, server.address, steadyLoad, "--duration", "1h", "--max-lag", "20ms")
	server.awaitWrites(1)
	load.signal(syscall.SIGSTOP)
	time.Sleep(time.Second)
	load.signal(syscall.SIGCONT)
	server.awaitWrites(server.writes.Load() + 20)
	load.signal(syscall.SIGINT)
	s := load.exits(3).summary()
	if !s.Interrupted || s.Total.Errors["CANCELLED"] == 0 || s.Total.Dropped == 0 || *s.Load.Lag.Max < 200 {
		t.Errorf("%+v, sent as %+v", s.Total, s.Load)
	}
}
