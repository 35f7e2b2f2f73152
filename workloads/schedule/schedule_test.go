package schedule_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/workloads/schedule"
)

func dueTimes(s schedule.Schedule) (times []time.Duration) {
	pacer := schedule.NewPacer(s, 0)
	for due, ok := pacer.Next(); ok; due, ok = pacer.Next() {
		times = append(times, due)
	}
	return times
}

func TestStartsAreEvenlySpaced(t *testing.T) {
	const ms = time.Millisecond
	got := dueTimes(schedule.Schedule{{Length: time.Second}, {From: 2, To: 2, Length: time.Second}, {From: 0, To: 4, Length: time.Second}})
	if want := []time.Duration{1250 * ms, 1750 * ms, 2500 * ms, 2866025403}; !slices.Equal(got, want) {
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
		times, by := dueTimes(s), time.Duration(rapid.Int64Range(0, 30e9).Draw(t, "by"))
		count, _ := slices.BinarySearch(times, by)
		if want := s.Until(by).Starts(); !slices.IsSorted(times) || math.Abs(float64(count)-want) > 0.501 {
			t.Fatalf("%d starts by %v, want %f", count, by, want)
		}
	})
}
