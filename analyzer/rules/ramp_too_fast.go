package rules

import (
	"fmt"
	"math"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var rampTooFast = Rule{
	Name:    "ramp-too-fast",
	Summary: "Traffic to a collection grows faster than its splits can.",
	Why: "A new or quiet collection is served by a few splits, and dividing one takes time. Firestore's guidance is 500/50/5: " +
		"begin with at most 500 operations a second, and add at most 50% every 5 minutes. Requests that outrun the splits queue, and then fail as contention, even though no two share a document.",
	When: "A collection's operations over a minute are more than a tenth above both 500 a second and 1.5 times the most it carried between 5 minutes and 24 hours earlier. " +
		"A shorter burst counts if it made requests fail. Each document in a batch is an operation. The first rate of a warm run is not a jump. It is an error.",
	Fix:     "Follow 500/50/5: move users over in groups, or throttle the job. If this traffic is long established in production, set warm: true in the scenario.",
	Example: "spike",
	check:   checkRampTooFast,
}

const (
	rampStart  = 500
	rampGrowth = 1.5
	rampStep   = 5 * time.Minute
	rampMemory = 24 * time.Hour
	// Random traffic on an exact ramp is a little over it half of the time.
	rampTolerance = 1.1
)

func checkRampTooFast(s *subject) []Finding {
	allowed := s.rampAllowance()
	var worst struct {
		window        int
		rate, allowed float64
	}
	excess, burst := rampTolerance, ""
	for window := range allowed {
		// The allowance at the minute's end, so that a step inside it is not held against it.
		limit := allowed[min(window+evidence.PerMinute-1, len(allowed)-1)]
		// Only a clearly worse minute replaces an earlier one, so that the message names the start.
		if rate := s.run.Rate(s.Operations, window, evidence.PerMinute); rate/limit > excess*1.0001 {
			excess, worst.window, worst.rate, worst.allowed = rate/limit, window, rate, limit
		}
	}
	if worst.rate == 0 && s.unexplainedOverloads() {
		for window, limit := range allowed {
			if rate := s.Burst.At(window); rate/limit > max(excess, 2) {
				excess, worst.window, worst.rate, worst.allowed, burst = rate/limit, window, rate, limit, "a burst of "
			}
		}
	}
	if worst.rate == 0 {
		return nil
	}

	f := Finding{Severity: Error, excess: excess}
	f.Message = fmt.Sprintf("At %s, %s got %s%s operations a second, when the 500/50/5 rule allowed %s.",
		words.Time(time.Duration(worst.window)*evidence.Window), s.ID, burst, words.Number(worst.rate), words.Number(worst.allowed))
	if s.Overloads > 0 && s.unexplainedOverloads() {
		f.Message += fmt.Sprintf(" Its splits could not divide in time, and %s failed in their queues.", words.Plural(s.Overloads, "request"))
	}
	steps := math.Ceil(math.Log(worst.rate/rampStart) / math.Log(rampGrowth))
	f.Fix = fmt.Sprintf("Begin at 500 a second and add 50%% every 5 minutes, which reaches this rate in %s. If production has long carried it, set warm: true instead. "+
		"For a flow that writes one document:\nrate: {ramp: 500/50/5, to: %.0f}", words.Time(time.Duration(steps)*rampStep), worst.rate)
	for _, space := range s.Spaces {
		if space.Index == nil {
			f.Ranges = append(f.Ranges, space.Label())
		}
	}
	return []Finding{f}
}

// rampAllowance returns the rate that 500/50/5 allows in each window.
func (s *subject) rampAllowance() []float64 {
	// One window short of a step, since traffic need not begin on a window's edge.
	const lag, memory = int(rampStep/evidence.Window) - 1, int(rampMemory / evidence.Window)
	rate := func(window int) float64 {
		if window < 0 {
			return s.Earlier
		}
		return s.Operations.At(window) / evidence.Window.Seconds()
	}
	allowed := make([]float64, len(s.Operations))
	var peaks []int // remembered windows, each busier than all after it
	for window := range allowed {
		for len(peaks) > 0 && rate(peaks[len(peaks)-1]) <= rate(window-lag) {
			peaks = peaks[:len(peaks)-1]
		}
		if peaks = append(peaks, window-lag); peaks[0] < window-memory {
			peaks = peaks[1:]
		}
		allowed[window] = max(rampStart, rampGrowth*rate(peaks[0]))
	}
	return allowed
}
