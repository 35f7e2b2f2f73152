package record

import "time"

// Load is how real load was sent.
type Load struct {
	// Endpoint is the host and port, and Database the resource name.
	Endpoint string `json:"endpoint"`
	Database string `json:"database"`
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
