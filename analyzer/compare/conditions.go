package compare

import (
	"fmt"
	"maps"
	"math"
	"net"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
)

// loadSlack is how far two counts of starts may differ and still be the same load.
const loadSlack = 0.01

// differences returns the ways in which the runs were made differently, which
// would change their figures whatever became of the application.
func differences(base, next *record.Summary) []string {
	found := []string{}
	differ := func(what, before, after string) {
		if before != after {
			found = append(found, fmt.Sprintf("%s was %s, and is now %s", what, before, after))
		}
	}
	if differ("the run", kind(base), kind(next)); len(found) > 0 {
		return found
	}
	differ("the location", string(base.Location), string(next.Location))
	if before, after := base.Capacity, next.Capacity; before != nil { // a search chooses its own load
		differ("the test of capacity", conditions(before), conditions(after))
		if !after.Limited && after.MaxRate < before.Rate {
			differ("--max-rate", words.Number(before.MaxRate), words.Number(after.MaxRate))
		}
		return found
	}
	if (base.Total.Scheduled == 0) != (next.Total.Scheduled == 0) {
		return append(found, "one of the runs had no traffic")
	}
	if base.Source == record.Recorded { // it has whatever load came
		return found
	}
	if base.Load != nil && next.Load != nil {
		differ("the server", server(base.Load), server(next.Load))
	}
	differ("the duration", words.Time(base.Duration.Duration()), words.Time(next.Duration.Duration()))
	differ("measure_after", words.Time(base.MeasureAfter.Duration()), words.Time(next.MeasureAfter.Duration()))
	differ("the start", start(base), start(next))
	if len(found) > 0 {
		return found
	}
	shared := sharedNames(base.Flows, next.Flows)
	if len(shared) == 0 && !sameLoad(base.Total, next.Total) {
		return append(found, "the runs have no flow in common, and their loads differ")
	}
	for _, name := range shared {
		if before, after := base.Flows[name], next.Flows[name]; !sameLoad(before, after) {
			differ("the load of "+name, words.Plural(before.Scheduled, "start"), words.Count(after.Scheduled))
		}
	}
	return found
}

func kind(s *record.Summary) string {
	switch {
	case s.Capacity != nil:
		return "a capacity search"
	case s.Load != nil && s.Load.Shard != nil && s.Load.Shards > 1:
		return "one shard of real load"
	case s.Source == record.Recorded && !s.Paced:
		return "a recording without realistic times"
	default:
		return s.Source
	}
}

func conditions(c *record.Capacity) string {
	return strings.Join(slices.Sorted(slices.Values(c.Conditions)), " and ")
}

// server leaves out the port, since a local server's is often chosen afresh.
func server(load *record.Load) string {
	host, _, _ := net.SplitHostPort(load.Endpoint)
	return host
}

func start(s *record.Summary) string {
	if s.Warm {
		return "warm"
	}
	return "cold"
}

func sameLoad(before, after record.Stats) bool {
	return math.Abs(float64(after.Scheduled-before.Scheduled)) <= max(1, loadSlack*float64(before.Scheduled))
}

// sharedNames returns, in order, the names that both runs have.
func sharedNames[T any](base, next map[string]T) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(next)), func(name string) bool {
		_, ok := base[name]
		return !ok
	})
}

// onlyIn returns, in order, the names that others lacks.
func onlyIn[T any](these, others map[string]T) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(these)), func(name string) bool {
		_, ok := others[name]
		return ok
	})
}
