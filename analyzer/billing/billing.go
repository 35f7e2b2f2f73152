// Package billing works out what Firestore would charge for a run, and for a
// month of the same traffic.
package billing

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

const (
	month              = 30 * 24 * time.Hour
	operationsPerPrice = 100_000
	bytesPerGiB        = 1 << 30
)

// Bill is the charges for a whole run, without the free tier.
type Bill struct {
	Charges
	// TTLDeletes is the part of Deletes that no flow made.
	TTLDeletes int64              `json:"ttl_deletes"`
	Flows      map[string]Charges `json:"flows"`
}

// Charges is billed operations, and their price.
type Charges struct {
	Reads   int64   `json:"reads"`
	Writes  int64   `json:"writes"`
	Deletes int64   `json:"deletes"`
	USD     float64 `json:"usd"`
	Month   Month   `json:"month"`
}

// Month is thirty days at the run's average rate.
type Month struct {
	Reads   int64 `json:"reads"`
	Writes  int64 `json:"writes"`
	Deletes int64 `json:"deletes"`
	// TTLDeletes is one for each expiring document that is made and not deleted,
	// as in the steady state. They are not among Deletes.
	TTLDeletes int64 `json:"ttl_deletes"`
	// StorageGiB is documents and index entries: expiring ones at their steady
	// state, and the others at their average over the first month. For a flow
	// that deletes, it is below 0.
	StorageGiB float64 `json:"storage_gib"`
	StorageUSD float64 `json:"storage_usd"`
	USD        float64 `json:"usd"`
}

// Meter adds up what each flow uses.
type Meter struct {
	flows      []usage
	ttlDeletes int64
}

type usage struct {
	reads, writes, deletes int64
	expiring               int64 // documents made that will expire, less those deleted first
	// byteSeconds is bytes stored, times how long they stay on average.
	byteSeconds float64
}

// NewMeter returns a meter for the given number of flows.
func NewMeter(flows int) *Meter { return &Meter{flows: make([]usage, flows)} }

// Observe adds a request.
func (m *Meter) Observe(event *trace.Event) {
	reads, writes, deletes := event.Billed()
	if event.Flow == trace.TTL {
		m.ttlDeletes += int64(deletes)
		return
	}
	u := &m.flows[event.Flow]
	u.reads, u.writes, u.deletes = u.reads+int64(reads), u.writes+int64(writes), u.deletes+int64(deletes)
	for i := range writes + deletes {
		write, stays := &event.Writes[i], month/2
		if write.Lifetime > 0 {
			if stays = write.Lifetime; write.Rows[0].Change == keyspace.Insert {
				u.expiring++
			} else if write.Rows[0].Change == keyspace.Delete {
				u.expiring--
			}
		}
		u.byteSeconds += float64(write.Growth) * float64(stays) * 1e-9
	}
}

// Bill prices a run of the given length that began with stored bytes that do not expire.
func (m *Meter) Bill(names []string, prices scenario.Prices, length time.Duration, stored int64) Bill {
	bill := Bill{TTLDeletes: m.ttlDeletes, Flows: map[string]Charges{}}
	seconds := max(length.Seconds(), 1e-3)
	total := usage{byteSeconds: float64(stored) * seconds}
	for i, u := range m.flows {
		bill.Flows[names[i]] = u.charges(prices, seconds, 0)
		total = usage{total.reads + u.reads, total.writes + u.writes, total.deletes + u.deletes, total.expiring + u.expiring, total.byteSeconds + u.byteSeconds}
	}
	total.expiring, total.byteSeconds = max(total.expiring, 0), max(total.byteSeconds, 0)
	bill.Charges = total.charges(prices, seconds, m.ttlDeletes)
	return bill
}

func (u usage) charges(prices scenario.Prices, seconds float64, ttlDeletes int64) Charges {
	price := func(reads, writes, deletes int64) float64 {
		return (float64(reads)*prices.Reads + float64(writes)*prices.Writes + float64(deletes)*prices.Deletes) / operationsPerPrice
	}
	monthly := func(count int64) int64 { return int64(math.Round(float64(count) * month.Seconds() / seconds)) }
	m := Month{Reads: monthly(u.reads), Writes: monthly(u.writes), Deletes: monthly(u.deletes), TTLDeletes: monthly(u.expiring)}
	storage := u.byteSeconds / seconds / bytesPerGiB
	m.StorageGiB, m.StorageUSD = round(storage), round(storage*prices.Storage)
	m.USD = round(price(m.Reads, m.Writes, m.Deletes+m.TTLDeletes) + m.StorageUSD)
	return Charges{u.reads, u.writes, u.deletes + ttlDeletes, round(price(u.reads, u.writes, u.deletes+ttlDeletes)), m}
}

// round drops the noise of binary arithmetic.
func round(f float64) float64 { return math.Round(f*1e8) / 1e8 }
