package analyzer

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

const (
	bucketUnit = 10 * time.Second
	maxBuckets = 720 // two hours of the unit
	// Significant digits of the histograms.
	flowDigits, bucketDigits = 3, 2
)

// recorder observes a run, and makes its record.
type recorder struct {
	scenario *scenario.Scenario
	progress func(time.Duration)

	flows       []tally
	buckets     []tally
	splits      []int // at the end of each bucket
	bucketWidth time.Duration

	heat     *keyviz.Recorder
	evidence *evidence.Collector
	meter    *billing.Meter
	rows     record.Rows
}

func newRecorder(s *scenario.Scenario, progress func(time.Duration)) *recorder {
	r := &recorder{
		scenario:    s,
		progress:    progress,
		flows:       newTallies(len(s.Flows), flowDigits),
		bucketWidth: time.Duration(countOf(bucketUnit*maxBuckets, s.Duration)) * bucketUnit,
		meter:       billing.NewMeter(len(s.Flows)),
		heat:        keyviz.NewRecorder(s.Duration),
		evidence:    evidence.NewCollector(s.Duration, s.Indexes),
	}
	r.buckets = newTallies(countOf(r.bucketWidth, s.Duration), bucketDigits)
	r.splits = make([]int, len(r.buckets))
	return r
}

// countOf is how many of unit it takes to cover length.
func countOf(unit, length time.Duration) int { return int((length + unit - 1) / unit) }

func newTallies(count, digits int) []tally {
	tallies := make([]tally, count)
	for i := range tallies {
		tallies[i].digits = digits
	}
	return tallies
}

// Request implements simulate.Observer.
func (r *recorder) Request(event *trace.Event) {
	if event.Rehearsal {
		r.evidence.ObserveEarlier(event, simulate.RehearsalLength)
		return
	}
	r.heat.Observe(event)
	r.evidence.Observe(event)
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
	r.buckets[result.Due/r.bucketWidth].add(latency, result.Status)
	if result.Due >= r.scenario.MeasureAfter {
		r.flows[result.Flow].add(latency, result.Status)
	}
}

// Tick implements simulate.Observer.
func (r *recorder) Tick(now time.Duration, splits int) {
	r.splits[max(now-1, 0)/r.bucketWidth] = splits
	if r.progress != nil {
		r.progress(now)
	}
}

func (r *recorder) finish(outcome simulate.Outcome) (*record.Run, error) {
	s := r.scenario
	run := &record.Run{
		Summary: record.Summary{
			Format: record.Format, Source: record.Simulated, Name: s.Name, Seed: s.Seed, Warm: s.Warm, Location: s.Location,
			Interrupted:  outcome.Interrupted,
			Duration:     record.Seconds(outcome.Reached.Seconds()),
			MeasureAfter: record.Seconds(s.MeasureAfter.Seconds()),
			Flows:        map[string]record.Stats{},
			Listeners:    map[string]struct{}{},
			Timeline:     r.timeline(outcome.Reached),
			Rows:         r.rows,
			Billing:      r.meter.Bill(s.FlowNames(), s.Prices, outcome.Reached, outcome.Preloaded),
			Findings:     rules.Check(r.evidence.Finish(outcome.Reached)),
			Gates:        []record.Gate{},
		},
		Detail: record.Detail{Format: record.Format, Spaces: outcome.Spaces, Heat: r.heat.Finish(outcome.Reached), Histograms: map[string]string{}},
	}
	total := tally{digits: flowDigits}
	for i, f := range s.Flows {
		run.Summary.Flows[f.Name] = r.flows[i].stats()
		if total.merge(&r.flows[i]); r.flows[i].histogram != nil {
			encoded, err := r.flows[i].histogram.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
			if err != nil {
				return nil, err
			}
			run.Detail.Histograms[f.Name] = string(encoded)
		}
	}
	run.Summary.Total = total.stats()
	return run, nil
}

func (r *recorder) timeline(length time.Duration) []record.Bucket {
	timeline := make([]record.Bucket, countOf(r.bucketWidth, length))
	for i := range timeline {
		start, stats := time.Duration(i)*r.bucketWidth, r.buckets[i].stats()
		timeline[i] = record.Bucket{
			Start: record.Seconds(start.Seconds()), End: record.Seconds(min(start+r.bucketWidth, length).Seconds()),
			OK: stats.OK, Failed: stats.Failed, Errors: stats.Errors, P50: stats.Latency.P50, P99: stats.Latency.P99, Splits: r.splits[i],
		}
	}
	return timeline
}
