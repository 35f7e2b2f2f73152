package cluster

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/random"
)

var documents = &keyspace.Space{Prefix: "\x01c\x00"}

func row(key string) keyspace.Row {
	return keyspace.Row{Space: documents, Key: []byte(key), Growth: 100}
}

func cutAt(keys ...string) *Cluster {
	c := New(model.Default(), model.Regional, 1, 0)
	for _, key := range keys {
		c.splits = append(c.splits, &split{start: documents.Prefix + key})
	}
	return c
}

// drive writes at a rate from one time to another, and returns how many writes were refused.
func drive(c *Cluster, rate int, from, to time.Duration, key func() string) (refused int) {
	for now := from; now < to; now += time.Second / time.Duration(rate) {
		if c.Commit(now, []keyspace.Row{row(key())}, nil).Verdict != Served {
			refused++
		}
	}
	return refused
}

func scattered() func() string {
	stream := random.Stream(7)
	return func() string { return fmt.Sprintf("%016x", stream.Uint64()) }
}

// The figures are Table 4 of the Spanner paper (Corbett et al., OSDI 2012).
func TestIdleCommitLatencyFollowsSpanner(t *testing.T) {
	for participants, want := range map[int]float64{1: 17, 2: 24.5, 50: 43, 200: 150} {
		var cuts []string
		var rows []keyspace.Row
		for i := range participants {
			cuts, rows = append(cuts, fmt.Sprintf("%03d", i)), append(rows, row(fmt.Sprintf("%03d", i)))
		}
		const commits = 2000
		c, total := cutAt(cuts...), time.Duration(0)
		for now := time.Duration(0); now < commits*time.Second; now += time.Second {
			outcome := c.Commit(now, rows, nil)
			if total += outcome.End - now + c.profile.ClientRoundTrip; outcome.Participants != participants {
				t.Fatalf("%d participants, want %d", outcome.Participants, participants)
			}
		}
		if mean := total.Seconds() * 1000 / commits; math.Abs(mean/want-1) > 0.3 {
			t.Errorf("%d participants: mean %.1f ms, want within 30%% of %v", participants, mean, want)
		}
	}
}

func TestEveryKeyIsRoutedToTheSplitThatHoldsIt(t *testing.T) {
	piece := rapid.SampledFrom([]string{"", "\x00", "a", "b", "\xff\xff\xff\xff\xff\xff\xff\xff", "a long shared stretch"})
	key := rapid.Custom(func(t *rapid.T) string { return piece.Draw(t, "1") + piece.Draw(t, "2") + piece.Draw(t, "3") })
	rapid.Check(t, func(t *rapid.T) {
		cuts := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(key.Filter(func(k string) bool { return k != "" }), 0, 70).Draw(t, "cuts"))))
		c := cutAt(cuts...)
		for _, k := range append(rapid.SliceOfN(key, 20, 20).Draw(t, "keys"), cuts...) {
			want := sort.Search(len(cuts), func(i int) bool { return cuts[i] > k })
			if got := slices.Index(c.splits, c.locate(documents, []byte(k))); got != want {
				t.Fatalf("%q is in split %d, want %d", k, got, want)
			}
		}
	})
}

func TestLoadSplitsMergeAfterADay(t *testing.T) {
	c := cutAt()
	drive(c, 2000, 0, 5*time.Minute, scattered())
	busy := c.Splits()
	if c.Advance(23 * time.Hour); busy < 6 || c.Splits() != busy {
		t.Errorf("%d splits under load, and %d after 23 hours", busy, c.Splits())
	}
	if c.Advance(25 * time.Hour); c.Splits() != 1 {
		t.Errorf("%d splits after 25 hours", c.Splits())
	}
}

func TestDataSplitsBySizeAndStaysSplit(t *testing.T) {
	for name, key := range map[string]func(int) string{
		"scattered":  func(i int) string { return fmt.Sprintf("%016x", random.Stream(0).Fork(uint64(i))) },
		"sequential": func(i int) string { return fmt.Sprintf("%09d", i) },
	} {
		profile := model.Default()
		profile.SplitSize = 1 << 20
		loaded, written := New(profile, model.Regional, 1, 0), New(profile, model.Regional, 1, 0)
		for i := range 100_000 { // 9.5 MiB
			loaded.Load(0, []keyspace.Row{row(key(i))})
			written.Commit(time.Duration(i)*20*time.Millisecond, []keyspace.Row{row(key(i))}, nil)
		}
		for _, c := range []*Cluster{loaded, written} {
			if c.Advance(48 * time.Hour); c.Splits() < 10 || c.Splits() > 22 {
				t.Errorf("%s: %d splits, want each to be between half full and full", name, c.Splits())
			}
		}
	}
}

func TestOneRowCannotBeDivided(t *testing.T) {
	c := cutAt()
	if refused := drive(c, 2000, 0, 5*time.Minute, func() string { return "hot" }); c.Splits() != 1 || refused < 350_000 {
		t.Errorf("%d splits, %d refused", c.Splits(), refused)
	}
}

func TestAdvancingInStepsChangesNothing(t *testing.T) {
	starts := func(step time.Duration) (starts []string) {
		c, key := cutAt(), scattered()
		drive(c, 3000, 0, 100*time.Second, key)
		for now := 100 * time.Second; now < 200*time.Second; now += step {
			c.Advance(now)
		}
		drive(c, 3000, 200*time.Second, 300*time.Second, key)
		for _, s := range c.splits {
			starts = append(starts, s.start)
		}
		return starts
	}
	if once, often := starts(time.Hour), starts(70*time.Millisecond); len(once) < 8 || !slices.Equal(once, often) {
		t.Errorf("splits are %q in one step, and %q in many", once, often)
	}
}
