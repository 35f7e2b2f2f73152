package analyzer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
)

// These tests hold the default profile to the behaviour that docs/model.md lists.

const (
	onTheRamp       = "{ramp: 500/50/5}"
	withTimestamp   = `a: {text: 10}, b: {int: [1, 1000000]}, c: {float: [0, 1]}, d: {one_of: [new, paid, shipped]}, at: now`
	exemptTimestamp = `{collectionGroup: c, fieldPath: at, indexes: []}`
	// oneFlow takes a duration, a collection, a rate and a step.
	oneFlow = "duration: %s\ncollections: {c: {%s}}\nflows: {f: {rate: %v, steps: [%s]}}\n"
)

var sequentialKeys = map[string]struct{ collection, finding string }{
	"rising IDs":  {`id: {sequence: "Customer%d"}, fields: {` + fiveFields + `}`, "sequential-id c"},
	"padded IDs":  {`id: {sequence: "%09d"}, fields: {` + fiveFields + `}`, "sequential-id c"},
	"a timestamp": {`fields: {` + withTimestamp + `}`, "sequential-index c.at"},
}

func parallel(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

func wantHealthy(t *testing.T, s *record.Summary) {
	t.Helper()
	wantNoFailures(t, s)
	wantFindings(t, s, rules.Warning)
	if p99 := *s.Total.Latency.P99; p99 >= 200 {
		t.Errorf("p99 is %v ms", p99)
	}
}

// wantCapped checks every minute from the given one to the end.
func wantCapped(t *testing.T, s *record.Summary, from time.Duration, documentsPerStart int64) {
	t.Helper()
	for ; from < s.Duration.Duration(); from += time.Minute {
		if ok, _ := between(s, from, from+time.Minute); ok*documentsPerStart < 500*60 || ok*documentsPerStart > 900*60 {
			t.Errorf("%d documents a second succeed at %v, want 500 to 900", ok*documentsPerStart/60, from)
		}
	}
}

func TestModelCarriesAutoIDsOnTheRamp(t *testing.T) {
	for name, fields := range map[string]string{"1 field": textFields(1), "5 fields": fiveFields, "20 fields": textFields(20)} {
		parallel(t, name, func(t *testing.T) {
			s := simulate(t, oneFlow, "30m", "fields: {"+fields+"}", onTheRamp, "create: c")
			wantHealthy(t, s)
			wantFindings(t, s, rules.Note)
		})
	}
}

func TestModelGivesEachCollectionItsOwnRamp(t *testing.T) {
	for name, rates := range map[string][]string{
		"two on the ramp": {onTheRamp, onTheRamp},
		"five at 200":     {"200", "200", "200", "200", "200"},
		"one starts late": {onTheRamp, "{ramp: 500/50/5, after: 7m3s}"},
	} {
		parallel(t, name, func(t *testing.T) {
			collections, flows := "", ""
			for i, rate := range rates {
				collections += fmt.Sprintf("c%d: {fields: {%s}}, ", i, fiveFields)
				flows += fmt.Sprintf("f%d: {rate: %s, steps: [create: c%[1]d]}, ", i, rate)
			}
			wantHealthy(t, simulate(t, "duration: 20m\ncollections: {%s}\nflows: {%s}", collections, flows))
		})
	}
}

func TestModelCatchesUpWithASpikeAndRemembersIt(t *testing.T) {
	t.Parallel()
	const spikes = "{stages: [{rate: 10000, for: 20m}, {rate: 0, for: 1h}, {rate: 10000}]}"
	s := simulate(t, oneFlow, "83m", "fields: {"+fiveFields+"}", spikes, "create: c")
	if _, failed := between(s, 0, time.Minute); failed == 0 {
		t.Error("nothing failed in the first minute")
	}
	if ok, failed := between(s, 15*time.Minute, 83*time.Minute); ok != 8*60*10_000 || failed > 0 {
		t.Errorf("after 15 minutes and in the second spike, %d succeeded and %d failed", ok, failed)
	}
	wantFindings(t, s, rules.Note, "error ramp-too-fast c")
}

func TestModelCarriesASpikeWhenWarm(t *testing.T) {
	t.Parallel()
	wantHealthy(t, simulate(t, oneFlow+"warm: true", "3m", "fields: {"+fiveFields+"}", 10_000, "create: c"))
}

func TestModelCarriesASequentialKeyAt450(t *testing.T) {
	for name, test := range sequentialKeys {
		parallel(t, name, func(t *testing.T) {
			s := simulate(t, oneFlow, "20m", test.collection, 450, "create: c")
			wantNoFailures(t, s)
			wantFindings(t, s, rules.Note, "warning "+test.finding)
		})
	}
}

func TestModelCapsASequentialKey(t *testing.T) {
	for name, test := range sequentialKeys {
		for _, batch := range []int64{1, 20} {
			parallel(t, fmt.Sprint(name, " in batches of ", batch), func(t *testing.T) {
				s := simulate(t, oneFlow, "20m", test.collection, 2000/batch, fmt.Sprintf("batch: [{create: c, repeat: %d}]", batch))
				wantCapped(t, s, 0, batch)
				wantFindings(t, s, rules.Note, "error "+test.finding, "error ramp-too-fast c")
			})
		}
	}
}

func TestModelCarriesAnExemptTimestampOnTheRamp(t *testing.T) {
	t.Parallel()
	wantHealthy(t, simulate(t, oneFlow+"indexes: {fieldOverrides: [%s]}", "30m", "fields: {"+withTimestamp+"}", onTheRamp, "create: c", exemptTimestamp))
}

func TestModelGivesEachSubcollectionItsOwnEdge(t *testing.T) {
	const scenario = `
duration: 30m
collections: {p: {preload: 1000}, p/*/c: {fields: {` + withTimestamp + `}}}
flows: {f: {rate: ` + onTheRamp + `, steps: [create: p/*/c]}}
indexes: {fieldOverrides: [%s]}`
	parallel(t, "collection scope", func(t *testing.T) { wantHealthy(t, simulate(t, scenario, "")) })
	parallel(t, "group scope", func(t *testing.T) {
		s := simulate(t, scenario, "{collectionGroup: c, fieldPath: at, indexes: [{order: ASCENDING, queryScope: COLLECTION_GROUP}]}")
		wantCapped(t, s, 5*time.Minute, 1)
		wantFindings(t, s, rules.Note, "error sequential-index c.at")
	})
}

func TestModelCarries450ForEachShard(t *testing.T) {
	const sharded = oneFlow + `warm: true
indexes:
  indexes: [{collectionGroup: c, fields: [{fieldPath: shard, order: ASCENDING}, {fieldPath: at, order: DESCENDING}]}]
  fieldOverrides: [` + exemptTimestamp + `, {collectionGroup: c, fieldPath: shard, indexes: []}]`
	for _, shards := range []int{3, 10} {
		parallel(t, fmt.Sprint(shards, " shards"), func(t *testing.T) {
			collection := fmt.Sprintf("fields: {shard: {int: [1, %d]}, %s}", shards, withTimestamp)
			s := simulate(t, sharded, "5m", collection, 450*shards, "create: c")
			wantNoFailures(t, s)
			wantFindings(t, s, rules.Note, "warning sequential-index c.at")

			if s = simulate(t, sharded, "5m", collection, 1000*shards, "create: c"); *s.Total.ErrorRate < 0.2 {
				t.Errorf("at 1,000 a second for each shard, only %v fail", *s.Total.ErrorRate)
			}
			wantFindings(t, s, rules.Note, "error sequential-index c.at")
		})
	}
}

func TestModelWarmsEveryStepOfAFlow(t *testing.T) {
	t.Parallel()
	s := simulate(t, "duration: 3m\nwarm: true\ncollections: {a: {}, b: {}, c: {}}\nflows: {f: {rate: 3000, steps: [create: a, create: b, pause: 1m, create: c]}}")
	wantNoFailures(t, s)
	wantFindings(t, s, rules.Note)
}

func TestModelLimitsWritesToOneDocument(t *testing.T) {
	const increment, exempt = "{update: c, set: {n: {increment: 1}}}", "indexes: {fieldOverrides: [{collectionGroup: c, fieldPath: n, indexes: []}]}"
	wantHealthy(t, simulate(t, oneFlow, "5m", "preload: 1, fields: {n: 0}", 1, increment))
	wantHealthy(t, simulate(t, oneFlow+exempt, "5m", "preload: 100, fields: {n: 0}", 500, increment))

	s := simulate(t, oneFlow, "5m", "preload: 1, fields: {n: 0}", 500, increment)
	if perSecond := s.Total.OK / 300; errorRate(s) < 0.5 || perSecond < 10 || perSecond > 100 {
		t.Errorf("%v fail, and %d a second succeed", errorRate(s), perSecond)
	}
	wantFindings(t, s, rules.Warning, "error hot-document c")
}

func TestModelHasACeilingOnReadsOfOneDocumentThatCopiesLift(t *testing.T) {
	t.Parallel()
	served := func(copies int) (earlier, last int64) {
		s := simulate(t, oneFlow, "10m", fmt.Sprint("preload: ", copies), "{stages: [{rate: 0, to: 15000}]}", "get: c")
		earlier, _ = between(s, 6*time.Minute, 7*time.Minute)
		last, _ = between(s, 9*time.Minute, 10*time.Minute)
		return earlier / 60, last / 60
	}
	if earlier, last := served(1); last < 2000 || last > earlier+earlier/100 {
		t.Errorf("one document serves %d reads a second, and later %d", earlier, last)
	}
	if _, last := served(10); last != 14_250 {
		t.Errorf("ten copies serve %d of 14,250 reads a second", last)
	}
}

func TestModelSlowsAQueueUnlessItHasACursor(t *testing.T) {
	t.Parallel()
	growth := func(name string) float64 {
		timeline := builtIn(t, name).Timeline
		return *timeline[len(timeline)-1].P99 / *timeline[5].P99
	}
	if without, with := growth("deleted-data"), growth("deleted-data-fixed"); without < 2 || with > 1.2 {
		t.Errorf("latency grows %.2f times without a cursor, and %.2f times with one", without, with)
	}
}

func TestModelCarriesAQueueWhoseEndsAreApart(t *testing.T) {
	t.Parallel()
	wantNoFailures(t, simulate(t, oneFlow+"warm: true", "20m", "preload: 100000, fields: {at: now}", 450, "{delete: c, pick: in_order}, create: c"))
}

func TestModelOfFaults(t *testing.T) {
	const faulty = `
duration: 3m
location: %s
faults: [%s]
collections: {c: {preload: 1000}}
flows: {write: {rate: 100, steps: [create: c]}, stale: {rate: 100, steps: [{get: c, stale: 15s}]}}`
	for name, test := range map[string]struct {
		location, fault string
		unavailable     int64
	}{
		"a zone":                 {"regional", "{at: 1m, lose: zone, for: 1m}", 0},
		"a restart":              {"regional", "{at: 1m, restart: true}", 0},
		"the only region":        {"regional", "{at: 1m, lose: region, for: 1m}", 12_000},
		"the region for good":    {"regional", "{at: 1m, lose: region}", 24_000},
		"one of several regions": {"multi-region", "{at: 1m, lose: region, for: 1m}", 0},
	} {
		s := simulate(t, faulty, test.location, test.fault)
		if s.Total.Failed != test.unavailable || s.Total.Errors["UNAVAILABLE"] != test.unavailable {
			t.Errorf("losing %s: %v", name, s.Total.Errors)
		}
		if before, during := *s.Timeline[5].P99, *s.Timeline[6].P99; test.unavailable == 0 && (during < 3*before || *s.Flows["stale"].Latency.Max > 5) {
			t.Errorf("losing %s: p99 goes from %v to %v, and a stale read takes up to %v", name, before, during, *s.Flows["stale"].Latency.Max)
		}
		wantFindings(t, s, rules.Warning)
	}
}

func TestModelDeliversToManyListenersAsFastAsToFew(t *testing.T) {
	const chat = `
duration: 20s
warm: true
collections: {rooms: {preload: 500}, rooms/*/messages: {preload: 2500, fields: {at: now, text: {text: 100}}}}
flows: {send: {rate: 1000, steps: [create: rooms/*/messages]}}
listeners: {members: {count: %d, query: rooms/*/messages, order_by: at desc, limit: 5}}`
	for _, count := range []int{1000, 100_000} {
		parallel(t, fmt.Sprint(count, " listeners"), func(t *testing.T) {
			s := simulate(t, chat, count)
			wantHealthy(t, s)
			heard := s.Listeners["members"]
			if p50, p99 := *heard.Latency.P50, *heard.Latency.P99; p50 < 20 || p50 > 80 || p99 >= 250 {
				t.Errorf("p50 is %v ms and p99 %v ms", p50, p99)
			}
			if each := float64(heard.Notifications) / float64(count); each < 39 || each > 41 {
				t.Errorf("each listener hears of %v messages, and its room gets about 40", each)
			}
		})
	}
}

func TestModelDelaysListenersBehindAWriteHotspot(t *testing.T) {
	t.Parallel()
	// The listener's own document is written once a second, and is in no queue.
	const neighbours = `
duration: 1m
warm: true
indexes: {fieldOverrides: [%s]}
collections: {c: {fields: {at: now}}, quiet: {preload: 1}}
flows: {f: {rate: 1000, steps: [create: c]}, g: {rate: 1, steps: [{update: quiet, set: {a: auto}}]}}
listeners: {l: {get: quiet}}`
	hot, calm := simulate(t, neighbours, ""), simulate(t, neighbours, exemptTimestamp)
	if write := *hot.Flows["g"].Latency.P50; write > 100 {
		t.Errorf("the listener's own writes take %v ms", write)
	}
	if with, without := *hot.Listeners["l"].Latency.P50, *calm.Listeners["l"].Latency.P50; with < 1000 || without > 80 {
		t.Errorf("delivery takes %v ms beside a hotspot, and %v ms without one", with, without)
	}
}
