package analyzer

import (
	"fmt"
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/trace"
)

// Histograms count microseconds. A longer latency counts as this, except in the mean and the maximum.
const longestLatency = 24 * time.Hour

// tally counts the outcomes and latencies of starts.
type tally struct {
	histogram *hdrhistogram.Histogram // made at the first start
	digits    int
	counts    [trace.Codes]int64
	dropped   int64
	messages  map[trace.Code]string
	sum       float64
	longest   time.Duration
}

func (t *tally) prepare() {
	if t.histogram == nil {
		t.histogram, t.messages = hdrhistogram.New(1, longestLatency.Microseconds(), t.digits), map[trace.Code]string{}
	}
}

// add counts an outcome. A negative latency is one that is not known.
func (t *tally) add(latency time.Duration, status trace.Status) {
	if t.prepare(); latency >= 0 {
		_ = t.histogram.RecordValue(min(latency, longestLatency).Microseconds()) // it is in range
		t.sum += float64(latency)
		t.longest = max(t.longest, latency)
	}
	if t.counts[status.Code]++; t.counts[status.Code] == 1 {
		t.messages[status.Code] = status.Message
	}
}

func (t *tally) merge(other *tally) {
	if t.dropped += other.dropped; other.histogram == nil {
		return
	}
	t.prepare()
	t.histogram.Merge(other.histogram)
	t.sum, t.longest = t.sum+other.sum, max(t.longest, other.longest)
	for code, message := range other.messages {
		if t.counts[code] == 0 {
			t.messages[code] = message
		}
		t.counts[code] += other.counts[code]
	}
}

func (t *tally) save() (record.Tally, error) {
	saved := record.Tally{Counts: map[trace.Code]int64{}, Messages: t.messages, Dropped: t.dropped, Sum: t.sum, Longest: t.longest}
	if t.histogram == nil {
		return saved, nil
	}
	for code := range t.messages {
		saved.Counts[code] = t.counts[code]
	}
	encoded, err := t.histogram.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
	saved.Histogram = string(encoded)
	return saved, err
}

// addSaved merges in what save returned.
func (t *tally) addSaved(saved record.Tally) (err error) {
	other := tally{messages: map[trace.Code]string{}, dropped: saved.Dropped, sum: saved.Sum, longest: saved.Longest}
	for code, count := range saved.Counts {
		if int(code) >= trace.Codes {
			return fmt.Errorf("%d is no status code", code)
		}
		other.counts[code], other.messages[code] = count, saved.Messages[code]
	}
	if saved.Histogram != "" {
		if other.histogram, err = hdrhistogram.Decode([]byte(saved.Histogram)); err != nil {
			return err
		}
	}
	t.merge(&other)
	return nil
}

func (t *tally) stats() record.Stats {
	stats := record.Stats{OK: t.counts[trace.OK], Dropped: t.dropped, Errors: map[string]int64{}, Messages: map[string]string{}}
	for code, message := range t.messages {
		if code != trace.OK {
			stats.Failed += t.counts[code]
			stats.Errors[code.String()], stats.Messages[code.String()] = t.counts[code], message
		}
	}
	if stats.Scheduled = stats.OK + stats.Failed + stats.Dropped; stats.Scheduled == 0 {
		return stats
	}
	stats.ErrorRate = new(float64(stats.Failed+stats.Dropped) / float64(stats.Scheduled))
	if t.histogram == nil || t.histogram.TotalCount() == 0 {
		return stats
	}
	stats.Latency = record.Latency{
		Mean: millis(time.Duration(t.sum / float64(t.histogram.TotalCount()))),
		P50:  t.percentile(50),
		P90:  t.percentile(90),
		P99:  t.percentile(99),
		Max:  millis(t.longest),
	}
	return stats
}

// percentile is capped, because a histogram answers with the top of a bucket.
func (t *tally) percentile(p float64) *float64 {
	return millis(min(time.Duration(t.histogram.ValueAtQuantile(p))*time.Microsecond, t.longest))
}

func millis(d time.Duration) *float64 { return new(math.Round(float64(d)/1e3) / 1e3) }
