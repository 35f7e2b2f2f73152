// Package record defines what is kept of a run, and its folder on disk.
package record

import (
	"time"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/model"
)

// Format is the version of a run's files.
const Format = 1

// The sources of a run.
const (
	Simulated = "simulated" // a scenario, on a virtual clock
	Measured  = "measured"  // a scenario, sent to a server as real load
	Recorded  = "recorded"  // an application's own requests
)

// Summary is summary.json. It holds no wall time and no path, so the same
// scenario and seed give the same bytes.
type Summary struct {
	Format   int            `json:"format"`
	Source   string         `json:"source"`
	Name     string         `json:"name"`
	Seed     uint64         `json:"seed"`
	Warm     bool           `json:"warm"`
	Location model.Location `json:"location"`
	// Interrupted says that the run was stopped after Duration.
	Interrupted  bool    `json:"interrupted"`
	Duration     Seconds `json:"duration_s"`
	MeasureAfter Seconds `json:"measure_after_s"`
	// DrainedUntil is set if work went on for over a minute after the end.
	DrainedUntil Seconds `json:"drained_until_s,omitempty"`
	// Paced is false if the rates and latencies say nothing of production, as with a test suite's.
	Paced bool `json:"paced"`

	Total     Stats               `json:"total"`
	Flows     map[string]Stats    `json:"flows"`
	Listeners map[string]Listener `json:"listeners"`
	Timeline  []Bucket            `json:"timeline"`
	Rows      Rows                `json:"rows"`
	Billing   billing.Bill        `json:"billing"`
	Findings  []rules.Finding     `json:"findings"`
	// SkippedRules is those for which the run has no evidence.
	SkippedRules []string `json:"skipped_rules"`
	// Collections is what was seen of each, by ID.
	Collections map[string]Collection `json:"collections"`
	Gates       []Gate                `json:"gates"`
	// Suppressed is the findings that a suppression or the baseline set aside.
	Suppressed []Suppressed `json:"suppressed,omitempty"`
	// Notes is sentences on how far the run can be trusted, which every view shows.
	Notes []string `json:"notes,omitempty"`

	Capacity *Capacity `json:"capacity,omitempty"`
	Input    *Input    `json:"input,omitempty"`
	Load     *Load     `json:"load,omitempty"`
}

// Suppressed is a finding that fails nothing, and why.
type Suppressed struct {
	rules.Finding
	Reason string `json:"reason"`
}

// Seconds is a time in a run.
type Seconds float64

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(float64(s) * float64(time.Second)) }

// Stats is the starts of one flow, or of all. A figure with no data is nil.
type Stats struct {
	Scheduled int64            `json:"scheduled"`
	OK        int64            `json:"ok"`
	Failed    int64            `json:"failed"`
	Dropped   int64            `json:"dropped"`
	ErrorRate *float64         `json:"error_rate"`
	Errors    map[string]int64 `json:"errors"`
	// Messages is the first message for each code in Errors.
	Messages map[string]string `json:"error_messages"`
	Latency  Latency           `json:"latency_ms"`
}

// Listener is what all the listeners of one name heard.
type Listener struct {
	// Notifications counts the snapshots that commits caused. Latency is theirs, from the commit's end.
	Notifications int64 `json:"notifications"`
	// Polls counts runs of the query: the first, and each fall back.
	Polls int64 `json:"polls"`
	// Failed counts those that could not listen, and Message says why.
	Failed  int64   `json:"failed"`
	Message string  `json:"error_message,omitempty"`
	Latency Latency `json:"latency_ms"`
}

// Collection is the traffic of one collection group.
type Collection struct {
	Writes  int64 `json:"writes"`
	Lookups int64 `json:"lookups"`
	// Queries counts those of each shape.
	Queries map[string]int64 `json:"queries"`
}

// Latency is in milliseconds, from when a start was due, failures included.
type Latency struct {
	Mean *float64 `json:"mean"`
	P50  *float64 `json:"p50"`
	P90  *float64 `json:"p90"`
	P99  *float64 `json:"p99"`
	Max  *float64 `json:"max"`
}

// Bucket is the starts that were due in a stretch of the run.
type Bucket struct {
	Start   Seconds          `json:"start_s"`
	End     Seconds          `json:"end_s"`
	OK      int64            `json:"ok"`
	Failed  int64            `json:"failed"`
	Dropped int64            `json:"dropped,omitempty"`
	Errors  map[string]int64 `json:"errors,omitempty"`
	P50     *float64         `json:"p50_ms"`
	P99     *float64         `json:"p99_ms"`
	// DeliveryP99 is of the notifications whose commits ended in it.
	DeliveryP99 *float64 `json:"delivery_p99_ms,omitempty"`
	Splits      int      `json:"splits"` // at its end
}

// Rate turns a count in the bucket into one a second.
func (b Bucket) Rate(count int64) float64 { return float64(count) / float64(b.End-b.Start) }

// Rows counts the rows that were inserted, updated or deleted.
type Rows struct {
	DocumentWrites    int64 `json:"document_writes"`
	IndexWrites       int64 `json:"index_writes"`
	TombstonesSkipped int64 `json:"tombstones_skipped"`
}

// Gate is a condition and its outcome. Value is in the unit that summary.json
// uses for the metric.
type Gate struct {
	Expr   string   `json:"expr"`
	Value  *float64 `json:"value"`
	Passed bool     `json:"passed"`
}

// Count is the number of findings of a severity.
func (s *Summary) Count(severity rules.Severity) int {
	count := 0
	for _, finding := range s.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

// FailedGates is the number of gates that did not hold.
func (s *Summary) FailedGates() int {
	count := 0
	for _, gate := range s.Gates {
		if !gate.Passed {
			count++
		}
	}
	return count
}
