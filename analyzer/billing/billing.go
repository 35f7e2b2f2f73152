// Package billing counts what Firestore would charge for.
package billing

import (
	"math"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// Firestore's lowest listed prices for a regional database, in US dollars.
const (
	writePrice  = 0.09 / 100_000
	deletePrice = 0.01 / 100_000
)

// Bill is billed operations, and their price without the free tier.
type Bill struct {
	Reads   int64   `json:"reads"`
	Writes  int64   `json:"writes"`
	Deletes int64   `json:"deletes"`
	USD     float64 `json:"usd"`
}

// Observe adds a request. A write that changes nothing is billed; a failed one is not.
func (b *Bill) Observe(event *trace.Event) {
	for i := 0; event.Code == trace.OK && i < len(event.Writes); i++ {
		if event.Writes[i].Rows[0].Change == keyspace.Delete {
			b.Deletes++
		} else {
			b.Writes++
		}
	}
}

// Priced returns b with its price.
func (b Bill) Priced() Bill {
	b.USD = math.Round((float64(b.Writes)*writePrice+float64(b.Deletes)*deletePrice)*1e8) / 1e8
	return b
}
