package schedule_test

import (
	"math"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/workloads/schedule"
)

func dueTimes(s schedule.Schedule, flow string) (times []time.Duration) {
	pacer := schedule.NewPacer(s, 0, flow)
	for due, ok := pacer.Next(); ok; due, ok = pacer.Next() {
		times = append(times, due)
	}
	return times
}

func TestStartsAreEvenlySpaced(t *testing.T) {
	got := dueTimes(schedule.Schedule{{Length: time.Second}, {From: 2, To: 2, Length: time.Second}, {From: 0, To: 4, Length: time.Second}}, "f")
	phase := 2 * (got[0].Seconds() - 1)
	want := []float64{1 + phase/2, 1.5 + phase/2, 2 + math.Sqrt(phase/2), 2 + math.Sqrt((1+phase)/2)}
	if phase < 0 || phase >= 1 || !slices.EqualFunc(got, want, func(d time.Duration, s float64) bool { return math.Abs(d.Seconds()-s) < 1e-6 }) {
		t.Errorf("due at %v, want %v", got, want)
	}
}

func TestRamp(t *testing.T) {
	ramp := schedule.Ramp{Start: 500, Percent: 50, Every: 5 * time.Minute, Ceiling: math.Inf(1)}
	if hour := ramp.For(time.Hour); math.Round(hour.Starts()) != 38_623_901 || math.Floor(hour.Peak()) != 43_248 {
		t.Errorf("an hour has %f starts and peaks at %f", hour.Starts(), hour.Peak())
	}
	ramp.Ceiling = 1000
	if got, want := ramp.For(time.Hour), (schedule.Schedule{{From: 500, To: 500, Length: 5 * time.Minute}, {From: 750, To: 750, Length: 5 * time.Minute}, {From: 1000, To: 1000, Length: 50 * time.Minute}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheStartsDueByAnyTimeAreTheIntegralOfTheRate(t *testing.T) {
	stage := rapid.Custom(func(t *rapid.T) schedule.Stage {
		rate := rapid.SampledFrom([]float64{0, 0.3, 1, 7, 333.3})
		return schedule.Stage{From: rate.Draw(t, "from"), To: rate.Draw(t, "to"), Length: time.Duration(rapid.IntRange(1, 5000).Draw(t, "ms")) * time.Millisecond}
	})
	rapid.Check(t, func(t *rapid.T) {
		s := schedule.Schedule(rapid.SliceOfN(stage, 0, 5).Draw(t, "stages"))
		times, by := dueTimes(s, rapid.String().Draw(t, "flow")), time.Duration(rapid.Int64Range(0, 30e9).Draw(t, "by"))
		count, _ := slices.BinarySearch(times, by)
		if want := s.Until(by).Starts(); !slices.IsSorted(times) || math.Abs(float64(count)-want) > 1.001 || math.Abs(float64(len(times))-s.Starts()) > 0.501 {
			t.Fatalf("%d starts by %v, want %f", count, by, want)
		}
	})
}

func TestFlowsOfOneRateDoNotStartTogether(t *testing.T) {
	var tenths [10]int
	for i := range 1000 {
		pacer := schedule.NewPacer(schedule.Schedule{{From: 1, To: 1, Length: time.Minute}}, 0, strconv.Itoa(i))
		due, _ := pacer.Next()
		tenths[10*due/time.Second]++
	}
	if slices.Min(tenths[:]) < 70 {
		t.Errorf("the first starts of 1,000 flows, by tenth of a second: %v", tenths)
	}
}
