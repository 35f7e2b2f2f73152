// Package metrics shows a run or a server to Prometheus while it goes on.
//
// No label holds a document's ID or a value, and each has at most maxNames
// values. Series are looked up once and kept, so an observation allocates nothing.
package metrics

import (
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// Flows, listeners and collections beyond the first maxNames of each share the label others.
const (
	maxNames = 100
	others   = "(others)"
)

// latencyBuckets are close enough that a quantile is off by at most about half.
var latencyBuckets = []float64{
	.0005, .001, .0015, .002, .003, .005, .007, .01, .015, .02, .03, .05, .07,
	.1, .15, .2, .3, .5, .7, 1, 1.5, 2, 3, 5, 7, 10, 15, 20, 30, 60,
}

var opNames = [...]string{trace.Commit: "commit", trace.Lookup: "lookup", trace.Query: "query"}

// database is what both a run and a server know: requests, and what they touch and cost.
// Its observing methods are called one at a time. A scrape may come at any time.
type database struct {
	registry *prometheus.Registry
	factory  promauto.Factory

	requests  [len(opNames)][trace.Codes]prometheus.Counter
	durations [len(opNames)]prometheus.Observer
	delivery  *prometheus.HistogramVec

	rows        *prometheus.CounterVec
	collections map[string]*collection
	overflow    *collection

	reads, writes, deletes atomic.Int64
}

type collection struct{ reads, writes, indexWrites prometheus.Counter }

func newDatabase(prices scenario.Prices) *database {
	d := &database{registry: prometheus.NewRegistry(), collections: map[string]*collection{}}
	d.registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	d.factory = promauto.With(prometheus.WrapRegistererWithPrefix("firedrill_", d.registry))

	requests := d.counters("requests_total", "Requests that have ended, each attempt counted.", "op", "code")
	durations := d.histograms("request_duration_seconds", "Time from a request's sending, or on a server its arrival, to its end.", "op")
	for op, name := range opNames {
		d.durations[op] = durations.WithLabelValues(name)
		// Every series starts at 0, because rate() misses the rise with which one appears.
		for code := range trace.Codes {
			d.requests[op][code] = requests.WithLabelValues(name, trace.Code(code).String())
		}
	}
	d.delivery = d.histograms("delivery_duration_seconds", "Time from a commit to a listener's snapshot of it.", "listener")
	d.rows = d.counters("rows_total", "Documents read, documents written or deleted, and index entries written or deleted.", "collection", "kind")
	for kind, count := range map[string]*atomic.Int64{"read": &d.reads, "write": &d.writes, "delete": &d.deletes} {
		d.factory.NewCounterFunc(prometheus.CounterOpts{
			Name: "billed_operations_total", Help: "Operations that Firestore would bill.", ConstLabels: prometheus.Labels{"kind": kind},
		}, func() float64 { return float64(count.Load()) })
	}
	dollars := prometheus.CounterOpts{Name: "billed_dollars_total", Help: "The price of the billed operations, in US dollars."}
	d.factory.NewCounterFunc(dollars, func() float64 {
		return billing.Price(prices, d.reads.Load(), d.writes.Load(), d.deletes.Load())
	})
	return d
}

func (d *database) counters(name, help string, labels ...string) *prometheus.CounterVec {
	return d.factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (d *database) histograms(name, help string, labels ...string) *prometheus.HistogramVec {
	return d.factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: latencyBuckets}, labels)
}

func (d *database) gauge(name, help string) prometheus.Gauge {
	return d.factory.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
}

// Handler answers scrapes.
func (d *database) Handler() http.Handler {
	return promhttp.HandlerFor(d.registry, promhttp.HandlerOpts{})
}

// Request takes in an event.
func (d *database) Request(event *trace.Event) {
	if event.Rehearsal || event.Phase == trace.Waiting {
		return
	}
	reads, writes, deletes := event.Billed()
	d.reads.Add(int64(reads))
	d.writes.Add(int64(writes))
	d.deletes.Add(int64(deletes))
	if int(event.Op) >= len(opNames) {
		return
	}
	if event.Flow != trace.TTL {
		d.requests[event.Op][event.Code].Inc()
		d.durations[event.Op].Observe(seconds(event.End - event.Start + event.LockWait))
	}
	if event.Applied() {
		d.countRows(event)
	}
}

func (d *database) countRows(event *trace.Event) {
	if event.Op != trace.Commit {
		for i := range event.Rows {
			d.collection(event.Rows[i].Space).reads.Inc()
		}
		return
	}
	for i := range event.Writes {
		rows := event.Writes[i].Rows
		c := d.collection(rows[0].Space)
		c.writes.Inc()
		c.indexWrites.Add(float64(len(rows) - 1))
	}
}

func (d *database) collection(space *keyspace.Space) *collection {
	if c := d.collections[space.Collection]; c != nil {
		return c
	}
	if len(d.collections) == maxNames {
		if d.overflow == nil {
			d.overflow = d.newCollection(others)
		}
		return d.overflow
	}
	name := space.Collection
	if space.Private {
		name = keyspace.MaskNames(name)
	}
	d.collections[space.Collection] = d.newCollection(label(name))
	return d.collections[space.Collection]
}

func (d *database) newCollection(name string) *collection {
	return &collection{d.rows.WithLabelValues(name, "read"), d.rows.WithLabelValues(name, "write"), d.rows.WithLabelValues(name, "index_write")}
}

// label makes a name fit to be a label's value, which must be UTF-8.
func label(name string) string { return words.Short(strings.ToValidUTF8(name, "\uFFFD")) }

// seconds is never negative, though two machines' clocks may differ: a histogram's sum must only rise.
func seconds(d time.Duration) float64 { return max(d, 0).Seconds() }
