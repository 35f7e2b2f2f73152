package analyzer

import (
	"time"

	"github.com/firedrill/firedrill/analyzer/record"
)

const (
	bucketUnit = 10 * time.Second
	maxBuckets = 720 // two hours of the unit
)

// timeline is a run in buckets of equal width.
type timeline struct {
	buckets []bucket
	width   time.Duration
	length  time.Duration // 0 if it is open-ended
}

type bucket struct {
	starts, deliveries tally
	splits             int // at its end
}

func newTimeline(length time.Duration) timeline {
	return timeline{width: time.Duration(max(countOf(bucketUnit*maxBuckets, length), 1)) * bucketUnit, length: length}
}

// countOf is how many of unit it takes to cover length.
func countOf(unit, length time.Duration) int { return int((length + unit - 1) / unit) }

// at returns the bucket for a time. What drains after the end goes in the last.
func (t *timeline) at(when time.Duration) *bucket {
	if t.length > 0 {
		when = min(when, t.length-1)
	}
	for when >= maxBuckets*t.width {
		t.widen()
	}
	at := int(when / t.width)
	for len(t.buckets) <= at {
		added := bucket{starts: tally{digits: bucketDigits}, deliveries: tally{digits: bucketDigits}}
		if len(t.buckets) > 0 {
			added.splits = t.buckets[len(t.buckets)-1].splits
		}
		t.buckets = append(t.buckets, added)
	}
	return &t.buckets[at]
}

func (t *timeline) widen() {
	for i, b := range t.buckets {
		if into := &t.buckets[i/2]; i%2 == 0 {
			*into = b
		} else {
			into.starts.merge(&b.starts)
			into.deliveries.merge(&b.deliveries)
			into.splits = b.splits
		}
	}
	t.buckets, t.width = t.buckets[:(len(t.buckets)+1)/2], 2*t.width
}

func (t *timeline) until(length time.Duration) []record.Bucket {
	t.at(max(length-1, 0))
	buckets := make([]record.Bucket, countOf(t.width, length))
	for i := range buckets {
		start, stats := time.Duration(i)*t.width, t.buckets[i].starts.stats()
		buckets[i] = record.Bucket{
			Start: record.Seconds(start.Seconds()), End: record.Seconds(min(start+t.width, length).Seconds()),
			OK: stats.OK, Failed: stats.Failed, Dropped: stats.Dropped, Errors: stats.Errors, P50: stats.Latency.P50, P99: stats.Latency.P99,
			DeliveryP99: t.buckets[i].deliveries.stats().Latency.P99, Splits: t.buckets[i].splits,
		}
	}
	return buckets
}
