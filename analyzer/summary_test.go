package analyzer_test

import (
	"context"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/scenario"
)

func TestRowsAndBillCountWhatWasApplied(t *testing.T) {
	s := simulate(t, `
duration: 100s
measure_after: 40s
collections:
  c: {preload: 1000, fields: {a: 1, b: auto}}
  once: {id: {const: x}}
flows:
  life: {rate: 2, steps: [create: c, {update: c, set: {b: auto}}, delete: c]}
  clash: {rate: 1, steps: [batch: [create: once]]}`)
	if want := (record.Rows{DocumentWrites: 601, IndexWrites: 200 * 12}); s.Rows != want {
		t.Errorf("rows are %+v, want %+v", s.Rows, want)
	}
	if bill := s.Billing; bill.Writes != 401 || bill.Deletes != 200 || bill.USD != 0.0003809 {
		t.Errorf("the bill is %+v", bill)
	}
	if total := s.Total; total.Scheduled != 180 || total.OK != 120 || total.Errors["ALREADY_EXISTS"] != 60 || s.Flows["life"].OK != 120 {
		t.Errorf("after 40s, the total is %+v", total)
	}
	if ok, failed := between(s, 0, time.Hour); ok != 201 || failed != 99 || len(s.Timeline) != 10 {
		t.Errorf("the timeline has %d ok and %d failed in %d buckets", ok, failed, len(s.Timeline))
	}
}

func TestLatencyRunsFromTheDueTimeToTheLastStep(t *testing.T) {
	s := simulate(t, oneFlow+"profile: {jitter: 0}", "10s", "", 1, "create: c, pause: 20s, create: c")
	// Each commit is 1.405 ms of work, 9 of replication, 5 of commit wait and 1 of network.
	if latency := s.Total.Latency; s.Total.OK != 10 || *latency.Max != 20_032.81 || *latency.P50 != *latency.Max {
		t.Errorf("%d succeeded, p50 %v, max %v", s.Total.OK, *latency.P50, *latency.Max)
	}
}

func TestWritesPastFirestoresLimitsFail(t *testing.T) {
	for want, test := range map[string][2]string{
		"The value of property \"a\" is longer than 1048487 bytes.": {"fields: {a: {text: 1048488}}", "create: c"},
		"Transaction too big. Decrease transaction size.":           {"fields: {a: {text: 1000000}}", "batch: [{create: c, repeat: 11}]"},
		"Index entry is too large.":                                 {"fields: {a: {text: 1500}, b: {text: 1500}, c: {text: 1500}, d: {text: 1500}, e: {text: 1500}, f: {text: 1500}}", "create: c"},
		"too many index entries for entity /c/x":                    {"id: {const: x}, fields: {a: {array: auto, length: 39999}}", "create: c"},
		"No document to update: c/x":                                {"", "{update: c, pick: {id: x}, set: {a: 1}}"},
		"Document 'c/x' cannot be written because its size (1,048,577 bytes) exceeds the maximum allowed size of 1,048,576 bytes.": {"id: {const: x}, fields: {a: {bytes: 1048000}, b: {bytes: 521}}", "create: c"},
	} {
		s := simulate(t, oneFlow+`indexes: {indexes: [{collectionGroup: c, fields: [{fieldPath: a, order: ASCENDING}, {fieldPath: b, order: ASCENDING},
  {fieldPath: c, order: ASCENDING}, {fieldPath: d, order: ASCENDING}, {fieldPath: e, order: ASCENDING}, {fieldPath: f, order: ASCENDING}]}]}`, "1s", test[0], 1, test[1])
		if messages := s.Total.Messages; messages["INVALID_ARGUMENT"]+messages["NOT_FOUND"] != want || s.Rows.DocumentWrites > 0 {
			t.Errorf("got %v and %d writes, want %s", messages, s.Rows.DocumentWrites, want)
		}
	}
}

const twoCollections = `
duration: 2m
warm: true
collections: {c: {fields: {` + withTimestamp + `}}, d: {preload: 3000, pick: zipfian, fields: {` + fiveFields + `}}}
flows: {f: {rate: 650, steps: [create: c]}, g: {rate: 40, steps: [update: d]}}`

const queriedCollection = `
duration: 2m
profile: {ttl_delay: 10s}
indexes:
  indexes: [{collectionGroup: c, queryScope: COLLECTION_GROUP, fields: [{fieldPath: k, order: ASCENDING}, {fieldPath: at, order: DESCENDING}]}]
  fieldOverrides: [{collectionGroup: c, fieldPath: e, ttl: true, indexes: []}]
collections: {p: {preload: 5}, p/*/c: {preload: 500, fields: {k: {int: [1, 20]}, at: now, e: {maybe: {now: 30s}}}}}
flows:
  write: {rate: 300, steps: [create: p/*/c]}
  read:
    rate: 40
    steps:
      - {query: c, group: true, where: [k, in, [{int: [1, 20]}, 3]], order_by: at desc, limit: 5}
      - {query: p/*/c, order_by: at, offset: 3, limit: 5, stale: 5s}
      - count: p/*/c`

func TestKeepingEveryDocumentChangesNothing(t *testing.T) {
	for _, text := range []string{twoCollections, queriedCollection} {
		kept := parse(t, text)
		if !slices.ContainsFunc(kept.Collections, func(c *scenario.Collection) bool { return c.LastID() == "c" && !c.Revisits }) {
			t.Fatal("the collection is kept anyway")
		}
		for _, c := range kept.Collections {
			c.Revisits = true
		}
		if lean := run(t, parse(t, text)); lean.Summary.Total.Failed > 0 || !reflect.DeepEqual(lean, run(t, kept)) {
			t.Errorf("the runs differ, or fail with %v, for%s", lean.Summary.Total.Messages, text)
		}
	}
}

func TestHeatmapsConserveRowsAndAreFinerThanSplits(t *testing.T) {
	result := run(t, parse(t, twoCollections))
	wantNoFailures(t, &result.Summary)
	heat, rows := result.Detail.Heat, result.Summary.Rows
	for table, want := range map[keyviz.Table]int64{keyviz.Documents: rows.DocumentWrites, keyviz.Indexes: rows.IndexWrites} {
		for _, limit := range []int{8, 40, keyviz.MaxRows} {
			matrix, total := heat.Matrix(result.Detail.Spaces, table, limit, []string{"c (at asc)"}), int64(0)
			for _, value := range matrix.Plane(keyviz.Count, keyviz.Writes, keyviz.Arrivals) {
				total += int64(value)
			}
			count, splits := len(matrix.Rows), len(matrix.Bands)
			for cell, cuts := range matrix.Plane(keyviz.Count, keyviz.Split) {
				if cell%matrix.Columns == matrix.Columns-1 {
					splits += int(cuts)
				}
			}
			if total != want || count > limit || limit == keyviz.MaxRows && count <= splits {
				t.Errorf("table %v in %d of %d rows, on %d splits: total %d, want %d", table, count, limit, splits, total, want)
			}
		}
	}
}

func TestAnInterruptedRunKeepsWhatItGathered(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result, err := analyzer.Simulate(ctx, parse(t, twoCollections), analyzer.Options{Progress: func(now time.Duration) {
		if now == 45*time.Second {
			cancel()
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	s := &result.Summary
	if ok, _ := between(s, 0, time.Hour); !s.Interrupted || int(s.Duration) != 45 || s.Total.OK != 45*690 || ok != s.Total.OK || s.Findings[0].Rule != "sequential-index" {
		t.Errorf("interrupted %v at %v s with %d ok, %d in the timeline, and findings %v", s.Interrupted, s.Duration, s.Total.OK, ok, s.Findings)
	}
}

func TestARecordingCountsAnAbortedTransactionOnlyOnItsLastAttempt(t *testing.T) {
	recording := analyzer.NewRecording("test", model.Regional, evidence.Setting{Indexes: &index.Config{}}, false)
	for _, willRetry := range []bool{true, true, false} {
		event := &trace.Event{Op: trace.Commit, Status: trace.Status{Code: trace.Aborted}}
		event.WillRetry = willRetry
		recording.Observe(event)
	}
	run, err := recording.Finish(time.Second, nil)
	if err != nil || run.Summary.Total.Failed != 1 {
		t.Errorf("got %+v, %v", run.Summary.Total, err)
	}
}

func TestListenersThatStayOpenPayForTheirFirstResultsOnceAMonth(t *testing.T) {
	s := simulate(t, `
duration: 10s
collections: {c: {preload: 20}, other: {}}
flows: {f: {rate: 1, steps: [create: other]}}
listeners: {l: {query: c, count: 5}}`)
	if s.Billing.Reads != 100 || s.Billing.Month.Reads != 100 {
		t.Errorf("%d reads in the run, and %d in a month", s.Billing.Reads, s.Billing.Month.Reads)
	}
}
