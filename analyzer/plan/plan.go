// Package plan works out how fast a bulk job may go under Firestore's 500/50/5
// rule, how long it then takes, and what it costs. It simulates nothing.
package plan

import (
	"fmt"
	"math"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

// Firestore's documented rates, in operations a second.
const (
	FirstRate      = 500
	SequentialRate = 500
)

const (
	growthPercent = 50
	stageLength   = 5 * time.Minute
)

// Op is what a job does to each document.
type Op string

// The operations.
const (
	Create Op = "create"
	Update Op = "update"
	Delete Op = "delete"
	Read   Op = "read"
)

// Ops is all of them.
var Ops = []Op{Create, Update, Delete, Read}

// Job is a bulk job on one collection.
type Job struct {
	Documents int64 `json:"documents"`
	Op        Op    `json:"op"`
	// Reads is the documents read for each one, besides. They are billed, but not paced.
	Reads int64 `json:"reads_per_document"`
	// Size is the bytes sent, or read, for each document.
	Size    int64 `json:"document_bytes"`
	Batch   int64 `json:"batch"`
	Workers int64 `json:"workers"`
	// Latency is how long one request is taken to last.
	Latency   record.Seconds `json:"latency_s"`
	FirstRate float64        `json:"first_rate"`
	// MaxRate is 0 if the ramp has no end.
	MaxRate    float64        `json:"max_rate,omitempty"`
	Sequential bool           `json:"sequential"`
	Location   model.Location `json:"location"`
}

// Plan is a job's schedule and its bill.
type Plan struct {
	Format     int            `json:"format"`
	Job        Job            `json:"job"`
	Duration   record.Seconds `json:"duration_s"`
	PeakRate   float64        `json:"peak_rate"`
	BatchBytes int64          `json:"batch_bytes"`
	Stages     []Stage        `json:"stages"`
	Billing    Bill           `json:"billing"`
	Advice     []string       `json:"advice"`
}

// Stage is a stretch of the job at one rate.
type Stage struct {
	Start record.Seconds `json:"start_s"`
	End   record.Seconds `json:"end_s"`
	// Rate is documents a second, over all workers.
	Rate       float64 `json:"rate"`
	WorkerRate float64 `json:"worker_rate"`
	// InFlight is the requests that each worker must have open to reach its rate.
	InFlight int64   `json:"worker_in_flight"`
	ByteRate float64 `json:"byte_rate"`
	// Done is the documents that are finished by its end.
	Done int64 `json:"done"`
}

// Bill is at list prices, without the free tier.
type Bill struct {
	Reads   int64   `json:"reads"`
	Writes  int64   `json:"writes"`
	Deletes int64   `json:"deletes"`
	USD     float64 `json:"usd"`
	// StorageUSD is a month's, for the documents created, without their index entries.
	StorageUSD float64 `json:"storage_usd_month"`
}

// For plans a job whose counts and rates are above 0.
func For(job Job) (*Plan, error) {
	if job.Op == Delete {
		job.Size = 0
	}
	p := &Plan{Format: record.Format, Job: job, BatchBytes: min(job.Batch, job.Documents) * job.Size, Billing: job.bill()}
	if job.Op != Read && p.BatchBytes > maxRequestBytes {
		return nil, fmt.Errorf("a batch would be %s, and Firestore takes at most %s in a request; use --batch %d or less",
			Bytes(p.BatchBytes), Bytes(maxRequestBytes), maxRequestBytes/job.Size)
	}
	ramp := job.ramp()
	for start, left := time.Duration(0), float64(job.Documents); left > 0; start += stageLength {
		rate := ramp.At(start)
		documents := left
		if rate < ramp.Ceiling {
			documents = min(left, rate*stageLength.Seconds())
		}
		left -= documents
		p.Duration, p.PeakRate = record.Seconds(start.Seconds()+documents/rate), rate
		workerRate := rate / float64(job.Workers)
		p.Stages = append(p.Stages, Stage{
			Start: record.Seconds(start.Seconds()), End: p.Duration,
			Rate: rate, WorkerRate: workerRate, ByteRate: rate * float64(job.Size),
			InFlight: int64(math.Ceil(workerRate/float64(job.Batch)*float64(job.Latency) - 1e-9)), // Little's law
			Done:     job.Documents - int64(math.Ceil(left)),
		})
	}
	if float64(p.Duration) > longest.Seconds() {
		return nil, fmt.Errorf("at %s a second the job would take over ten years", words.Number(p.PeakRate))
	}
	p.Advice = p.advice()
	return p, nil
}

const (
	maxRequestBytes = document.MaxCommitSize
	longest         = 10 * 365 * 24 * time.Hour
)

func (j Job) ramp() schedule.Ramp {
	ramp := schedule.Ramp{Start: j.FirstRate, Percent: growthPercent, Every: stageLength, Ceiling: math.Inf(1)}
	if j.MaxRate > 0 {
		ramp.Ceiling = j.MaxRate
	}
	if j.Sequential {
		ramp.Ceiling = min(ramp.Ceiling, SequentialRate)
	}
	return ramp
}

func (j Job) bill() Bill {
	bill, prices := Bill{Reads: j.Documents * j.Reads}, scenario.ListPrices[j.Location]
	switch j.Op {
	case Read:
		bill.Reads += j.Documents
	case Delete:
		bill.Deletes = j.Documents
	case Create:
		bill.Writes, bill.StorageUSD = j.Documents, billing.StoragePrice(prices, float64(j.Documents)*float64(j.Size))
	case Update:
		bill.Writes = j.Documents
	}
	bill.USD = billing.Price(prices, bill.Reads, bill.Writes, bill.Deletes)
	return bill
}

// Bytes writes a size.
func Bytes[T int | int64 | float64](n T) string { return humanize.IBytes(uint64(n)) }
