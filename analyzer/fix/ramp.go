package fix

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

const rampRule = "ramp-too-fast"

// Firestore's 500/50/5 rule.
const rampStart, rampGrowth, rampStep = 500, 1.5, 5 * time.Minute

// rate writes a whole one without a point.
func rate(perSecond float64) any {
	if perSecond == math.Trunc(perSecond) {
		return int(perSecond)
	}
	return perSecond
}

// ramp has the flows that use a collection share 500/50/5, from where each first outruns its part.
func ramp(d *draft, f fault) {
	uses := func(step *scenario.Step) bool {
		return step.Collection.LastID() == f.Collection || strings.HasPrefix(step.Collection.Path, f.Collection+"/")
	}
	peak := 0.0
	for _, flow := range d.from.Flows {
		peak += flow.Schedule.Peak() * operations(flow.Steps, uses)
	}
	end := d.from.Duration
	for _, flow := range d.from.Flows {
		if operations(flow.Steps, uses) == 0 || peak <= rampStart {
			continue
		}
		stages, top, at := outline.List(), flow.Schedule.Peak(), time.Duration(0)
		allowed := rampStart * top / peak
		if d.from.Warm {
			allowed = max(allowed, flow.Schedule.First())
		}
		jump := slices.IndexFunc(flow.Schedule, func(s schedule.Stage) bool { return max(s.From, s.To) > allowed*1.001 })
		if jump < 0 {
			continue
		}
		for _, stage := range flow.Schedule[:jump] {
			kept := outline.Map("rate", rate(stage.From))
			if stage.To != stage.From {
				kept.Set("to", rate(stage.To))
			}
			stages.Add(kept.Set("for", input.FormatDuration(stage.Length)))
			at += stage.Length
		}
		first := max(math.Floor(allowed*100)/100, 0.01)
		rising := outline.Map("ramp", fmt.Sprintf("%s/50/5", outline.Of(first).Text), "to", rate(top))
		if jump > 0 {
			rising = outline.Map("stages", stages.Add(rising))
		}
		d.root.Get("flows").Get(flow.Name).Set("rate", rising)
		takes := time.Duration(math.Ceil(math.Log(top/first)/math.Log(rampGrowth))) * rampStep
		end = max(end, at+takes+time.Minute)
		d.title = "Ramp up the traffic to " + f.Collection
		d.must("Begin %s at %s a second and add 50%% every 5 minutes, which reaches %s in %s: move users over in groups, or throttle the job.",
			flow.Name, words.Number(first), words.Number(top), words.Time(takes))
	}
	if end > d.from.Duration {
		d.root.Set("duration", input.FormatDuration(end))
	}
}
