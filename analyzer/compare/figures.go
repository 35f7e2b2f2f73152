package compare

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
)

// Metric names a figure. Its unit is the one that summary.json uses.
type Metric string

// The metrics.
const (
	P50       Metric = "p50"
	P90       Metric = "p90"
	P99       Metric = "p99"
	ErrorRate Metric = "error_rate"
	Failed    Metric = "failed" // listeners that could not listen
	Capacity  Metric = "capacity"
	MonthUSD  Metric = "billing.month.usd"
	// UnitUSD is the price of a million starts that succeed.
	UnitUSD Metric = "billing.million.usd"
)

// Figure is one metric in both runs.
type Figure struct {
	// Subject is a flow or a listener, or empty for the whole run.
	Subject string `json:"subject"`
	Metric  Metric `json:"metric"`
	// Base is nil for a flow that is new.
	Base   *float64 `json:"base"`
	New    float64  `json:"new"`
	Change Change   `json:"change"`
	// Limit is what holds down a capacity that has fallen.
	Limit *rules.Finding `json:"limit,omitempty"`
}

const (
	// errorDrift is the share by which an error rate varies by chance, beyond sampling: failures come in bursts.
	errorDrift = 0.1
	// billFloor is the dollars under which a change in the bill is none.
	billFloor = 0.01
)

type judge struct {
	*Comparison
	base, next *record.Run
	tolerances Tolerances
}

func (j *judge) add(subject string, metric Metric, before, after float64, change Change) {
	j.Figures = append(j.Figures, Figure{Subject: subject, Metric: metric, Base: &before, New: after, Change: change})
}

func (j *judge) note(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func (j *judge) figures() error {
	base, next := &j.base.Summary, &j.next.Summary
	switch {
	case !j.Comparable && kind(base) != kind(next):
		return nil
	case base.Capacity != nil && next.Capacity != nil:
		j.capacity()
		return nil
	case !base.Paced || !next.Paced:
		j.note("Only findings are judged. A test suite's counts, failures and times change with every test that is added.")
		return nil
	}
	j.noteNames("flow", onlyIn(next.Flows, base.Flows), onlyIn(base.Flows, next.Flows))
	j.noteNames("listener", onlyIn(next.Listeners, base.Listeners), onlyIn(base.Listeners, next.Listeners))
	err := errors.Join(j.totals(), j.flows(), j.listeners())
	if base.Source == record.Recorded && next.Source == record.Recorded {
		j.note("Only findings are judged. Two recordings hold different requests, so their figures are only shown.")
		for i := range j.Figures {
			j.Figures[i].Change = Unjudged
		}
	}
	return err
}

func (j *judge) noteNames(noun string, added, removed []string) {
	if len(added) > 0 {
		j.note("Only the new run has %s: %s.", words.Plural(len(added), noun), words.Short(strings.Join(added, ", ")))
	}
	if len(removed) > 0 {
		j.note("Only the base has %s: %s.", words.Plural(len(removed), noun), words.Short(strings.Join(removed, ", ")))
	}
}

// totals judges latency and errors only for the same mix of flows, or for the same load under other names.
func (j *judge) totals() error {
	base, next := &j.base.Summary, &j.next.Summary
	j.monthlyBill("", base.Billing.Charges, next.Billing.Charges)
	shared := len(sharedNames(base.Flows, next.Flows))
	sameMix := shared == len(base.Flows) && shared == len(next.Flows)
	if sameMix && shared == 1 || !sameMix && shared > 0 {
		return nil
	}
	j.errorRate("", base.Total, next.Total)
	return j.latency("", base.Total.Latency, next.Total.Latency, slices.Collect(maps.Keys(base.Flows)), slices.Collect(maps.Keys(next.Flows)))
}

func (j *judge) flows() error {
	base, next := &j.base.Summary, &j.next.Summary
	shared := sharedNames(base.Flows, next.Flows)
	for _, name := range shared {
		j.errorRate(name, base.Flows[name], next.Flows[name])
		if err := j.latency(name, base.Flows[name].Latency, next.Flows[name].Latency, []string{name}, []string{name}); err != nil {
			return err
		}
		j.unitBill(name)
	}
	// A flow that is new must not fail, though it has nothing to be slower than.
	for _, name := range onlyIn(next.Flows, base.Flows) {
		if after := next.Flows[name]; after.ErrorRate != nil && len(shared) > 0 {
			change := j.errorChange(record.Stats{Scheduled: after.Scheduled, ErrorRate: new(0.0)}, after)
			j.Figures = append(j.Figures, Figure{Subject: name, Metric: ErrorRate, New: *after.ErrorRate, Change: change})
		}
	}
	return nil
}

func (j *judge) listeners() error {
	base, next := &j.base.Summary, &j.next.Summary
	for _, name := range slices.Sorted(maps.Keys(next.Listeners)) {
		before, known := base.Listeners[name]
		after := next.Listeners[name]
		if was, is := float64(before.Failed), float64(after.Failed); was+is > 0 {
			j.add(name, Failed, was, is, rise(exactly(was), exactly(is), errorDrift, 0))
		}
		if !known {
			continue
		}
		if err := j.latency(name, before.Latency, after.Latency, []string{name}, []string{name}); err != nil {
			return err
		}
		j.monthlyBill(name, base.Billing.Flows[name], next.Billing.Flows[name])
	}
	return nil
}

func (j *judge) errorRate(subject string, before, after record.Stats) {
	if before.ErrorRate != nil && after.ErrorRate != nil {
		j.add(subject, ErrorRate, *before.ErrorRate, *after.ErrorRate, j.errorChange(before, after))
	}
}

func (j *judge) errorChange(before, after record.Stats) Change {
	if before.ErrorRate == nil || after.ErrorRate == nil {
		return Steady
	}
	was, is := *before.ErrorRate, *after.ErrorRate
	// Near 100%, it is what succeeds that varies by a share.
	if math.Abs(is-was) <= max(j.tolerances.Errors, errorDrift*min(was, is, 1-was, 1-is)) {
		return Steady
	}
	beforeSpan, afterSpan := errorSpans(before, after)
	return rise(beforeSpan, afterSpan, 0, 0)
}

func (j *judge) latency(subject string, before, after record.Latency, baseNames, nextNames []string) error {
	was, err := latencies(j.base, baseNames...)
	if was == nil {
		return err
	}
	is, err := latencies(j.next, nextNames...)
	if is == nil {
		return err
	}
	wasCount, isCount := independent(&j.base.Summary, subject, was), independent(&j.next.Summary, subject, is)
	floor := float64(j.tolerances.LatencyFloor) / float64(time.Millisecond)
	for _, q := range []struct {
		metric        Metric
		quantile      float64
		before, after *float64
	}{{P50, 0.5, before.P50, after.P50}, {P90, 0.9, before.P90, after.P90}, {P99, 0.99, before.P99, after.P99}} {
		if q.before != nil && q.after != nil {
			change := rise(quantileSpan(was, wasCount, q.quantile), quantileSpan(is, isCount, q.quantile), j.tolerances.Latency, floor)
			j.add(subject, q.metric, *q.before, *q.after, change)
		}
	}
	return nil
}

// monthlyBill is not judged if the share of failures has moved, since a failed request is not billed.
func (j *judge) monthlyBill(subject string, before, after billing.Charges) {
	base, next := j.base.Summary.Total, j.next.Summary.Total
	change := j.billChange(before.Month.USD, after.Month.USD, min(base.OK, next.OK))
	if j.errorChange(base, next) != Steady {
		change = Unjudged
	}
	j.add(subject, MonthUSD, before.Month.USD, after.Month.USD, change)
}

func (j *judge) unitBill(flow string) {
	base, next := &j.base.Summary, &j.next.Summary
	before, after := base.Flows[flow], next.Flows[flow]
	if before.OK == 0 || after.OK == 0 {
		return
	}
	was, is := unitPrice(base, flow), unitPrice(next, flow)
	change := j.billChange(was, is, min(before.OK, after.OK))
	if j.errorChange(before, after) != Steady { // a start that fails is billed for its earlier steps
		change = Unjudged
	}
	j.add(flow, UnitUSD, was, is, change)
}

// unitPrice works from the monthly bill, so that the storage of needless index entries shows too.
func unitPrice(s *record.Summary, flow string) float64 {
	perSecond := float64(s.Flows[flow].OK) / float64(s.Duration-s.MeasureAfter)
	billedOver := max(s.Duration, s.DrainedUntil) / s.Duration
	return s.Billing.Flows[flow].Month.USD * float64(billedOver) / (perSecond * billing.MonthLength.Seconds()) * 1e6
}

// billChange allows for chance unless both runs drew the same documents and steps, as they do with one seed and one load.
func (j *judge) billChange(before, after float64, starts int64) Change {
	tolerance := j.tolerances.Bill
	if j.base.Summary.Seed != j.next.Summary.Seed || j.next.Summary.Capacity != nil {
		tolerance = max(tolerance, sureness*math.Sqrt(2/float64(max(starts, 1))))
	}
	return rise(exactly(before), exactly(after), tolerance, billFloor)
}
