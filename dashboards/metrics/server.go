package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// Server is the metrics of the reference database, which also knows what a client cannot see.
type Server struct {
	*database
	splits                prometheus.Gauge
	queueWait, lockWait   prometheus.Counter
	overloaded, conflicts prometheus.Counter
	tombstones            prometheus.Counter
	deliveries            prometheus.Observer
}

// ForServer returns a server's metrics.
func ForServer() *Server {
	d := newDatabase(scenario.ListPrices[model.Regional])
	waits := d.counters("wait_seconds_total", "Time that requests spent in a split's queue, or waiting for locks.", "cause")
	refusals := d.counters("refusals_total", "Requests that failed in a split's queue, or over a lock.", "cause")
	return &Server{
		database:   d,
		splits:     d.gauge("splits", "Key ranges that the data is cut into."),
		queueWait:  waits.WithLabelValues("queue"),
		lockWait:   waits.WithLabelValues("lock"),
		overloaded: refusals.WithLabelValues("queue"),
		conflicts:  refusals.WithLabelValues("lock"),
		tombstones: d.counters("tombstones_skipped_total", "Deleted index entries that queries stepped over.").WithLabelValues(),
		deliveries: d.delivery.WithLabelValues("listen"),
	}
}

// Request takes in an event.
func (s *Server) Request(event *trace.Event) {
	s.database.Request(event)
	if event.Phase == trace.Waiting {
		return
	}
	if event.Wait > 0 {
		s.queueWait.Add(event.Wait.Seconds())
	}
	if event.LockWait > 0 {
		s.lockWait.Add(event.LockWait.Seconds())
	}
	switch {
	case event.Overloaded:
		s.overloaded.Inc()
	case event.Conflict != nil:
		s.conflicts.Inc()
	case event.Op == trace.Query && event.Applied():
		s.tombstones.Add(float64(event.Scan.Tombstones))
	}
}

// Notified takes in a snapshot that a listener gets.
func (s *Server) Notified(snapshot *target.Snapshot, arrives time.Duration) {
	observeDelivery(s.deliveries, snapshot, arrives)
}

// Tick takes in the number of splits.
func (s *Server) Tick(_ time.Duration, splits int) { s.splits.Set(float64(splits)) }

func observeDelivery(to prometheus.Observer, snapshot *target.Snapshot, arrives time.Duration) {
	if !snapshot.First && len(snapshot.Changes) > 0 {
		to.Observe(seconds(arrives - snapshot.Committed))
	}
}
