package sample_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target/sample"
)

func TestSortOrdersKeysAndKeepsTheirTags(t *testing.T) {
	piece := rapid.SampledFrom([]string{"", "\x00", "a", "b", "\xff", "a long shared stretch"})
	rapid.Check(t, func(t *rapid.T) {
		var items []sample.Item
		for i := range rapid.IntRange(0, 200).Draw(t, "count") {
			items = append(items, sample.Item{Key: []byte(piece.Draw(t, "1") + piece.Draw(t, "2") + piece.Draw(t, "3")), Tag: int64(i)})
		}
		want := slices.Clone(items)
		slices.SortStableFunc(want, func(a, b sample.Item) int { return bytes.Compare(a.Key, b.Key) })
		sample.Sort(items)
		if !slices.EqualFunc(items, want, func(a, b sample.Item) bool { return a.Tag == b.Tag }) {
			t.Fatalf("got %v, want %v", items, want)
		}
	})
}

func TestASampleIsEvenOverTimeAndOverARepeatingPattern(t *testing.T) {
	const total, period = 1_000_000, 8
	var s sample.Sampler
	s.Reset(1, 4096, math.MaxInt)
	for i := range total {
		if s.Due() {
			s.Add("", nil, int64(i))
		}
	}
	var byTime, byPhase [period]float64
	for _, item := range s.Items() {
		byTime[item.Tag*period/total]++
		byPhase[item.Tag%period]++
	}
	mean := float64(len(s.Items())) / period
	if s.Seen() != total || len(s.Items()) < 2048 || len(s.Items()) > 4096 {
		t.Fatalf("kept %d of %d", len(s.Items()), s.Seen())
	}
	if counts := append(byTime[:], byPhase[:]...); slices.Min(counts) < 0.8*mean || slices.Max(counts) > 1.2*mean {
		t.Errorf("uneven: %v by time, %v by phase", byTime, byPhase)
	}
}
