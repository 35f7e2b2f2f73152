package heatmap

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/keyviz"
)

// Unit is what the values of a plane are.
type Unit string

// The units.
const (
	Rate       Unit = "rate"    // operations in a cell, which are shown as so many a second
	Latency    Unit = "latency" // microseconds
	Load       Unit = "load"    // per cent of a split's capacity, rounded up
	Tombstones Unit = "tombstones"
	Cuts       Unit = "cuts" // splits that begin in a row
)

// Metric is one thing that a map can show.
type Metric struct {
	ID    string       `json:"id"`
	Name  string       `json:"name"`
	Table keyviz.Table `json:"table"`
	Unit  Unit         `json:"unit"`
	Help  string       `json:"help"`

	figure keyviz.Figure
	kinds  []keyviz.Kind
}

var (
	traffic      = []keyviz.Kind{keyviz.Writes, keyviz.Arrivals, keyviz.Lookups, keyviz.Results, keyviz.Scans}
	writes       = []keyviz.Kind{keyviz.Writes, keyviz.Arrivals}
	servedWrites = []keyviz.Kind{keyviz.Writes, keyviz.Served}
	lookups      = []keyviz.Kind{keyviz.Lookups}
	results      = []keyviz.Kind{keyviz.Results}
	splits       = []keyviz.Kind{keyviz.Split}
)

const (
	documents, indexes = keyviz.Documents, keyviz.Indexes
	loadHelp           = "The work asked of each key's split. Past 100%, requests queue."
)

// Metrics is all of them. The first for each table is its default.
var Metrics = []Metric{
	{"ops", "Ops/s", documents, Rate, "Documents written, looked up and returned by queries.", keyviz.Count, traffic},
	{"writes", "Write ops/s", documents, Rate, "Documents created, changed and deleted, or refused.", keyviz.Count, writes},
	{"lookups", "Lookup ops/s", documents, Rate, "Documents asked for by name.", keyviz.Count, lookups},
	{"queries", "Query ops/s", documents, Rate, "Documents that queries returned.", keyviz.Count, results},
	{"write-latency", "Average write latency", documents, Latency, "Waits for locks and failures included.", keyviz.Mean, servedWrites},
	{"lookup-latency", "Average lookup latency", documents, Latency, "Waits for locks and failures included.", keyviz.Mean, lookups},
	{"query-latency", "Average query latency", documents, Latency, "Of the queries that returned these documents.", keyviz.Mean, results},
	{"write-tail", "Write tail latency", documents, Latency, "The slowest write seen in each cell.", keyviz.Worst, servedWrites},
	{"lookup-tail", "Lookup tail latency", documents, Latency, "The slowest lookup seen in each cell.", keyviz.Worst, lookups},
	{"query-tail", "Query tail latency", documents, Latency, "The slowest query seen in each cell.", keyviz.Worst, results},
	{"failures", "Failed ops/s", documents, Rate, "Documents in attempts that failed.", keyviz.Count, []keyviz.Kind{keyviz.Failures}},
	{"load", "Split load", documents, Load, loadHelp, keyviz.Highest, splits},
	{"index-writes", "Index write ops/s", indexes, Rate, "Index entries inserted and deleted, or refused.", keyviz.Count, writes},
	{"index-scans", "Index scans/s", indexes, Rate, "Queries' scans, at the entry where each began.", keyviz.Count, []keyviz.Kind{keyviz.Scans}},
	{"index-load", "Index split load", indexes, Load, loadHelp, keyviz.Highest, splits},
}

// Overlays is what can be drawn over any metric, in either table.
var Overlays = []Metric{
	{ID: "splits", Name: "Split boundaries", Unit: Cuts, figure: keyviz.Count, kinds: splits},
	{ID: "locks", Name: "Lock waits", Unit: Latency, figure: keyviz.Mean, kinds: []keyviz.Kind{keyviz.LockWaits}},
	{ID: "tombstones", Name: "Skipped tombstones", Unit: Tombstones, figure: keyviz.Worst, kinds: []keyviz.Kind{keyviz.Sweep}},
}

// MetricIDs returns the ID of each metric.
func MetricIDs() []string {
	var ids []string
	for _, metric := range Metrics {
		ids = append(ids, metric.ID)
	}
	return ids
}

// MetricOf finds a metric by its ID.
func MetricOf(id string) (Metric, error) {
	at := slices.Index(MetricIDs(), id)
	if at < 0 {
		return Metric{}, fmt.Errorf("there is no metric %q; choose from %s", id, strings.Join(MetricIDs(), ", "))
	}
	return Metrics[at], nil
}

// text writes a value on a scale.
func (u Unit) text(value float64) string {
	switch u {
	case Latency:
		return words.Millis(value / 1000)
	case Load:
		return words.Number(math.Round(value)) + "%"
	default:
		return words.Number(value) + "/s"
	}
}
