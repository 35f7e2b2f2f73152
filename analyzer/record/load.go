package record

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// MaxShards is the most processes that can share a run.
const MaxShards = 1000

// Load is how real load was sent.
type Load struct {
	// Endpoint is the host and port, and Database the resource name.
	Endpoint string `json:"endpoint"`
	Database string `json:"database"`
	// Emulator is set for a server that is reached in plaintext, which Cloud Firestore never is.
	Emulator bool   `json:"emulator"`
	RunID    string `json:"run_id"`
	// Root is the document under which everything was written.
	Root    string    `json:"root"`
	Started time.Time `json:"started_at"`
	// Shards is how many processes sent the load. Shard is which of them this is, unless it is the whole.
	Shards int  `json:"shards"`
	Shard  *int `json:"shard,omitempty"`
	// Preloaded is the documents written before the start. They are in the bill.
	Preloaded int64 `json:"preloaded"`
	// Lag is how long after its time each request left. Latencies include it.
	Lag Latency `json:"lag_ms"`
	// Invalid says why the run is no measurement, if it is not.
	Invalid string `json:"invalid,omitempty"`
}

// Shard is what merging needs of a shard, beyond its summary and its detail.
type Shard struct {
	Format int `json:"format"`
	// Plan is the same for shards that sent the same load.
	Plan         string           `json:"plan"`
	Length       time.Duration    `json:"length_ns"`
	MeasureAfter time.Duration    `json:"measure_after_ns"`
	Gates        []string         `json:"gates"`
	Guesses      []scenario.Guess `json:"guesses"`
	// Notes is those that hold for the whole run.
	Notes []string `json:"notes"`

	Flows     []string `json:"flows"`
	Listeners []string `json:"listeners"`
	// Tallies is the lag, each flow, each listener, and then the starts and the deliveries in each bucket of the timeline.
	Tallies  []Tally            `json:"tallies"`
	Evidence *evidence.Evidence `json:"evidence"`
}

// Tally is outcomes and latencies in a form that can be added up.
type Tally struct {
	// Histogram is microseconds, in HdrHistogram's compressed V2 encoding.
	Histogram string                `json:"histogram,omitempty"`
	Counts    map[trace.Code]int64  `json:"counts,omitempty"`
	Messages  map[trace.Code]string `json:"messages,omitempty"`
	Dropped   int64                 `json:"dropped,omitempty"`
	Sum       float64               `json:"sum_ns,omitempty"`
	Longest   time.Duration         `json:"longest_ns,omitempty"`
}

// OpenShard reads the folder of one shard of real load.
func OpenShard(dir string) (*Run, error) {
	run, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if load := run.Summary.Load; load == nil || load.Shard == nil {
		return nil, fmt.Errorf("%s is not a shard: only runs made with --shard can be merged", dir)
	}
	if err := readJSON(filepath.Join(dir, ShardFile), &run.Shard); err != nil {
		return nil, err
	}
	if load := run.Summary.Load; *load.Shard < 0 || *load.Shard >= load.Shards || load.Shards > MaxShards || !run.Shard.consistent() {
		return nil, fmt.Errorf("%s is damaged: its parts do not fit together", dir)
	}
	return run, nil
}

func (s *Shard) consistent() bool {
	return s.Length > 0 && s.Length <= scenario.MaxDuration && len(s.Tallies) > len(s.Flows)+len(s.Listeners) && s.Evidence.Sound()
}
