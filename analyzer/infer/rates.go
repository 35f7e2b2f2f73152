package infer

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/outline"
)

// A test suite's counts are written as so many a minute, and scaled down to at most this many. At that pace nothing is hot.
const quietPace = 600

// stageLength is the time over which a changing rate is measured.
const stageLength = 10 * time.Second

// span returns when the traffic began, and how long it went on.
func (t *recording) span() (from, length time.Duration) {
	from, to := time.Duration(math.MaxInt64), time.Duration(0)
	for _, r := range t.requests {
		if r.role == traffic && r.weight == 1 {
			from, to = min(from, r.at), max(to, r.at)
		}
	}
	return min(from, to), max(to-from, time.Second)
}

// rates returns each flow's.
func (t *recording) rates() map[*flow]*outline.Node {
	rates, total := map[*flow]*outline.Node{}, 0.0
	for _, f := range t.flows {
		total += f.weight
	}
	from, length := t.span()
	for _, f := range t.flows {
		if t.header.Realistic {
			rates[f] = pacedRate(f, from, length)
		} else {
			rates[f] = outline.Of(fmt.Sprint(figure(f.weight*min(quietPace/total, 1)), "/min"))
		}
	}
	return rates
}

// figure keeps three digits, and has no exponent.
func figure(f float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// pacedRate is a flow's recorded rate, in stages if that changed by more than chance and a quarter.
func pacedRate(f *flow, from, length time.Duration) *outline.Node {
	counts := make([]float64, min(length, 24*time.Hour)/stageLength)
	for _, at := range f.starts {
		if window := int((at - from) / stageLength); at >= from && window < len(counts) {
			counts[window] += f.weight / float64(len(f.starts))
		}
	}
	stages := outline.List()
	for first, next := 0, 0; first < len(counts); first = next {
		sum := counts[first]
		for next = first + 1; next < len(counts); next++ {
			if mean := sum / float64(next-first); math.Abs(counts[next]-mean) > mean/4+4*math.Sqrt(mean)+stageLength.Seconds() {
				break
			}
			sum += counts[next]
		}
		lasted := time.Duration(next-first) * stageLength
		stage := outline.Map("rate", figure(sum/lasted.Seconds())+"/s")
		if next < len(counts) {
			stage.Set("for", input.FormatDuration(lasted))
		}
		stages.Add(stage)
	}
	if len(stages.Items) > 1 {
		return outline.Map("stages", stages)
	}
	return outline.Of(figure(f.weight/length.Seconds()) + "/s")
}
