package capacity

import (
	"regexp"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/workloads/scenario"
)

const defaultErrors, defaultLatency = "error_rate < 0.1%", "p99 < 1s"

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
		held = append(held, defaultLatency)
	}
	return held, ignored
}
