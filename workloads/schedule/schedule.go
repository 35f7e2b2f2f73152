// Package schedule says when each start of a flow is due. It reads no clock.
//
// There is a start n if the area under the rate curve reaches n + ½, and it is due
// within half a start of then. Starts are so evenly spaced, their number is the
// integral of the rate, and no rounded interval is ever multiplied.
package schedule

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/random"
)

// Stage is a stretch of time in which the rate, in starts a second, moves in a
// straight line from From to To.
type Stage struct {
	From, To float64
	Length   time.Duration
}

// Schedule is stages, one after another. Nothing starts after the last.
type Schedule []Stage

// Ramp is a rate that rises in steps, as in Firestore's 500/50/5 rule.
type Ramp struct {
	Start   float64
	Percent float64
	Every   time.Duration
	Ceiling float64
}

// At is the rate once the ramp has run for the given time.
func (r Ramp) At(elapsed time.Duration) float64 {
	return min(r.Start*math.Pow(1+r.Percent/100, float64(elapsed/r.Every)), r.Ceiling)
}

// For returns the ramp's stages for the given time.
func (r Ramp) For(length time.Duration) Schedule {
	var stages Schedule
	for rate := r.Start; length > 0; rate *= 1 + r.Percent/100 {
		step := min(r.Every, length)
		if rate >= r.Ceiling {
			rate, step = r.Ceiling, length
		}
		stages = append(stages, Stage{rate, rate, step})
		length -= step
	}
	return stages
}

// Until returns the first length of s.
func (s Schedule) Until(length time.Duration) Schedule {
	var stages Schedule
	for _, stage := range s {
		if length <= 0 {
			break
		}
		if stage.Length > length {
			stage.To = stage.From + (stage.To-stage.From)*float64(length)/float64(stage.Length)
			stage.Length = length
		}
		stages, length = append(stages, stage), length-stage.Length
	}
	return stages
}

// First is the rate at the beginning.
func (s Schedule) First() float64 {
	if len(s) == 0 {
		return 0
	}
	return s[0].From
}

// Peak is the highest rate.
func (s Schedule) Peak() float64 {
	peak := 0.0
	for _, stage := range s {
		peak = max(peak, stage.From, stage.To)
	}
	return peak
}

// Starts is the integral of the rate.
func (s Schedule) Starts() float64 {
	total := 0.0
	for _, stage := range s {
		total += stage.area()
	}
	return total
}

func (s Stage) area() float64 { return (s.From + s.To) / 2 * s.Length.Seconds() }

// Pacer walks through a schedule.
type Pacer struct {
	stages     Schedule
	stageStart time.Duration
	stageEnd   float64 // the area up to the end of stages[0]
	areaBefore float64
	next       float64
	// shift moves every start by the same part of an interval.
	shift float64
}

// NewPacer returns a pacer for a flow's schedule, begun at the given time. The flow's name
// decides its phase, or flows of one rate would all start at the same instants.
func NewPacer(s Schedule, begin time.Duration, flow string) Pacer {
	phase := random.Stream(0).Fork(random.Label(flow))
	pacer := Pacer{stages: s, stageStart: begin, next: 0.5, shift: phase.Float() - 0.5}
	if len(s) > 0 {
		pacer.stageEnd = s[0].area()
	}
	return pacer
}

// Next returns when the next start is due. ok is false once there are no more.
func (p *Pacer) Next() (due time.Duration, ok bool) {
	for len(p.stages) > 0 && p.next > p.stageEnd {
		p.stageStart += p.stages[0].Length
		if p.stages, p.areaBefore = p.stages[1:], p.stageEnd; len(p.stages) > 0 {
			p.stageEnd += p.stages[0].area()
		}
	}
	if len(p.stages) == 0 {
		return 0, false
	}
	stage := &p.stages[0]
	area := min(max(p.next+p.shift-p.areaBefore, 1e-9), stage.area())
	p.next++
	seconds := area / stage.From
	if stage.To != stage.From {
		// Solve From·t + slope·t²/2 = area, in the form that loses no precision.
		slope := (stage.To - stage.From) / stage.Length.Seconds()
		seconds = 2 * area / (stage.From + math.Sqrt(max(stage.From*stage.From+2*slope*area, 0)))
	}
	return p.stageStart + min(time.Duration(seconds*float64(time.Second)), stage.Length-1), true
}
