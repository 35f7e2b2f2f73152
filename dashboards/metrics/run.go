package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

// Run is the metrics of real load.
type Run struct {
	*database
	flows         []flowSeries
	listeners     []listenerSeries
	shards        int
	inFlight, lag prometheus.Gauge
}

type flowSeries struct {
	schedule            schedule.Schedule
	ok, failed, dropped prometheus.Counter
	duration            prometheus.Observer
	asked               prometheus.Gauge
}

type listenerSeries struct {
	delivery prometheus.Observer
	failed   prometheus.Counter
}

// ForRun returns the metrics of one of the shards that send s. An unsharded run has 1.
func ForRun(s *scenario.Scenario, shards int) *Run {
	d := newDatabase(s.Prices)
	r := &Run{
		database: d,
		shards:   max(shards, 1),
		inFlight: d.gauge("starts_in_flight", "Starts that have begun and not ended."),
		lag:      d.gauge("generator_lag_seconds", "How late the generator began starts. It rises when this machine is the limit."),
	}
	starts := d.counters("starts_total", "Starts of flows that have ended, or were dropped unsent.", "flow", "outcome")
	durations := d.histograms("start_duration_seconds", "Time from when a start was due to the end of its last step.", "flow")
	asked := d.factory.NewGaugeVec(prometheus.GaugeOpts{
		Name: "scheduled_rate", Help: "Starts a second that the scenario asks of this process now.",
	}, []string{"flow"})
	for i, f := range s.Flows {
		name := boundedLabel(i, f.Name)
		r.flows = append(r.flows, flowSeries{
			schedule: f.Schedule, duration: durations.WithLabelValues(name), asked: asked.WithLabelValues(name),
			ok: starts.WithLabelValues(name, "ok"), failed: starts.WithLabelValues(name, "failed"), dropped: starts.WithLabelValues(name, "dropped"),
		})
	}
	failures := d.counters("listen_failures_total", "Listeners that could not listen.", "listener")
	for i, l := range s.Listeners {
		name := boundedLabel(i, l.Name)
		r.listeners = append(r.listeners, listenerSeries{d.delivery.WithLabelValues(name), failures.WithLabelValues(name)})
	}
	return r
}

func boundedLabel(place int, name string) string {
	if place >= maxNames {
		return others
	}
	return label(name)
}

// Result takes in how a start that was sent has ended.
func (r *Run) Result(result *flow.Result) {
	f := &r.flows[result.Flow]
	f.duration.Observe(seconds(result.End - result.Due))
	if result.Code == trace.OK {
		f.ok.Inc()
	} else {
		f.failed.Inc()
	}
}

// Dropped takes in a start that was never sent.
func (r *Run) Dropped(flow int) { r.flows[flow].dropped.Inc() }

// Heard takes in what a listener got.
func (r *Run) Heard(hearing *flow.Hearing) {
	if l := r.listeners[hearing.Listener]; hearing.Snapshot == nil {
		l.failed.Inc()
	} else {
		observeDelivery(l.delivery, hearing.Snapshot, hearing.Arrives)
	}
}

// Progress takes in the generator's state, about once a second.
func (r *Run) Progress(now time.Duration, inFlight int, lag time.Duration) {
	r.inFlight.Set(float64(inFlight))
	r.lag.Set(seconds(lag))
	rates := map[prometheus.Gauge]float64{} // flows may share a series
	for _, f := range r.flows {
		rates[f.asked] += f.schedule.Until(now+time.Second).Starts() - f.schedule.Until(now).Starts()
	}
	for gauge, rate := range rates {
		gauge.Set(rate / float64(r.shards))
	}
}
