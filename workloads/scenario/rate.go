package scenario

import (
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/schedule"
)

var (
	rampForm    = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?)/([0-9]+(?:\.[0-9]+)?)/([0-9]+)$`)
	perUnitForm = regexp.MustCompile(`^([0-9]+(?:\.[0-9]+)?)(?: ?/ ?(s|m|min|h))?$`)
	unitSeconds = map[string]float64{"": 1, "s": 1, "m": 60, "min": 60, "h": 3600}

	rampKeys  = []string{"ramp", "to", "after"}
	stageKeys = []string{"rate", "ramp", "to", "for"}
)

func (r *reader) schedule(node *input.Node) schedule.Schedule {
	var stages schedule.Schedule
	switch length := r.scenario.Duration; {
	case node == nil:
	case !node.Is(input.Map):
		rate := r.rate(node)
		stages = schedule.Schedule{{From: rate, To: rate, Length: length}}
	case node.Get("stages") != nil:
		r.Object(node, "stages")
		stages = r.stages(node.Get("stages"))
	case node.Get("ramp") != nil:
		r.Object(node, rampKeys...)
		if after := r.Duration(node.Get("after"), 0, MaxDuration, 0); after > 0 {
			stages = schedule.Schedule{{Length: after}}
		}
		stages = append(stages, r.rampStages(node, length)...)
	default:
		r.Object(node, append([]string{"stages"}, rampKeys...)...)
		r.Problem(node.Position, "a rate is a number, {ramp: 500/50/5} or {stages: [...]}")
	}
	if stages = stages.Until(r.scenario.Duration); stages.Peak() > MaxRate {
		r.Problem(node.Position, "this passes the limit of %d starts a second; lower it, end the ramp with \"to\", or shorten the run", MaxRate)
		return nil
	}
	return stages
}

// rate returns starts a second, scaled.
func (r *reader) rate(node *input.Node) float64 {
	if node.Is(input.String) {
		match := perUnitForm.FindStringSubmatch(node.Text)
		if match == nil {
			r.Problem(node.Position, "expected starts a second, such as 200, or a rate such as 200/s, 30/min or {ramp: 500/50/5}, found %s", node)
			return 0
		}
		count, _ := strconv.ParseFloat(match[1], 64)
		return count / unitSeconds[match[2]] * r.options.Scale
	}
	return r.Number(node, 0, MaxRate, 0) * r.options.Scale
}

func (r *reader) stages(list *input.Node) schedule.Schedule {
	var stages schedule.Schedule
	items := r.List(list)
	if len(items) == 0 && (list.Is(input.List) || list.Is(input.Null)) {
		r.Problem(list.Position, "expected at least one stage")
	}
	for i, node := range items {
		if !r.Expect(node, input.Map, "a stage such as {rate: 100, for: 5m}") {
			continue
		}
		r.Object(node, stageKeys...)
		rest := r.scenario.Duration
		for _, stage := range stages {
			rest -= stage.Length
		}
		if i < len(items)-1 {
			r.Require(node, "for")
		}
		length := r.Duration(node.Get("for"), time.Millisecond, MaxDuration, rest)
		if node.Get("ramp") != nil {
			if node.Get("rate") != nil {
				r.Problem(node.Position, "a stage has a rate or a ramp, not both")
			}
			stages = append(stages, r.rampStages(node, min(length, rest))...)
			continue
		}
		stage := schedule.Stage{From: r.rate(r.Require(node, "rate")), Length: length}
		if stage.To = stage.From; node.Get("to") != nil {
			stage.To = r.rate(node.Get("to"))
		}
		if rest > 0 {
			stages = append(stages, stage)
		}
	}
	return stages
}

func (r *reader) rampStages(node *input.Node, length time.Duration) schedule.Schedule {
	// The ceiling is past the limit, so that an endless ramp is refused and not cut short.
	return r.ramp(node, schedule.Ramp{Every: length, Ceiling: 2 * MaxRate}).For(length)
}

// ramp returns a ramp with whatever node's "ramp" and "to" say in place of its own.
func (r *reader) ramp(node *input.Node, ramp schedule.Ramp) schedule.Ramp {
	if to := node.Get("to"); to != nil {
		ramp.Ceiling = math.Min(r.rate(to), 2*MaxRate)
	}
	text := node.Get("ramp")
	if text == nil {
		return ramp
	}
	var numbers [3]float64
	if match := rampForm.FindStringSubmatch(text.Text); match != nil {
		for i := range numbers {
			numbers[i], _ = strconv.ParseFloat(match[i+1], 64)
		}
	}
	if numbers[0] == 0 || numbers[2] == 0 || numbers[2] > MaxDuration.Minutes() {
		r.Problem(text.Position, "expected a first rate, a percentage and whole minutes, as in 500/50/5, found %s", text)
		return ramp
	}
	ramp.Start, ramp.Percent, ramp.Every = numbers[0], numbers[1], time.Duration(numbers[2])*time.Minute
	return ramp
}
