package analyzer_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/rules"
)

// One start of each step, on 2,500 documents whose n counts from 1.
func TestWhatEachStepIsBilled(t *testing.T) {
	const collection = `id: {sequence: "d%04d"}, preload: 2500, fields: {n: {sequence: 1}, m: {sequence: 1}, v: {vector: 4}}`
	for step, want := range map[string][3]int64{
		`get: c`: {1, 0, 0},
		`{get: c, pick: new, if_missing: [set: c]}`:                                                          {1, 1, 0},
		`{get: c, if_missing: [set: c]}`:                                                                     {1, 0, 0},
		`batch: [{get: c, pick: uniform, repeat: 7}]`:                                                        {7, 0, 0},
		`{query: c, where: [n, ">", 9999]}`:                                                                  {1, 0, 0},
		`{query: c, where: [n, "<=", 30]}`:                                                                   {30, 0, 0},
		`{query: c, offset: 10, limit: 1}`:                                                                   {11, 0, 0},
		`{query: c, where: [[n, "<=", 1500], [m, ">", 0], [m, "!=", 7]], order_by: n}`:                       {1499 + 2, 0, 0},
		`{query: c, where: [or: [[n, "==", 1], [m, in, [1, 2]]]]}`:                                           {2, 0, 0},
		`{query: c, where: [__name__, ">=", d2491]}`:                                                         {10, 0, 0},
		`{query: c, order_by: n, start_after: 10, end_at: [15], select: m}`:                                  {5, 0, 0},
		`{count: c, where: [n, "<=", 1500]}`:                                                                 {2, 0, 0},
		`{query: c, sum: n}`:                                                                                 {3, 0, 0},
		`{query: c, nearest: {field: v, to: {vector: 4}, distance: cosine}, limit: 5}`:                       {25 + 5, 0, 0},
		`{query: c, limit: 1000, pages: 9}`:                                                                  {2500, 0, 0},
		`{query: c, limit: 1000, pages: 9, page_by: offset}`:                                                 {1000 + 2000 + 2500, 0, 0},
		`{query: c, limit: 1000, cursor: true, repeat: 4}`:                                                   {2500 + 1, 0, 0},
		`{query: c, limit: 40, pages: 3, then: delete, with: [create: c]}`:                                   {120, 3, 120},
		`{query: c, limit: 9, then: {set: {a: 1}}}, {count: c, where: [a, "==", 1]}`:                         {9 + 1, 9, 0},
		`{query: c, where: [n, "==", 77], then: first}, delete: c, {query: c, where: [n, in, [76, 77, 78]]}`: {1 + 2, 0, 1},
		`transaction: [get: c, {query: c, limit: 3, then: delete}, {create: c, repeat: 2}]`:                  {4, 2, 3},
		`bulk: [{create: c, repeat: 45}, {delete: c, pick: in_order, repeat: 5}]`:                            {0, 45, 5},
		`parallel: [get: c, {create: c, repeat: 2}, {get: c, chance: 0}]`:                                    {1, 2, 0},
		`{delete: c, pick: new}`:                                                                             {0, 0, 1},
	} {
		s := simulate(t, oneFlow, "1s", collection, 1, step)
		wantNoFailures(t, s)
		if bill := s.Billing.Flows["f"]; [3]int64{bill.Reads, bill.Writes, bill.Deletes} != want {
			t.Errorf("%s is billed %d reads, %d writes and %d deletes, want %v", step, bill.Reads, bill.Writes, bill.Deletes, want)
		}
	}
}

func TestTransactionsRetryAsTheirClientsDo(t *testing.T) {
	const contended = "duration: 1s\ncollections: {c: {preload: 1}, d: {preload: 1}}\nflows: {f: {client: %s, rate: 4, steps: [{attempts: %d, transaction: [get: c, get: d, pause: 1s, {update: c, set: {a: auto}}]}]}}"
	for client, code := range map[string]string{"server": "ABORTED", "mobile": "FAILED_PRECONDITION"} {
		if s := simulate(t, contended, client, 1); s.Total.OK != 1 || s.Total.Errors[code] != 3 {
			t.Errorf("%s, one attempt: %d succeed, and the errors are %v", client, s.Total.OK, s.Total.Errors)
		}
		s := simulate(t, contended, client, 5)
		if s.Total.OK != 4 || s.Billing.Writes != 4 || s.Billing.Reads < 14 {
			t.Errorf("%s, five attempts: %d succeed, billed %+v", client, s.Total.OK, s.Billing.Charges)
		}
	}
}

func TestABulkWriterKeepsToItsRamp(t *testing.T) {
	s := simulate(t, oneFlow, "15m", "", "{stages: [{rate: 1, for: 1s}]}", "bulk: [{create: c, repeat: 375000}]")
	wantFindings(t, s, rules.Note)
	if seconds := *s.Total.Latency.Max / 1000; s.Rows.DocumentWrites != 375_000 || math.Abs(seconds-600) > 1 {
		t.Errorf("%d writes took %v s, want 5 minutes at 500 a second and 5 at 750", s.Rows.DocumentWrites, seconds)
	}
}

func TestDistanceIsPaidOnEveryRequest(t *testing.T) {
	const far = "duration: 5s\ncollections: {c: {preload: 1}}\nprofile: {jitter: 0}\nflows: {f: {rate: 1, distance: %s, steps: [get: c, get: c, get: c]}}"
	if extra := *simulate(t, far, "40ms").Total.Latency.Max - *simulate(t, far, "0s").Total.Latency.Max; math.Abs(extra-120) > 0.01 {
		t.Errorf("three requests took %v ms longer", extra)
	}
}

func TestAMonthsBill(t *testing.T) {
	// A document is 16+2+21 bytes of name, 10 of field and 32 more. No field is indexed.
	const bytes, seconds, gib = 81, 30 * 86400, 1 << 30
	const form = oneFlow + `indexes: {fieldOverrides: [{collectionGroup: c, fieldPath: e, ttl: %v, indexes: []}]}
prices: {writes: 1, deletes: 0.5, storage: 2}
profile: {ttl_delay: 20s}`
	near := func(got, want float64) bool { return math.Abs(got/want-1) < 1e-3 }

	kept := simulate(t, form, "5m", "preload: 1000, fields: {e: {now: 1m}}", 100, "create: c", false).Billing
	storage := (100*bytes*seconds/2 + 1000*bytes) / float64(gib)
	if kept.USD != 0.3 || kept.Month.Writes != 100*seconds || !near(kept.Month.StorageGiB, storage) || !near(kept.Month.USD, 2592+2*storage) {
		t.Errorf("without TTL: %+v", kept)
	}

	// Documents last 70 s on average, so those of the last 70 s are still there at the end.
	s := simulate(t, form, "5m", "fields: {e: {now: 1m}}", 100, "create: c", true)
	if bill := s.Billing; math.Abs(float64(bill.TTLDeletes)-23_000) > 100 || bill.Deletes != bill.TTLDeletes || bill.Flows["f"].Deletes != 0 ||
		bill.Month.TTLDeletes != 100*seconds || !near(bill.Month.StorageGiB, 100*bytes*70.0/gib) || !near(bill.Month.USD, 2592+1296) {
		t.Errorf("with TTL: %+v", bill)
	}
}

func TestExpiredDocumentsAreNotPicked(t *testing.T) {
	wantNoFailures(t, simulate(t, oneFlow+"profile: {ttl_delay: 1s}\nindexes: {fieldOverrides: [{collectionGroup: c, fieldPath: e, ttl: true, indexes: []}]}",
		"1m", "fields: {e: {now: 5s}}", 20, "create: c, {update: c, pick: uniform, set: {a: auto}}"))
}

func TestAScenarioTooLargeForMemoryIsRefusedWithAnEstimate(t *testing.T) {
	for step, fits := range map[string]bool{"create: c": true, "create: c, get: c": false, "create: c, {query: c, limit: 1}": false, "pause: 1h": false} {
		s := parse(t, fmt.Sprintf(oneFlow, "10m", "fields: {a: {text: 1000}}", 400, step))
		_, err := analyzer.Simulate(t.Context(), s, analyzer.Options{Memory: 16 << 20})
		if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "MiB of memory and 16 MiB is available; most of that is for 240,000") {
			t.Errorf("%s: %v", step, err)
		}
	}
}
