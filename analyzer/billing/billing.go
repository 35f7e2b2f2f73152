// Package billing works out what Firestore would charge for a run, and for a
// month of the same traffic.
package billing

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// MonthLength is the month of a monthly bill.
const MonthLength = 30 * 24 * time.Hour

const (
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
	// state, and the others at their average over the first month. A flow's is
	// what it adds, whatever other flows delete.
	StorageGiB float64 `json:"storage_gib"`
	StorageUSD float64 `json:"storage_usd"`
	USD        float64 `json:"usd"`
}

// Meter adds up what each flow uses.
type Meter struct {
	flows       []usage
	collections []storage // by space ID
	ttlDeletes  int64
}

type usage struct {
	reads, writes, deletes int64
	// opening is those of reads that do not recur: the first results of listeners that stay open.
	opening int64
	storage
}

// NewMeter returns a meter for the given number of flows.
func NewMeter(flows int) *Meter { return &Meter{flows: make([]usage, flows)} }

func (m *Meter) collection(write *trace.Write) *storage {
	id := write.Rows[0].Space.ID
	for len(m.collections) <= id {
		m.collections = append(m.collections, storage{})
	}
	return &m.collections[id]
}

// Preloaded adds a document that was there before the run.
func (m *Meter) Preloaded(write *trace.Write) { m.collection(write).preload(write) }

// Observe adds a request.
func (m *Meter) Observe(event *trace.Event) {
	reads, writes, deletes := event.Billed()
	if event.Flow == trace.TTL {
		m.ttlDeletes += int64(deletes)
		return
	}
	u := &m.flows[event.Flow]
	u.reads, u.writes, u.deletes = u.reads+int64(reads), u.writes+int64(writes), u.deletes+int64(deletes)
	if event.Established {
		u.opening += int64(reads)
	}
	for i := range writes + deletes {
		u.add(&event.Writes[i])
		m.collection(&event.Writes[i]).add(&event.Writes[i])
	}
}

// Bill prices a run of the given length.
func (m *Meter) Bill(names []string, prices scenario.Prices, length time.Duration) Bill {
	bill, seconds := Bill{TTLDeletes: m.ttlDeletes, Flows: map[string]Charges{}}, max(length.Seconds(), 1e-3)
	var total usage
	for i, u := range m.flows {
		bill.Flows[names[i]] = u.charges(prices, seconds, u.meanBytes(seconds), 0)
		total.reads, total.writes, total.deletes = total.reads+u.reads, total.writes+u.writes, total.deletes+u.deletes
		total.opening += u.opening
	}
	stored := 0.0
	for _, c := range m.collections {
		stored, total.expiring = stored+c.meanBytes(seconds), total.expiring+max(c.expiring, 0)
	}
	bill.Charges = total.charges(prices, seconds, stored, m.ttlDeletes)
	return bill
}

func (u usage) charges(prices scenario.Prices, seconds, stored float64, ttlDeletes int64) Charges {
	price := func(reads, writes, deletes int64) float64 { return Price(prices, reads, writes, deletes) }
	monthly := func(count int64) int64 { return int64(math.Round(float64(count) * MonthLength.Seconds() / seconds)) }
	m := Month{Reads: u.opening + monthly(u.reads-u.opening), Writes: monthly(u.writes), Deletes: monthly(u.deletes), TTLDeletes: monthly(max(u.expiring, 0))}
	m.StorageGiB, m.StorageUSD = round(stored/bytesPerGiB), StoragePrice(prices, stored)
	m.USD = round(price(m.Reads, m.Writes, m.Deletes+m.TTLDeletes) + m.StorageUSD)
	return Charges{u.reads, u.writes, u.deletes + ttlDeletes, price(u.reads, u.writes, u.deletes+ttlDeletes), m}
}

// Price is what the operations cost, in dollars.
func Price(prices scenario.Prices, reads, writes, deletes int64) float64 {
	return round((float64(reads)*prices.Reads + float64(writes)*prices.Writes + float64(deletes)*prices.Deletes) / operationsPerPrice)
}

// StoragePrice is what it costs to keep the bytes for a month, in dollars.
func StoragePrice(prices scenario.Prices, bytes float64) float64 {
	return round(bytes / bytesPerGiB * prices.Storage)
}

// round drops the noise of binary arithmetic.
func round(f float64) float64 { return math.Round(f*1e8) / 1e8 }
