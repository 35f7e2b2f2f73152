package verdict

import (
	"testing"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
)

func TestEverySourceGetsItsOwnVerdict(t *testing.T) {
	traffic := func(source string, dropped int64, errors map[string]int64) record.Summary {
		total := record.Stats{Scheduled: 1000, Dropped: dropped, Errors: errors}
		for _, count := range errors {
			total.Failed += count
		}
		bucket := record.Bucket{End: 10, OK: 1000 - total.Failed - dropped, Failed: total.Failed, Dropped: dropped}
		return record.Summary{Source: source, Paced: true, Duration: 10, Total: total, Timeline: []record.Bucket{bucket}}
	}
	invalid := traffic(record.Measured, 0, nil)
	invalid.Load = &record.Load{Invalid: "the generator fell behind"}
	search := func(c record.Capacity) record.Summary { return record.Summary{Capacity: &c} }
	limited := record.Ceiling{Rate: 500, Limited: true, Limit: &rules.Finding{Rule: "sequential-id", Collection: "orders"}}

	for _, c := range []struct {
		run  record.Summary
		want Verdict
	}{
		{traffic(record.Simulated, 0, map[string]int64{"NOT_FOUND": 10}),
			Verdict{Bad, "Breaks", "1% of 1,000 starts failed."}},
		{traffic(record.Recorded, 0, map[string]int64{"NOT_FOUND": 10}),
			Verdict{Good, "Holds", "No request failed for load, at up to 100 a second."}},
		{traffic(record.Recorded, 0, map[string]int64{"ABORTED": 10}),
			Verdict{Bad, "Breaks", "1% of 1,000 requests failed."}},
		{traffic(record.Measured, 500, nil),
			Verdict{Bad, "Breaks", "50% of 1,000 starts failed or were dropped."}},
		{invalid,
			Verdict{Bad, "Invalid", "The figures do not measure the database. No start failed, at up to 100 a second."}},
		{search(record.Capacity{Ceiling: limited, Peak: 2000}),
			Verdict{Bad, "Capacity 500/s", "The limit is sequential-id on orders. The scenario asks for 2,000/s."}},
		{search(record.Capacity{Ceiling: limited, Peak: 200}),
			Verdict{Good, "Capacity 500/s", "The limit is sequential-id on orders, at 2.5 times the scenario's 200/s."}},
		{search(record.Capacity{Ceiling: limited, Peak: 2000, TestMix: true}),
			Verdict{Caution, "Capacity 500/s", "The limit is sequential-id on orders."}},
		{search(record.Capacity{Ceiling: record.Ceiling{Limited: true, Broken: []string{"p99 < 1ms"}}}),
			Verdict{Bad, "No capacity", "No rate is low enough, because of the gate p99 < 1ms."}},
	} {
		if got := Of(&c.run); got != c.want {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}
