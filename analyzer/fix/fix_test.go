package fix_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer/capacity"
	"github.com/firedrill/firedrill/analyzer/fix"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/workloads/scenario"
)

const (
	events = "collections: {events: {fields: {at: now, kind: {one_of: [a, b]}, user: {int: [1, 5000]}}}}\nflows:\n  track: {rate: 800, steps: [create: events]}\n"
	stats  = "collections: {stats: {id: {const: all}, preload: 1, fields: {n: 0}}}\nflows:\n"
	add    = "{update: stats, set: {n: {increment: 1}}}"
)

func TestAStepBesideTheLimitLeavesItWhereAWholeSearchFindsIt(t *testing.T) {
	s, err := scenario.Parse("test.yaml", []byte(`duration: 20s
warm: true
collections: {events: {fields: {at: now}}, c: {preload: 50, fields: {n: auto}}}
flows:
  track: {rate: 800, steps: [create: events]}
  rare: {rate: 0, steps: [{query: events, order_by: at, limit: 5}]}
  page: {rate: 5, steps: [{query: c, limit: 5, offset: 20}]}
`), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	result, err := fix.Apply(t.Context(), s, fix.Options{Options: capacity.Options{MaxRate: 1500}, Target: 700})
	if err != nil {
		t.Fatal(err)
	}
	c := result.After.Summary.Capacity
	if len(c.Remedies) != 2 || !c.Limited || c.MaxRate != 1500 || c.Rate < 800 {
		t.Fatalf("the capacity is %+v", c)
	}
	if shard, page := c.Remedies[0], c.Remedies[1]; shard.After.Rate != c.Rate || page.Before.Rate != c.Rate || page.After.Rate != c.Rate {
		t.Errorf("the steps are %+v and %+v, and the answer %v", shard.After, page.After, c.Rate)
	}
}

func TestRemedies(t *testing.T) {
	for name, c := range map[string]struct {
		text   string
		titles []string
		// has is text that the fixed scenario, its indexes or the advice must hold; with a ! in front, must not.
		has []string
	}{
		"an index that nothing needs": {events, []string{"Drop the unused indexes of events.at"}, []string{`"fieldPath": "at", "indexes": []`, "!shard"}},
		"a composite index stays": {events + "  mine: {rate: 1, steps: [{query: events, where: [user, ==, 7], order_by: at, limit: 5}]}",
			[]string{"Drop the unused indexes of events.at"}, []string{`{"fieldPath": "user", "order": "ASCENDING"}, {"fieldPath": "at"`}},
		"a query too rare to be seen": {events + "  rare: {rate: 0, steps: [{query: events, order_by: at desc, limit: 5}]}",
			[]string{"Shard events.at 3 ways"}, []string{"[shard, in, [1, 2, 3]]", `where("shard", "in", [1, 2, 3])`}},
		"a listener, with a filter of its own": {events + "listeners: {l: {query: events, where: [at, '>', {now: 1h}], limit: 5}}",
			[]string{"Shard events.at 3 ways"}, []string{`[[shard, in, [1, 2, 3]], [at, ">", {now: 1h}]]`}},
		"a query that cannot take another filter": {events + "  odd: {rate: 0, steps: [{query: events, where: [at, not-in, [1]], limit: 5}]}",
			nil, []string{"left undone", "!shard, in"}},
		"a map that is queried by any of its keys": {"collections: {c: {fields: {tags: {map_of: bool, keys: auto, length: 120}}}}\nflows:\n" +
			"  f: {rate: 5, steps: [create: c]}\n  q: {rate: 0, steps: [{query: c, where: [tags.red, ==, true], limit: 5}]}",
			nil, []string{"may ask for any key", `!"fieldPath": "tags`}},
		"sequential IDs": {"collections: {c: {id: ulid}}\nflows: {f: {rate: 800, steps: [create: c]}}", []string{"Scatter the IDs in c"}, []string{"id: auto"}},
		"a sweep": {"collections: {c: {preload: 30000}}\nflows: {f: {rate: 800, steps: [{delete: c, pick: key_order}]}}",
			[]string{"Work through c in scattered order"}, []string{"pick: in_order"}},
		"a counter": {stats + "  add: {rate: 99, steps: [{transaction: [get: stats, " + add + "]}]}\n  show: {rate: 1, steps: [get: stats]}",
			[]string{"Shard the counter"}, []string{"{query: stats/all/stats_shards}", "!get: stats", `"collectionGroup": "stats_shards", "fieldPath": "*"`}},
		"a queue": {"collections: {jobs: {preload: 20000, fields: {n: auto}}}\nflows: {work: {rate: 4, steps: [{query: jobs, order_by: n, limit: 100, then: delete}]}}",
			[]string{"Read the queue jobs from a cursor"}, []string{"cursor: true"}},
		"offsets": {"collections: {c: {preload: 500, fields: {n: auto}}}\nflows: {f: {rate: 1, steps: [{query: c, limit: 5, pages: 5, page_by: offset}]}}",
			[]string{"Page through c with a cursor"}, []string{"page_by: cursor"}},
		"a missing index": {"indexes: {}\ncollections: {c: {preload: 9, fields: {a: 1, b: 1}}}\nflows: {f: {rate: 1, steps: [{query: c, where: [a, ==, 2], order_by: b}]}}",
			[]string{"Add the indexes"}, []string{`{"fieldPath": "a", "order": "ASCENDING"}, {"fieldPath": "b"`}},
		"a jump": {"collections: {c: {}}\nflows: {f: {rate: {stages: [{rate: 1, for: 10s}, {rate: 1100}]}, steps: [create: c]}}",
			[]string{"Ramp up the traffic to c"}, []string{"{ramp: 500/50/5, to: 1100}", "duration: 11m10s"}},
		"comments and shared parts survive": {"# mine\ncollections:\n  a: {fields: &f {at: now}} # also mine\n  b: {fields: *f}\n" +
			"flows: {f: {rate: 1, steps: [{get: a, pick: new}]}}", nil, []string{"# mine", "# also mine", "Nothing was changed"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := scenario.Parse("test.yaml", []byte("duration: 20s\nwarm: true\n"+c.text), scenario.Options{})
			if err != nil {
				t.Fatal(err)
			}
			result, err := fix.Apply(t.Context(), s, fix.Options{Options: capacity.Options{MaxRate: 1000}})
			if err != nil {
				t.Fatal(err)
			}
			after := &result.After.Summary
			all := string(result.Scenario) + string(result.After.Indexes.File()) + strings.Join(after.Notes, "\n")
			var titles []string
			for _, remedy := range after.Capacity.Remedies {
				titles, all = append(titles, remedy.Title), all+strings.Join(remedy.Application, "\n")
			}
			if !slices.EqualFunc(titles, c.titles, strings.HasPrefix) {
				t.Errorf("the remedies are %q, want %q", titles, c.titles)
			}
			for _, want := range c.has {
				if text, absent := strings.CutPrefix(want, "!"); strings.Contains(all, text) == absent {
					t.Errorf("wanted %s in:\n%s", want, all)
				}
			}
			// A queue still deletes in order, which has no remedy.
			if c.titles != nil && (after.Capacity.Limited && name != "a queue" || after.Count(rules.Error) > 0 || after.Total.Failed > 0) {
				t.Errorf("afterwards the limit is %+v, and the findings %+v", after.Capacity.Limit, after.Findings)
			}
		})
	}
}
