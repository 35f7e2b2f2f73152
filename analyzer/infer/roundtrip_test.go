package infer_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/scenario"
)

var everyPair = flag.Bool("all", false, "take every built-in pair on the round trip, which takes a few minutes")

func builtIn(t testing.TB, name string) *scenario.Scenario {
	t.Helper()
	workload, err := catalog.Get(name)
	must(t, err)
	s, err := scenario.Parse(name, workload.Text, scenario.Options{})
	must(t, err)
	return s
}

// A few hundred of each workload's operations are recorded, with nothing to say how fast they came.
func TestRoundTrip(t *testing.T) {
	pairs := []string{"sequential-ids", "timestamp-query", "ttl-index", "hot-document"}
	if *everyPair {
		pairs = append(pairs, "timestamp-index", "device-readings", "hot-read", "bulk-delete", "deleted-data", "index-fanout", "offset-paging",
			"large-batch", "large-transaction", "serial-reads", "strong-reads")
	}
	for _, pair := range pairs {
		for _, name := range []string{pair, pair + "-fixed"} {
			t.Run(name, func(t *testing.T) {
				const operations, length = 600, 20 * time.Second
				original := builtIn(t, name)
				original.Warm = true
				peak := original.Peak()
				recorded := min(max(time.Duration(operations/peak*float64(time.Second)), 300*time.Millisecond), time.Minute)
				file, rate := recordFlows(t, original.AtRate(recorded, peak), false)
				s := inferred(t, file)
				want, got := errorsOf(t, original.AtRate(length, peak)), errorsOf(t, s.AtRate(length, rate))
				if t.Log(want); !slices.Equal(got, want) {
					t.Errorf("at %v/s the errors are %q, want %q, from:\n%s", rate, got, want, s.Text)
				}
			})
		}
	}
}

// A recording that keeps time shows how rates change too.
func TestRoundTripOfASchedule(t *testing.T) {
	for name, length := range map[string]time.Duration{"spike": 160 * time.Second, "migration": 170 * time.Second} {
		t.Run(name, func(t *testing.T) {
			if !*everyPair {
				t.Skip("needs -all")
			}
			workload, _ := catalog.Get(name)
			original, err := scenario.Parse(name, workload.Text, scenario.Options{Duration: length})
			must(t, err)
			file, _ := recordFlows(t, original, true)
			s, err := scenario.Parse(name, inferred(t, file).Text, scenario.Options{Duration: length})
			must(t, err)
			if want, got := errorsOf(t, original), errorsOf(t, s); !slices.Equal(got, want) {
				t.Errorf("the errors are %q, want %q, from:\n%s", got, want, s.Text)
			}
		})
	}
}

func BenchmarkInfer(b *testing.B) {
	original := builtIn(b, "device-readings")
	file, rate := recordFlows(b, original.AtRate(time.Minute, original.Peak()), false)
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		inferred(b, file)
	}
	b.ReportMetric(rate*60*float64(b.N)/b.Elapsed().Seconds(), "requests/s")
}
