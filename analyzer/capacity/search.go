package capacity

import (
	"math"
	"slices"
	"strconv"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/workloads/scenario"
)

const (
	// stride is the step up or down while only one side of the answer is known.
	stride = 5
	// Up to this many starts and this much work a second, a probe costs no more than a slower one.
	cheapRate, cheapWork = 160, 2e4
	// fewestStarts in a scenario's whole duration is the lowest rate that is tried.
	fewestStarts   = 10
	maxPredictions = 5
	// overload is how much more than it can serve a split takes for the length of a short probe.
	overload = 1.05
)

// search narrows the gap between a rate that passes and one that fails.
type search struct {
	*prober
	tolerance, most, stride float64

	passed, failed *probe // the fastest and the slowest
	// cause is the slowest failure that has an error finding, until find settles on what explains the limit.
	cause       *probe
	predictions int
	hurried     bool
	// retreat, if set, is the next step down in place of stride. It grows, since the answer is most often near.
	retreat float64
}

func (s *search) try(rate float64) (*probe, error) {
	p, err := s.probe(rate)
	if err != nil {
		return nil, err
	}
	if p.passes() {
		s.passed = p
		return p, nil
	}
	if s.failed != nil {
		s.predictions += 2 // one that was too high is seldom better the next time
	}
	s.failed = p
	if s.passed != nil && s.passed.rate >= rate {
		s.passed = nil
	}
	if firstError(p) != nil {
		s.cause = p
	}
	return p, nil
}

// tryNear tries a rate at which the answer is expected, and those beside it, which often settles a search in two probes.
func (s *search) tryNear(rate float64) error {
	for _, share := range []float64{1, 1.005 / s.tolerance, 0.8} {
		if roundDown(rate*share) <= s.passed.rate {
			break
		}
		p, err := s.try(roundDown(rate * share))
		if err != nil {
			return err
		} else if p.passes() {
			break
		}
	}
	above := roundDown(rate * (s.tolerance - 0.005))
	if s.failed != nil || above > s.most || s.predict() > above {
		return nil
	}
	_, err := s.try(above)
	return err
}

// find goes on from a first probe to the answer.
func (s *search) find() (record.Ceiling, error) {
	if err := s.narrow(); err != nil {
		return record.Ceiling{}, err
	}
	if err := s.confirm(); err != nil {
		return record.Ceiling{}, err
	}
	if s.failed == nil {
		return record.Ceiling{Rate: s.passed.rate}, nil
	}
	return s.explain()
}

func (s *search) narrow() error {
	for rate := s.next(); rate > 0; rate = s.next() {
		if _, err := s.try(rate); err != nil {
			return err
		}
	}
	return nil
}

// confirm repeats the answer for longer if something may be building up, and searches on if it was:
// tombstones or results where there are queries, and a queue just under the limit. One of several edges is measured better too.
func (s *search) confirm() error {
	if s.passed != nil && s.buildsUp() {
		s.budget *= longerBy
	}
	if s.failed != nil && s.flow == "" {
		cause := firstError(s.failed)
		if s.hurried = s.options.Hasty && cause != nil && slices.Contains(documentedRules, cause.Rule); !s.hurried {
			s.least = settling
		}
	}
	if s.passed == nil || s.length(s.passed.rate) < 2*s.passed.run.Summary.Duration.Duration() {
		return nil
	}
	longer, err := s.try(s.passed.rate)
	if err == nil && !longer.passes() {
		s.retreat = s.tolerance
		_, err = s.try(roundDown(longer.rate / s.tolerance * 1.005)) // most often it was only just too fast
	}
	if err != nil {
		return err
	}
	return s.narrow()
}

// buildsUp reports whether queries have much to step over, or have no limit on a collection that grows.
func (s *search) buildsUp() bool {
	const fewTombstones = 20
	summary := &s.passed.run.Summary
	queries, unbounded := int64(0), false
	for _, c := range summary.Collections {
		for _, count := range c.Queries {
			queries += count
		}
	}
	for _, flow := range s.scenario.Flows {
		scenario.EachStep(flow.Steps, func(step *scenario.Step) {
			unbounded = unbounded || step.Search != nil && step.Search.Limit == nil && step.Collection.Created && step.Collection.ID.Traits().Unique
		})
	}
	return queries > 0 && (unbounded && summary.Rows.DocumentWrites > 0 || summary.Rows.TombstonesSkipped > fewTombstones*queries)
}

// next returns the rate to try, or 0 if the answer is known.
func (s *search) next() float64 {
	most := s.fastest(s.largest, s.most)
	least := min(fewestStarts/s.scenario.Duration.Seconds(), s.scenario.Peak())
	low, high := 0.0, math.Inf(1)
	if s.passed != nil {
		low = s.passed.rate
	}
	if s.failed != nil {
		high = s.failed.rate
	}
	if high <= low*s.tolerance || s.failed == nil && (low >= s.most || most < s.most && 2*low > most) || s.passed == nil && high <= least {
		return 0
	}
	predicted := s.predict()
	if predicted > low/s.tolerance && predicted < high*1.01 && s.predictions < maxPredictions {
		rate := min(predicted, high/(s.tolerance-0.005))
		if rate < low*1.01 {
			rate = low * (s.tolerance - 0.005) // the prediction has held; show that little more does not
		}
		// Far above any probe that passed, some other limit may come first, and overloaded probes are the slowest.
		if rate = min(roundDown(rate), most); rate > low && (s.passed == nil || rate <= s.stepUp(low)) {
			s.predictions++
			return rate
		}
	}
	switch {
	case s.passed == nil && s.retreat > 0:
		s.retreat = min(s.retreat*s.retreat*s.retreat, stride)
		return max(roundDown(high/s.retreat), least)
	case s.passed == nil:
		return max(roundDown(high/s.stride), least)
	case s.failed != nil:
		return roundDown(math.Sqrt(low * high))
	case s.passed.slow():
		return min(roundDown(2*low), most)
	case predicted > 0 && predicted <= low: // it was a little low
		return min(roundDown(low*s.tolerance*s.tolerance), most)
	}
	if s.stepUp(low)*s.stride/2 > most { // one more step would hardly be less
		return most
	}
	return s.stepUp(low)
}

// stepUp passes over the rates at which any probe is cheap.
func (s *search) stepUp(from float64) float64 {
	return roundDown(max(from*s.stride, min(cheapRate, cheapWork/s.work)))
}

// documentedRules have a limit on a rate that Firestore documents, and an Excess in proportion to that rate.
var documentedRules = []string{"sequential-id", "sequential-index", "ttl-indexed", "bulk-delete"}

// predict returns the rate at which the first limit that the probes have shown would be reached, or 0.
func (s *search) predict() float64 {
	predicted := math.Inf(1)
	for _, p := range []*probe{s.passed, s.failed} {
		for i := 0; p != nil && i < len(p.run.Summary.Findings); i++ {
			// Failures starve other steps, and make what is not their cause look slow.
			f := p.run.Summary.Findings[i]
			if slices.Contains(documentedRules, f.Rule) && f.Excess > 0 && (p == s.passed || f.Severity == rules.Error) {
				predicted = min(predicted, p.rate/f.Excess)
			}
		}
	}
	if s.passed != nil {
		predicted = min(predicted, overload*s.passed.rate/s.busiestRead(s.passed.run.Evidence))
	}
	// A queue that outlasts its probe has served so many starts in so much time.
	if p := s.failed; p != nil && (firstError(p) == nil || !slices.Contains(documentedRules, firstError(p).Rule)) {
		if total, length := p.run.Summary.Total, float64(p.run.Summary.Duration); total.OK > 0 && total.Errors["ABORTED"] == 0 && *total.Latency.P50 > 500 {
			predicted = min(predicted, float64(total.OK)/(length+*total.Latency.P99/1000))
		}
	}
	if math.IsInf(predicted, 1) {
		return 0
	}
	return predicted
}

// busiestRead is the share of one split's time that the reads of any one document take.
func (s *search) busiestRead(seen *evidence.Evidence) float64 {
	rate := 0.0
	for _, c := range seen.Collections {
		for _, space := range c.Spaces {
			for _, hot := range space.Read.Hot {
				rate = max(rate, seen.PeakRate(hot.Operations))
			}
		}
	}
	return rate * s.scenario.Profile.ReadCost.Seconds()
}

// roundDown keeps three digits, and forgives the noise of binary arithmetic.
func roundDown(rate float64) float64 {
	if rate <= 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(rate))-2)
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(math.Floor(rate/unit+1e-6)*unit, 'g', 3, 64), 64)
	return rounded
}
