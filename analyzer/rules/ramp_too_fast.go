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
		"A shorter burst counts if it made requests fail, and so does the sum over a collection and its subcollections. Each query, and each document read or written, is an operation. The first rate of a warm run is not a jump, nor is that of a recording in which nothing failed for it. It is an error.",
	Fix:     "Follow 500/50/5: move users over in groups, or throttle the job. If this traffic is long established in production, set warm: true in the scenario.",
	Example: "spike",
	check:   checkRampTooFast,
	Needs:   evidence.Pace,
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
	if f, peak := s.judgeRamp(traffic{s.ID, s.Operations, s.Burst, s.Earlier}); peak > 0 {
		if starts, operations := float64(s.run.Starts[s.MainFlow]), s.Operations.Sum(); starts > 0 && float64(s.MainLead) > 0.8*operations {
			perStart := max(math.Round(operations/starts), 1)
			f.Fix += fmt.Sprintf(" For the flow that makes them:\nrate: {ramp: %.4g/50/5, to: %.0f}", rampStart/perStart, math.Round(peak/perStart))
		}
		return []Finding{f}
	}
	if len(s.family) == 1 || !s.unexplainedOverloads() {
		return nil
	}
	together := traffic{name: "the collection " + s.root() + " and its subcollections, which share splits,"}
	for _, member := range s.family {
		together.operations, together.burst = together.operations.Plus(member.Operations), together.burst.Plus(member.Burst)
		together.earlier += member.Earlier
	}
	if f, peak := s.judgeRamp(together); peak > 0 {
		f.Collection = s.root()
		return []Finding{f}
	}
	return nil
}

type traffic struct {
	name              string
	operations, burst evidence.Series
	earlier           float64
}

// judgeRamp returns a finding and the traffic's peak, or a peak of 0 if it keeps to the rule.
func (s *subject) judgeRamp(t traffic) (f Finding, peak float64) {
	if s.run.Ongoing && !s.unexplainedOverloads() { // the first window may have caught only part of it
		t.earlier = max(s.run.Rate(t.operations, 0, 1), s.run.Rate(t.operations, 1, 1))
	}
	if t.earlier > 0 { // a warm-up stores nothing, so it misses the writes that follow from query results
		t.earlier = max(t.earlier, s.run.Rate(t.operations, 0, 1))
	}
	allowed := t.allowance()
	onset, rate, what := -1, 0.0, ""
	for window := 0; window < len(allowed) && onset < 0; window++ {
		// The allowance at the minute's end, so that a step inside it is not held against it.
		last := min(window+evidence.PerMinute, len(allowed)) - 1
		if s.run.Rate(t.operations, window, evidence.PerMinute) <= rampTolerance*allowed[last] {
			continue
		}
		for onset = window; onset < last && s.run.Rate(t.operations, onset, 1) <= rampTolerance*allowed[onset]; {
			onset++
		}
		// The first window may have caught only the start of the jump.
		rate = max(s.run.Rate(t.operations, onset, 1), s.run.Rate(t.operations, onset+1, 1))
	}
	for window := 0; window < len(allowed) && onset < 0 && s.unexplainedOverloads(); window++ {
		if t.burst.At(window) > 2*allowed[window] {
			onset, rate, what = window, t.burst.At(window), "a burst of "
		}
	}
	// Failures elsewhere can starve a step for a while, and make a flow that is on the ramp look jumpy.
	onRamp := rate <= rampTolerance*rampStart*math.Pow(rampGrowth, float64(time.Duration(onset+1)*evidence.Window/rampStep))
	if onset < 0 || onRamp && *s.errors > 0 && s.Overloads == 0 {
		return f, 0
	}

	f = Finding{Severity: Error, Excess: rate / allowed[onset], Ranges: s.documentRanges()}
	f.Message = fmt.Sprintf("At %s, %s got %s%s operations a second, when the 500/50/5 rule allowed %s.",
		words.Time(time.Duration(onset)*evidence.Window), t.name, what, words.Number(rate), words.Number(allowed[onset]))
	if s.blame(&f); f.overloads {
		f.Message += " Firestore calls that contention, but it is a cold range, not a lock conflict."
	}
	peak = rate
	for window := range allowed {
		peak = max(peak, s.run.Rate(t.operations, window, 1))
	}
	steps := math.Ceil(math.Log(peak/rampStart) / math.Log(rampGrowth))
	f.Fix = fmt.Sprintf("Begin at 500 operations a second and add 50%% every 5 minutes, which reaches the peak of %s in %s.", words.Number(peak), words.Time(time.Duration(steps)*rampStep))
	if t.earlier == 0 && !s.run.Ongoing && s.run.Shows(evidence.Internals) { // only a simulation can be warm
		f.Fix += " If production has long carried it, set warm: true instead."
	}
	return f, peak
}

// allowance returns the rate that 500/50/5 allows in each window.
func (t traffic) allowance() []float64 {
	// One window short of a step, since traffic need not begin on a window's edge.
	const lag, memory = int(rampStep/evidence.Window) - 1, int(rampMemory / evidence.Window)
	rate := func(window int) float64 {
		if window < 0 {
			return t.earlier
		}
		return t.operations.At(window) / evidence.Window.Seconds()
	}
	allowed := make([]float64, len(t.operations))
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
