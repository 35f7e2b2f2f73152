package flow

import (
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// Hearing is what one listener got.
type Hearing struct {
	Listener int // an index into the scenario's listeners
	// Snapshot is nil if it could not listen, and Status says why.
	Snapshot *target.Snapshot
	Arrives  time.Duration
	trace.Status
}

// client is one of a listener's Count. With a lifetime, it stands for one user after another.
type client struct {
	target.Listener
	workload *Workload
	kind     int
	stream   random.Stream
	users    uint64
	// turns counts the times that it has been told when to open. Only the last holds.
	turns int
}

// StartListeners opens the scenario's listeners, or books their opening. It is called at time 0.
func (w *Workload) StartListeners() {
	for kind, spec := range w.scenario.Listeners {
		streams := random.Stream(w.scenario.Seed).Fork(random.Label("listener " + spec.Name))
		for n := range spec.Count {
			if !w.Owns(int64(n)) {
				continue
			}
			c := &client{workload: w, kind: kind, stream: streams.Fork(uint64(n))}
			c.Notify = c.notified
			c.Origin = trace.Origin{Flow: len(w.flows) + kind, Distance: spec.Distance}
			if w.clients = append(w.clients, c); spec.Start+spec.Over > 0 {
				c.openAt(spec.Start+c.within(spec.Over), false)
			} else {
				c.open(0, true)
			}
		}
	}
	for _, reconnect := range w.scenario.Reconnects {
		w.agenda.At(reconnect.At, agenda.Func(func(now time.Duration) {
			for _, c := range w.clients {
				if (c.Query != nil || c.Gets != nil) && now < w.scenario.Duration {
					w.target.Unlisten(now, &c.Listener)
					c.openAt(now+c.within(reconnect.Over), false)
				}
			}
		}))
	}
}

func (c *client) within(length time.Duration) time.Duration {
	stream := c.stream.Fork(uint64(c.turns)).Fork(0)
	return time.Duration(stream.Float() * float64(length))
}

func (c *client) openAt(due time.Duration, nextUser bool) {
	c.turns++
	if turn := c.turns; due < c.workload.scenario.Duration {
		c.workload.agenda.At(due, agenda.Func(func(now time.Duration) {
			if turn == c.turns {
				if nextUser {
					c.users++
				}
				c.open(now, false)
			}
		}))
	}
}

func (c *client) open(now time.Duration, established bool) {
	w := c.workload
	w.target.Unlisten(now, &c.Listener)
	c.aim(now)
	c.Origin.Established = established
	if status := w.target.Listen(now, &c.Listener); status.Code != trace.OK {
		w.ListenerFailed(&c.Listener, now, status)
	}
	if lifetime := w.scenario.Listeners[c.kind].Lifetime; lifetime > 0 {
		if established { // it is part of the way through
			lifetime = c.within(lifetime)
		}
		c.openAt(now+lifetime, true)
	}
}

// aim chooses what the present user listens to.
func (c *client) aim(now time.Duration) {
	var s scope
	step, stream := c.workload.listened[c.kind], c.stream.Fork(^c.users)
	s.init(c.workload)
	s.reset(stream)
	s.setTime(now)
	if s.context.Random, s.context.Turn = stream, c.workload.live.turnAmong(c.workload.live.Shards); step.Verb == scenario.Get {
		var d draft
		d.add(&s, step, stream)
		c.Gets = d.Gets
	} else {
		c.Query = step.queries.Make(s.appendSearched(nil, step), &s.context)
	}
}

// ListenerFailed takes in a failure that a target finds out only after Listen has returned.
func (w *Workload) ListenerFailed(l *target.Listener, now time.Duration, cause trace.Status) {
	w.Heard(&Hearing{Listener: l.Origin.Flow - len(w.flows), Arrives: now, Status: cause})
}

func (c *client) notified(snapshot *target.Snapshot, arrives time.Duration) {
	hearing := &c.workload.hearing
	hearing.Listener, hearing.Snapshot, hearing.Arrives = c.kind, snapshot, arrives
	c.workload.Heard(hearing)
}
