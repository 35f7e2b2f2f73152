package capacity

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/scenario"
)

const defaultErrors, defaultLatency = "error_rate < 0.1%", time.Second

var (
	onLatency  = regexp.MustCompile(`(^|\.)(mean|p50|p90|p99|max)\s*<`)
	onErrors   = regexp.MustCompile(`(^|\.)error_rate\s*(<|==)`)
	onCapacity = regexp.MustCompile(`^capacity\s*[<>=!]`)
	// Other figures that mean the same in a short probe as in a long run, and get worse with the rate.
	onSteadyFigure = regexp.MustCompile(`^(findings\.\w+|billing\.month\.usd)\s*(<|==)|(^|\.)(failed|dropped|errors\.\w+)\s*<?==?\s*0$`)
)

// conditions returns the gates that each probe must pass, and the scenario's that have no meaning in one.
// A scenario's own gate on errors, or on a flow's latency, takes the place of the default.
func conditions(s *scenario.Scenario) (held, ignored []string) {
	hasErrors, hasLatency := false, false
	for _, written := range s.Gates {
		expr := strings.TrimSpace(written)
		ofListener := slices.ContainsFunc(s.ListenerNames(), func(name string) bool { return strings.HasPrefix(expr, name+".") })
		hasErrors = hasErrors || onErrors.MatchString(expr)
		hasLatency = hasLatency || onLatency.MatchString(expr) && !ofListener
		switch {
		case onLatency.MatchString(expr), onErrors.MatchString(expr), onSteadyFigure.MatchString(expr):
			held = append(held, expr)
		case !onCapacity.MatchString(expr):
			ignored = append(ignored, written)
		}
	}
	if !hasErrors {
		held = append(held, defaultErrors)
	}
	if !hasLatency {
		held = append(held, "p99 < "+input.FormatDuration(defaultLatency+pausesAtP99(s)))
	}
	return held, ignored
}

// pausesAtP99 is the time that the slowest hundredth of starts spend in pauses, which is no fault of the database's.
func pausesAtP99(s *scenario.Scenario) time.Duration {
	flows := slices.SortedStableFunc(slices.Values(s.Flows), func(a, b *scenario.Flow) int { return cmp.Compare(pauses(b.Steps), pauses(a.Steps)) })
	rate := 0.0
	for _, flow := range flows {
		if rate += flow.Schedule.Peak(); rate >= s.Peak()/100 {
			return pauses(flow.Steps)
		}
	}
	return 0
}

func pauses(steps []*scenario.Step) time.Duration {
	total := 0.0
	for _, step := range steps {
		total += float64(step.Repeat) * float64(step.Length+pauses(step.Steps))
	}
	return time.Duration(min(total, float64(scenario.MaxDuration)))
}
