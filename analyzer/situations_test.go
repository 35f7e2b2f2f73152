package analyzer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/traffic"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/random"
)

// These are troubles that Firestore's users have had, and what they needed to be told.

func wantWorst(t *testing.T, s *record.Summary, want string, says ...string) {
	t.Helper()
	if len(s.Findings) == 0 {
		t.Fatalf("no finding, want %s", want)
	}
	f := s.Findings[0]
	text := fmt.Sprintf("%s %s %s: %s\n%s", f.Severity, f.Rule, f.Subject(), f.Message, f.Fix)
	if !strings.HasPrefix(text, want+":") || slices.ContainsFunc(says, func(part string) bool { return !strings.Contains(text, part) }) {
		t.Errorf("want %s with %q, and the worst of %q is:\n%s", want, says, findings(s, rules.Note), text)
	}
}

func TestSituationsInScenarios(t *testing.T) {
	for name, test := range map[string]struct {
		scenario, want string
		says           []string
	}{
		"thousands of adds at once": {`
duration: 30s
collections: {imports: {fields: {n: {int: [1, 9]}}}}
flows: {add: {rate: {stages: [{rate: 6000, for: 1s}]}, steps: [create: imports]}}`,
			"error ramp-too-fast imports", []string{"a cold range, not a lock conflict", "Begin at 500"}},
		"a counter for every notification": {`
duration: 1m
collections: {campaigns: {id: {sequence: "spring%d"}, preload: 1, fields: {opens: 0}}}
flows: {open: {rate: 90, steps: [{update: campaigns, set: {opens: {increment: 1}}}]}}`,
			"error hot-document campaigns", []string{"campaigns/spring1", "90 writes a second", " or more documents"}},
		"reading every shard before adding to one": {`
duration: 1m
collections: {shards: {preload: 30, fields: {n: 0}}}
flows: {add: {rate: 100, steps: [transaction: [query: shards, {update: shards, pick: uniform, set: {n: {increment: 1}}}]]}}`,
			"error large-transaction-read shards", []string{"locked 30 documents", "with the query shards", "outside the transaction"}},
		"locks named by URL": {`
duration: 1m
warm: true
collections: {locks: {id: {sequence: "https:api.example.com:repos:%d"}, preload: 60}}
flows: {lock: {rate: 560, steps: [set: locks]}}`,
			"warning hot-range locks", []string{"begin with locks/https:api.example.com:repos:", "100% of those", "hash"}},
		"a server timestamp on every update": {`
duration: 1m
warm: true
collections: {profiles: {preload: 20000}}
flows: {touch: {rate: 600, steps: [{update: profiles, set: {updatedAt: now}}]}}`,
			"error sequential-index profiles.updatedAt", []string{`"fieldPath": "updatedAt", "indexes": []`, "composite index with a user"}},
		"a large nested map": {`
duration: 10s
collections: {components: {fields: {name: auto, story: {map: {title: auto, nodes: {map_of: {map: {x: 1, y: 2}}, length: 7000}}}}}}
flows: {sync: {rate: 0.2, steps: [create: components]}}`,
			"error index-entry-limit components.story.nodes", []string{"over 40,000 are refused", `"fieldPath": "story.nodes", "indexes": []`}},
		"a list that grows in one document": {`
duration: 20s
collections: {tokens: {preload: 1, fields: {postings: {array: auto, length: 25000}}}}
flows: {index: {rate: 0.2, steps: [{update: tokens, set: {postings: {array_union: {array: auto, length: 500}}}}]}}`,
			"warning index-entry-limit tokens.postings", []string{"over 40,000", "that write added 500", "room for 25 more"}},
		"a backfill paged by offset": {`
duration: 10s
collections: {records: {preload: 20000}}
flows: {backfill: {rate: 0.1, steps: [{query: records, limit: 250, pages: 80, page_by: offset}]}}`,
			"warning offset-pagination records", []string{"40.5 reads a document, and that grows", "200,000 documents would be billed 80,100,000 reads ($24.03)", "cursor"}},
	} {
		t.Run(name, func(t *testing.T) { wantWorst(t, simulate(t, "%s", test.scenario), test.want, test.says...) })
	}
}

// analyzeLog analyses an access log of count lines, evenly spread over some time. line gives all but the time.
func analyzeLog(t *testing.T, count int, over time.Duration, line func(i int, id string) string) *record.Summary {
	t.Helper()
	var log strings.Builder
	ids := random.Stream(1)
	for i := range count {
		when := time.Date(2026, 5, 1, 10, 0, 0, 0, time.UTC).Add(over * time.Duration(i) / time.Duration(count))
		fmt.Fprintf(&log, "{\"time\": %q, %s}\n", when.Format(time.RFC3339Nano), line(i, fmt.Sprintf("%xz", ids.Below(1<<62))))
	}
	path := filepath.Join(t.TempDir(), "access.jsonl")
	if err := os.WriteFile(path, []byte(log.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return &analyze(t, path).Summary
}

func analyze(t testing.TB, paths ...string) *record.Run {
	t.Helper()
	in, err := traffic.Open(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	result, err := analyzer.Analyze(t.Context(), in, analyzer.Analysis{Location: model.Regional})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func failing(fails bool) string { return map[bool]string{true: `, "error": "ABORTED"`}[fails] }

func TestABurstOfAddsInALogIsAColdRange(t *testing.T) {
	s := analyzeLog(t, 6000, time.Second, func(i int, id string) string {
		return `"op": "create", "path": "imports/` + id + `"` + failing(i > 4000)
	})
	wantWorst(t, s, "error ramp-too-fast imports", "a cold range, not a lock conflict")
}

func TestACounterInALogIsNamed(t *testing.T) {
	s := analyzeLog(t, 6000, time.Minute, func(i int, _ string) string { return `"op": "update", "path": "stats/opens"` + failing(i%3 == 0) })
	wantWorst(t, s, "error hot-document stats", "stats/opens", "100 writes a second", "17 or more documents")
}

func TestATimestampInALogIsFoundAndNotShown(t *testing.T) {
	s := analyzeLog(t, 18000, 30*time.Second, func(i int, id string) string {
		return fmt.Sprintf(`"op": "set", "path": "orders/%s", "fields": {"at": "secret-%08d"}`, id, i)
	})
	wantWorst(t, s, "error sequential-index orders.at", "600 writes a second")
	if text := fmt.Sprint(s.Findings); strings.Contains(text, "secret") {
		t.Error("a string value is in", text)
	}
}

func TestAHealthyLogIsCleanFromItsFirstLine(t *testing.T) {
	s := analyzeLog(t, 40000, 20*time.Second, func(i int, id string) string {
		return `"op": "` + []string{"create", "update", "get"}[i%3] + `", "path": "orders/` + id + `"` + failing(i%2000 == 0)
	})
	wantFindings(t, s, rules.Note)
	if s.Total.Latency.P99 != nil || s.Total.Failed != 20 || s.Billing.Reads+s.Billing.Writes != 39980 {
		t.Errorf("total %+v, bill %+v", s.Total, s.Billing.Charges)
	}
}
