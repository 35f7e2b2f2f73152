package main

import (
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// No flow's starts divide by four, and two share a sequence.
const shardedLoad = `
duration: 3s
collections:
  events: {fields: {at: now}}
  orders: {id: {sequence: "order%05d"}, preload: 10}
  users: {id: uuid4, preload: 10}
  users/*/visits: {}
flows:
  write: {rate: 2000, steps: [{create: events}]}
  order: {rate: 7, steps: [{batch: [{create: orders, repeat: 3}]}, {create: users/*/visits}]}
  maybe: {rate: 11, steps: [{create: orders, chance: 0.5}]}
listeners:
  board: {count: 6, query: orders}
gates: [findings.error == 0]
`

func TestFourShardsMergedAreOneRun(t *testing.T) {
	t.Parallel()
	created := map[string]map[string]int{"whole": {}, "sharded": {}}
	address, stop := serveInProcess(func(event *trace.Event) {
		for i := 0; event.Applied() && i < len(event.Writes); i++ {
			row := event.Writes[i].Rows[0]
			if path := row.Space.Name(row.Key).Segments(); len(path) > 2 && row.Change == keyspace.Insert {
				created[path[1]][strings.Join(path[2:], "/")]++
			}
		}
	})
	volume, file := t.TempDir(), scenarioFile(t, shardedLoad)
	merging := launch(t, nil, "merge", volume, "--wait", "5m")
	unsharded := sendTo(t, address, shardedLoad, "--run-id", "whole")
	var shards []*process
	for i := range 4 {
		env := []string{"JOB_COMPLETION_INDEX=" + strconv.Itoa(i), "FIREDRILL_SHARDS=4"}
		if i%2 == 1 {
			env = []string{"CLOUD_RUN_TASK_INDEX=" + strconv.Itoa(i), "CLOUD_RUN_TASK_COUNT=4"}
		}
		shards = append(shards, launch(t, env, "run", file, "--endpoint", address, "--max-lag", "1m", "--run-id", "sharded", "--out", volume))
	}
	var parts []*record.Summary
	for i, shard := range shards {
		shard.out = filepath.Join(volume, fmt.Sprint("shard-", i))
		parts = append(parts, shard.exits(0).summary())
	}
	whole, merged := unsharded.exits(1).summary(), merging.exits(1).summary()
	stop()

	for name, want := range whole.Flows {
		if got := merged.Flows[name]; got.Scheduled != want.Scheduled || got.OK != want.Scheduled {
			t.Errorf("%s has %+v merged, and %+v unsharded", name, got, want)
		}
	}
	if !maps.Equal(created["sharded"], created["whole"]) || len(created["whole"]) < 6100 {
		t.Errorf("the shards created %d documents, and one process %d, not all the same", len(created["sharded"]), len(created["whole"]))
	}
	if merged.Rows != whole.Rows || merged.Billing.Writes != whole.Billing.Writes || merged.Listeners["board"].Polls != 6 {
		t.Errorf("merged, there are %+v and %d writes; unsharded, %+v and %d", merged.Rows, merged.Billing.Writes, whole.Rows, whole.Billing.Writes)
	}
	// No shard creates enough orders to see that their IDs rise, which unsharded is a note.
	// And on a busy machine any listener can be slow.
	except := []string{"sequential-id", "slow-listener-query"}
	if got, want := findingsOf(merged, except...), findingsOf(whole, except...); !slices.Equal(got, want) ||
		!slices.Contains(got, "error sequential-index events.at") {
		t.Errorf("merged, the findings are %q; unsharded, %q", got, want)
	}
	sum, longest := 0.0, 0.0
	for i, part := range parts {
		if got := findingsOf(part); !slices.Contains(got, "warning sequential-index events.at") || len(part.Gates) > 0 {
			t.Errorf("shard %d has the findings %q and the gates %v", i, got, part.Gates)
		}
		sum, longest = sum+*part.Total.Latency.Mean*float64(part.Total.Scheduled), max(longest, *part.Total.Latency.Max)
	}
	if got := merged.Total.Latency; math.Abs(*got.Mean-sum/float64(merged.Total.Scheduled)) > 0.002 || *got.Max != longest {
		t.Errorf("the merged mean is %v and the maximum %v", *got.Mean, *got.Max)
	}
}
