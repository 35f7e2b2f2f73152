package agenda_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target/agenda"
)

func TestTasksRunByTimeAndThenInTheOrderAdded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var a agenda.Agenda
		var got, want [][2]int
		for i, due := range rapid.SliceOf(rapid.IntRange(-5, 5)).Draw(t, "times") {
			a.At(time.Duration(due), agenda.Func(func(now time.Duration) { got = append(got, [2]int{int(now), i}) }))
			want = append(want, [2]int{due, i})
		}
		for a.Next() != agenda.Never {
			a.RunNext()
		}
		if slices.SortStableFunc(want, func(a, b [2]int) int { return cmp.Compare(a[0], b[0]) }); !slices.Equal(got, want) {
			t.Fatalf("ran %v, want %v", got, want)
		}
	})
}
