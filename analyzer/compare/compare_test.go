package compare

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
)

// sampled is a run of one flow whose latencies are exponential, with the given mean in milliseconds.
func sampled(seed uint64, starts, failed int64, mean float64) *record.Run {
	random, h := rand.New(rand.NewPCG(seed, 0)), hdrhistogram.New(1, 1e8, 2)
	for range starts {
		_ = h.RecordValue(int64(random.ExpFloat64() * mean * 1000))
	}
	at := func(p float64) *float64 { return new(float64(h.ValueAtQuantile(p)) / 1000) }
	stats := record.Stats{
		Scheduled: starts, OK: starts - failed, Failed: failed, ErrorRate: new(float64(failed) / float64(starts)),
		Latency: record.Latency{P50: at(50), P90: at(90), P99: at(99)},
	}
	encoded, _ := h.Encode(hdrhistogram.V2CompressedEncodingCookieBase)
	return &record.Run{
		Summary: record.Summary{Source: record.Simulated, Paced: true, Duration: 60, Total: stats, Flows: map[string]record.Stats{"buy": stats}},
		Detail:  record.Detail{Histograms: map[string]string{"buy": string(encoded)}},
	}
}

func compared(t *testing.T, base, next *record.Run) *Comparison {
	t.Helper()
	c, err := Runs(base, next, Defaults(base.Summary.Source), false)
	if err != nil || !c.Comparable {
		t.Fatal(err, c)
	}
	return c
}

func TestChanceSeldomFailsAndADoublingDoes(t *testing.T) {
	const pairs = 50
	for _, starts := range []int64{10, 100, 1000} {
		alarms, caught := 0, 0
		for seed := range uint64(pairs) {
			base := sampled(seed, starts, 0, 200)
			alarms += min(compared(t, base, sampled(seed+pairs, starts, 0, 200)).Regressions, 1)
			caught += min(compared(t, base, sampled(seed+pairs, starts, 0, 400)).Regressions, 1)
		}
		if alarms > 0 || starts == 1000 && caught < pairs {
			t.Errorf("with %d starts, of %d pairs: %d false alarms, and %d doublings caught", starts, pairs, alarms, caught)
		}
	}
}

func TestTolerances(t *testing.T) {
	for name, c := range map[string]struct {
		base, next *record.Run
		worse      bool
	}{
		"under the floor":          {sampled(1, 5000, 0, 0.5), sampled(1, 5000, 0, 1), false},
		"within the tolerance":     {sampled(1, 50_000, 0, 200), sampled(1, 50_000, 0, 216), false},
		"past the tolerance":       {sampled(1, 50_000, 0, 200), sampled(1, 50_000, 0, 240), true},
		"one failure in a hundred": {sampled(1, 100, 0, 20), sampled(1, 100, 1, 20), false},
		"ten in a hundred":         {sampled(1, 100, 0, 20), sampled(1, 100, 10, 20), true},
		"0.1% more":                {sampled(1, 20_000, 0, 20), sampled(1, 20_000, 20, 20), false},
		"0.2% more":                {sampled(1, 20_000, 0, 20), sampled(1, 20_000, 40, 20), true},
		"35% and 36%":              {sampled(1, 50_000, 17_500, 20), sampled(1, 50_000, 18_000, 20), false},
		"95% and all":              {sampled(1, 2000, 1900, 20), sampled(1, 2000, 2000, 20), true},
	} {
		if got := compared(t, c.base, c.next); got.Regressions > 0 != c.worse {
			t.Errorf("%s: %+v", name, got.Figures)
		}
	}
}

func TestANewFlowMayBeSlowButNotFail(t *testing.T) {
	for failed, want := range map[int64]int{0: 0, 50: 1} {
		next := sampled(1, 100, 0, 20)
		next.Summary.Flows["export"] = sampled(1, 100, failed, 9000).Summary.Total
		if c := compared(t, sampled(1, 100, 0, 20), next); c.Regressions != want {
			t.Errorf("with %d failures: %+v", failed, c.Figures)
		}
	}
}

func TestAddingATestToARecordingFailsNothing(t *testing.T) {
	for _, paced := range []bool{false, true} {
		base, next := sampled(1, 1000, 0, 10), sampled(2, 3000, 500, 100)
		next.Summary.Billing.Month.USD = 99
		for _, run := range []*record.Run{base, next} {
			run.Summary.Source, run.Summary.Paced = record.Recorded, paced
		}
		if c := compared(t, base, next); c.Regressions > 0 {
			t.Errorf("paced %v: %+v", paced, c.Figures)
		}
		next.Summary.Findings = []rules.Finding{{Rule: "missing-index", Severity: rules.Error, Fingerprint: "a"}}
		if c := compared(t, base, next); c.Regressions != 1 {
			t.Errorf("paced %v: a new error gave %d regressions", paced, c.Regressions)
		}
	}
}

func TestFindings(t *testing.T) {
	finding := func(id string, severity rules.Severity) rules.Finding {
		return rules.Finding{Rule: id, Fingerprint: id, Severity: severity}
	}
	guess := finding("guess", rules.Warning)
	guess.Guess = true
	base := &record.Summary{
		Findings: []rules.Finding{
			finding("same", rules.Error), finding("worse", rules.Note), finding("milder", rules.Error),
			finding("gone", rules.Error), finding("set aside", rules.Error), finding("unchecked", rules.Error),
		},
		Suppressed: []record.Suppressed{{Finding: finding("known", rules.Error)}},
	}
	next := &record.Summary{
		Findings: []rules.Finding{
			finding("same", rules.Error), finding("worse", rules.Warning), finding("milder", rules.Warning),
			finding("new", rules.Error), finding("new note", rules.Note), finding("known", rules.Error), guess,
		},
		Suppressed:   []record.Suppressed{{Finding: finding("set aside", rules.Error)}},
		SkippedRules: []string{"unchecked"},
	}
	var got []string
	for _, f := range changedFindings(base, next, rules.Warning) {
		got = append(got, f.Rule+": "+string(f.Change))
	}
	want := []string{"worse: regressed", "milder: improved", "new: regressed", "new note: unjudged", "guess: unjudged", "gone: improved"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCapacity(t *testing.T) {
	search := func(total, own float64, testMix bool) *record.Run {
		ceiling := func(rate float64) record.Ceiling { return record.Ceiling{Rate: rate, Limited: rate < 20_000} }
		return &record.Run{Summary: record.Summary{Capacity: &record.Capacity{
			Ceiling: ceiling(total), MaxRate: 20_000, TestMix: testMix, Flows: map[string]record.Ceiling{"buy": ceiling(own)},
		}}}
	}
	guessed := search(500, 500, false)
	guessed.Summary.Capacity.Limit = &rules.Finding{Guess: true}
	for name, c := range map[string]struct {
		base, next *record.Run
		worse      int
	}{
		"limited by a guess":  {search(1000, 1000, false), guessed, 0},
		"a little lower":      {search(1000, 1000, false), search(920, 920, false), 0},
		"lower":               {search(1000, 1000, false), search(850, 850, false), 1},
		"newly limited":       {search(20_000, 20_000, false), search(500, 500, false), 1},
		"another test":        {search(4000, 500, true), search(2000, 460, true), 0},
		"a tested flow falls": {search(4000, 500, true), search(4000, 60, true), 1},
	} {
		if got := compared(t, c.base, c.next); got.Regressions != c.worse {
			t.Errorf("%s: %+v", name, got.Figures)
		}
	}
}

func TestADamagedHistogramIsAnError(t *testing.T) {
	damaged := sampled(1, 10, 0, 1)
	damaged.Detail.Histograms["buy"] = "AAAA"
	if _, err := Runs(damaged, sampled(1, 10, 0, 1), Tolerances{}, false); err == nil {
		t.Error("it was compared")
	}
}
