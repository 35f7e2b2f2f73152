package analyzer

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// Significant digits of the histograms.
const flowDigits, bucketDigits = 3, 2

// setting is what is known of a run before it starts.
type setting struct {
	summary          record.Summary // its first few fields
	flows, listeners []string
	// length is 0 if the run goes on until it is stopped.
	length, measureAfter time.Duration
	prices               scenario.Prices
	evidence             evidence.Setting
	// private keeps out whatever looks personal.
	private bool
}

// recorder observes a run, and makes its record.
type recorder struct {
	setting
	progress func(time.Duration)

	starts   []tally
	hearings []hearings
	timeline timeline

	heat      *keyviz.Recorder
	collector *evidence.Collector
	meter     *billing.Meter
	rows      record.Rows
}

// hearings is what the listeners of one name have heard.
type hearings struct {
	record.Listener
	latency tally
}

func newRecorder(s setting) *recorder {
	s.evidence.ReadPrice = cmp.Or(s.evidence.ReadPrice, s.prices.Reads)
	r := &recorder{
		setting:   s,
		starts:    make([]tally, len(s.flows)),
		hearings:  make([]hearings, len(s.listeners)),
		timeline:  newTimeline(s.length),
		meter:     billing.NewMeter(len(s.flows) + len(s.listeners)),
		heat:      keyviz.NewRecorder(s.length),
		collector: evidence.NewCollector(cmp.Or(s.length, math.MaxInt64/2), s.evidence),
	}
	for i := range r.starts {
		r.starts[i].digits = flowDigits
	}
	for i := range r.hearings {
		r.hearings[i].latency.digits = flowDigits
	}
	return r
}

// Preloaded implements simulate.Observer.
func (r *recorder) Preloaded(write *trace.Write) { r.meter.Preloaded(write) }

// Request implements simulate.Observer.
func (r *recorder) Request(event *trace.Event) {
	if event.Rehearsal {
		r.collector.ObserveEarlier(event, simulate.RehearsalLength)
		return
	}
	r.heat.Observe(event)
	r.count(event)
}

func (r *recorder) count(event *trace.Event) {
	r.collector.Observe(event)
	r.meter.Observe(event)
	if event.Op == trace.Query && event.Applied() {
		r.rows.TombstonesSkipped += int64(event.Scan.Tombstones)
	} else if event.Op == trace.Commit && event.Applied() {
		r.rows.DocumentWrites += int64(len(event.Writes))
		r.rows.IndexWrites += int64(len(event.Rows) - len(event.Writes))
	}
}

// Result implements simulate.Observer.
func (r *recorder) Result(result *flow.Result) {
	latency := result.End - result.Due
	r.collector.ObserveStart(result.Flow)
	r.timeline.at(result.Due).starts.add(latency, result.Status)
	if result.Due >= r.measureAfter {
		r.starts[result.Flow].add(latency, result.Status)
	}
}

// Heard implements simulate.Observer.
func (r *recorder) Heard(hearing *flow.Hearing) {
	h, snapshot := &r.hearings[hearing.Listener], hearing.Snapshot
	if snapshot == nil {
		h.Failed, h.Message = h.Failed+1, hearing.Message
		return
	}
	measured := snapshot.Time >= r.measureAfter
	if snapshot.Polled && measured {
		h.Polls++
	}
	if !snapshot.First && len(snapshot.Changes) > 0 {
		latency := hearing.Arrives - snapshot.Committed
		if r.timeline.at(snapshot.Time).deliveries.add(latency, trace.Status{}); measured {
			h.latency.add(latency, trace.Status{})
		}
	}
}

// Tick implements simulate.Observer.
func (r *recorder) Tick(now time.Duration, splits int) {
	if r.timeline.at(max(now-1, 0)).splits = splits; r.progress != nil {
		r.progress(now)
	}
}

func (r *recorder) finish(outcome simulate.Outcome) (*record.Run, error) {
	seen := r.collector.Finish(outcome.Reached)
	return r.record(outcome, seen, r.heat.Finish(outcome.Reached), r.bill(seen))
}

func (r *recorder) bill(seen *evidence.Evidence) billing.Bill {
	return r.meter.Bill(slices.Concat(r.flows, r.listeners), r.prices, seen.Duration)
}

// snapshot returns the record so far, and leaves the recorder running. It shares nothing with the recorder.
func (r *recorder) snapshot(outcome simulate.Outcome) (*record.Run, error) {
	seen := r.collector.Peek(outcome.Reached)
	run, err := r.record(outcome, seen, r.heat.Finish(outcome.Reached), r.bill(seen))
	run.Evidence = nil
	return run, err
}

func (r *recorder) record(outcome simulate.Outcome, seen *evidence.Evidence, heat *keyviz.Heat, bill billing.Bill) (*record.Run, error) {
	run := &record.Run{Summary: r.summary, Detail: record.Detail{Format: record.Format, Heat: heat, Histograms: map[string]string{}}}
	run.Evidence = seen
	run.Detail.Heat.Redact(outcome.Spaces)
	for _, space := range outcome.Spaces {
		run.Detail.Spaces = append(run.Detail.Spaces, space.Masked())
	}

	s := &run.Summary
	s.Format, s.Interrupted = record.Format, outcome.Interrupted
	s.Duration, s.MeasureAfter = record.Seconds(outcome.Reached.Seconds()), record.Seconds(r.measureAfter.Seconds())
	if seen.Duration > outcome.Reached {
		s.DrainedUntil = record.Seconds(seen.Duration.Round(time.Second).Seconds())
	}
	s.Timeline, s.Rows, s.Gates = r.timeline.until(outcome.Reached), r.rows, []record.Gate{}
	s.Billing = bill
	s.Findings, s.SkippedRules = rules.Check(seen), rules.Skipped(seen)

	var needed []index.Definition
	s.Collections = map[string]record.Collection{}
	for _, c := range seen.Collections {
		needed, s.Collections[c.ID] = append(needed, c.Needed()...), record.Collection{Writes: c.Writes, Lookups: c.Lookups, Queries: map[string]int64{}}
		for _, q := range c.Queries {
			s.Collections[c.ID].Queries[q.Shape] = q.Count + q.Failed
		}
	}
	if r.private {
		needed = slices.DeleteFunc(needed, namesAPerson)
	}
	run.Indexes = r.evidence.Indexes.With(needed)
	return run, r.addLatencies(run)
}

func (r *recorder) addLatencies(run *record.Run) error {
	s, total, tallies := &run.Summary, tally{digits: flowDigits}, map[string]*tally{}
	s.Flows, s.Listeners = map[string]record.Stats{}, map[string]record.Listener{}
	for i, name := range r.flows {
		s.Flows[name], tallies[name] = r.starts[i].stats(), &r.starts[i]
		total.merge(&r.starts[i])
	}
	s.Total = total.stats()
	for i, name := range r.listeners {
		h := &r.hearings[i]
		stats := h.latency.stats()
		h.Notifications, h.Latency = stats.OK, stats.Latency
		s.Listeners[name], tallies[name] = h.Listener, &h.latency
	}
	for name, t := range tallies {
		saved, err := t.save()
		if err != nil {
			return err
		}
		if saved.Histogram != "" {
			run.Detail.Histograms[name] = saved.Histogram
		}
	}
	return nil
}
