package gate

import (
	"errors"
	"strconv"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/trace"
)

type metric struct {
	unit *unit
	read func(s *record.Summary, subject string) *float64
}

type unit struct {
	// factors takes a value with each suffix to the unit of summary.json.
	factors map[string]float64
	hint    string
	text    func(float64) string
}

var (
	latency  = &unit{map[string]float64{"us": 1e-3, "µs": 1e-3, "ms": 1, "s": 1e3, "m": 6e4}, "a latency needs its unit, as in 250ms or 2s", words.Millis}
	fraction = &unit{map[string]float64{"": 1, "%": 0.01}, "expected a percentage such as 0.1%, or a fraction up to 1", words.Percent}
	count    = &unit{map[string]float64{"": 1}, "a count has no unit", words.Number}
	dollars  = &unit{map[string]float64{"": 1, "$": 1, "USD": 1, "usd": 1}, "expected dollars, as in 5 or $5", words.Dollars}
	perSec   = &unit{map[string]float64{"": 1, "/s": 1}, "expected a rate such as 2000/s", func(f float64) string { return words.Number(f) + "/s" }}
)

func (u *unit) convert(number float64, suffix string) (float64, error) {
	factor, ok := u.factors[suffix]
	if !ok || u == fraction && number*factor > 1 {
		return 0, errors.New(u.hint)
	}
	// Through decimal, so that 0.7% is the number nearest to 0.007 and not a neighbour.
	return strconv.ParseFloat(strconv.FormatFloat(number*factor, 'g', 15, 64), 64)
}

func statsOf(s *record.Summary, flow string) *record.Stats {
	if flow == "" {
		return &s.Total
	}
	return new(s.Flows[flow])
}

func ofStats(u *unit, read func(*record.Stats) *float64) metric {
	return metric{u, func(s *record.Summary, flow string) *float64 { return read(statsOf(s, flow)) }}
}

func ofListener(u *unit, read func(record.Listener) *float64) metric {
	return metric{u, func(s *record.Summary, name string) *float64 { return read(s.Listeners[name]) }}
}

var latencies = map[string]func(record.Latency) *float64{
	"mean": func(l record.Latency) *float64 { return l.Mean },
	"p50":  func(l record.Latency) *float64 { return l.P50 },
	"p90":  func(l record.Latency) *float64 { return l.P90 },
	"p99":  func(l record.Latency) *float64 { return l.P99 },
	"max":  func(l record.Latency) *float64 { return l.Max },
}

var listenerMetrics = func() map[string]metric {
	metrics := map[string]metric{
		"notifications": ofListener(count, func(l record.Listener) *float64 { return new(float64(l.Notifications)) }),
		"polls":         ofListener(count, func(l record.Listener) *float64 { return new(float64(l.Polls)) }),
		"failed":        ofListener(count, func(l record.Listener) *float64 { return new(float64(l.Failed)) }),
	}
	for name, read := range latencies {
		metrics[name] = ofListener(latency, func(l record.Listener) *float64 { return read(l.Latency) })
	}
	return metrics
}()

func statsCount(read func(*record.Stats) int64) metric {
	return ofStats(count, func(s *record.Stats) *float64 { return new(float64(read(s))) })
}

func ofRun[T int | int64 | float64](u *unit, read func(*record.Summary) T) metric {
	return metric{u, func(s *record.Summary, _ string) *float64 { return new(float64(read(s))) }}
}

// flowMetrics can be asked of one flow, or of all together.
var flowMetrics = func() map[string]metric {
	metrics := map[string]metric{
		"error_rate": ofStats(fraction, func(s *record.Stats) *float64 { return s.ErrorRate }),
		"scheduled":  statsCount(func(s *record.Stats) int64 { return s.Scheduled }),
		"ok":         statsCount(func(s *record.Stats) int64 { return s.OK }),
		"failed":     statsCount(func(s *record.Stats) int64 { return s.Failed }),
		"dropped":    statsCount(func(s *record.Stats) int64 { return s.Dropped }),
		"throughput": {perSec, func(run *record.Summary, flow string) *float64 {
			if run.Duration <= run.MeasureAfter {
				return nil
			}
			return new(float64(statsOf(run, flow).OK) / float64(run.Duration-run.MeasureAfter))
		}},
	}
	for name, read := range latencies {
		metrics[name] = ofStats(latency, func(s *record.Stats) *float64 { return read(s.Latency) })
	}
	for code := trace.OK + 1; int(code) < trace.Codes; code++ {
		metrics["errors."+code.String()] = statsCount(func(s *record.Stats) int64 { return s.Errors[code.String()] })
	}
	return metrics
}()

// capacity has no data unless it was searched for. Where nothing limited the search, it is the highest rate tried.
func capacity(s *record.Summary, _ string) *float64 {
	if s.Capacity == nil {
		return nil
	}
	return &s.Capacity.Rate
}

var runMetrics = map[string]metric{
	"capacity":                {perSec, capacity},
	"findings.error":          ofRun(count, func(s *record.Summary) int { return s.Count(rules.Error) }),
	"findings.warning":        ofRun(count, func(s *record.Summary) int { return s.Count(rules.Warning) }),
	"findings.note":           ofRun(count, func(s *record.Summary) int { return s.Count(rules.Note) }),
	"billing.reads":           ofRun(count, func(s *record.Summary) int64 { return s.Billing.Reads }),
	"billing.writes":          ofRun(count, func(s *record.Summary) int64 { return s.Billing.Writes }),
	"billing.deletes":         ofRun(count, func(s *record.Summary) int64 { return s.Billing.Deletes }),
	"billing.usd":             ofRun(dollars, func(s *record.Summary) float64 { return s.Billing.USD }),
	"billing.month.usd":       ofRun(dollars, func(s *record.Summary) float64 { return s.Billing.Month.USD }),
	"rows.document_writes":    ofRun(count, func(s *record.Summary) int64 { return s.Rows.DocumentWrites }),
	"rows.index_writes":       ofRun(count, func(s *record.Summary) int64 { return s.Rows.IndexWrites }),
	"rows.tombstones_skipped": ofRun(count, func(s *record.Summary) int64 { return s.Rows.TombstonesSkipped }),
}
