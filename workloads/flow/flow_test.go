package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// log notes the name of each document written, and the keys of its new entries.
type log struct {
	names, entries []string
	failed         int
}

func (l *log) Request(event *trace.Event) {
	if event.Rehearsal || !event.Applied() {
		return
	}
	for _, write := range event.Writes {
		l.names = append(l.names, write.Rows[0].Space.KeyText(write.Rows[0].Key))
		for _, row := range write.Rows[1:] {
			l.entries = append(l.entries, row.Space.Label()+" "+row.Space.KeyText(row.Key))
		}
	}
}

func (l *log) Result(result *flow.Result) {
	if result.Code != trace.OK {
		l.failed++
	}
}

func (*log) Heard(*flow.Hearing) {}

func (*log) Preloaded(*trace.Write) {}

func (*log) Tick(time.Duration, int) {}

func run(t *testing.T, format string, args ...any) *log {
	t.Helper()
	s, err := scenario.Parse("test.yaml", fmt.Appendf(nil, format, args...), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	l := &log{}
	if _, err := simulate.Run(t.Context(), s, 0, l); err != nil || l.failed > 0 {
		t.Fatalf("%d starts failed; %v", l.failed, err)
	}
	return l
}

func TestTheCurrentDocumentCarriesAcrossSteps(t *testing.T) {
	l := run(t, `
duration: 50s
collections:
  rooms: {preload: 1000}
  rooms/*/messages: {preload: 2000, fields: {room: {id_of: rooms}}}
flows:
  f:
    rate: 1
    steps: [{update: rooms, set: {n: 1}}, create: rooms/*/messages, delete: rooms/*/messages,
            {update: rooms, pick: uniform, set: {n: 2}}, update: rooms/*/messages]`)
	rooms := map[string]bool{}
	for names := range slices.Chunk(l.names, 5) {
		rooms[names[0]], rooms[names[3]] = true, true
		entry := fmt.Sprintf("messages (room asc) %s, %q, %s", names[0], document.NameOf(names[0]).ID(), document.NameOf(names[1]).ID())
		if !strings.HasPrefix(names[1], names[0]+"/messages/") || names[2] != names[1] || !strings.HasPrefix(names[4], names[3]+"/") || !slices.Contains(l.entries, entry) {
			t.Fatalf("one start wrote %q", names)
		}
	}
	if len(rooms) < 85 {
		t.Errorf("100 draws gave %d rooms", len(rooms))
	}
}

func TestPicks(t *testing.T) {
	const picking = "duration: %s\ncollections: {c: {id: {sequence: 8}, preload: %d}}\nflows: {f: {rate: 1, steps: [{%s: c, pick: %s}]}}"
	for pick, want := range map[string]string{
		"in_order": "c/8 c/9 c/10 c/8", "key_order": "c/10 c/8 c/9 c/10", "new": "c/11 c/12 c/13 c/14", "{id: 9}": "c/9 c/9 c/9 c/9",
	} {
		if got := strings.Join(run(t, picking, "4s", 3, "set", pick).names, " "); got != want {
			t.Errorf("%s picks %s, want %s", pick, got, want)
		}
	}
	// The most popular of 1,000 has 13% of the draws.
	for pick, top := range map[string]string{"zipfian": "c/8", "latest": "c/1007"} {
		names := run(t, picking, "2000s", 1000, "set", pick).names
		if count := len(slices.DeleteFunc(names, func(name string) bool { return name != top })); count < 200 || count > 320 {
			t.Errorf("%s picks %s %d times in 2,000", pick, top, count)
		}
	}
	for _, pick := range []string{"uniform", "zipfian", "latest", "in_order", "key_order"} {
		if names := run(t, picking, "300s", 300, "delete", pick).names; len(slices.Compact(slices.Sorted(slices.Values(names)))) != 300 {
			t.Errorf("%s picked a deleted document", pick)
		}
	}
}

func TestChangingOneFlowOrFieldLeavesTheOthersAsTheyWere(t *testing.T) {
	const form = "duration: 20s\ncollections: {c: {fields: {kept: auto, %s}}, d: {}}\nflows: {%s f: {rate: 5, steps: [%s create: c]}}"
	kept := func(l *log) []string {
		return slices.DeleteFunc(l.entries, func(entry string) bool { return !strings.HasPrefix(entry, "c (kept asc)") })
	}
	before := kept(run(t, form, "a: bool", "", ""))
	after := kept(run(t, form, "a: {text: 50}, b: uuid4", "e: {rate: 7, steps: [create: d]},", "create: d,"))
	if len(before) != 100 || !slices.Equal(before, after) {
		t.Errorf("before: %q\nafter: %q", before, after)
	}
}

func TestAWarmStartLeavesTheDataAsPreloaded(t *testing.T) {
	l := run(t, "duration: 10s\nwarm: true\ncollections: {c: {id: {sequence: 1}, preload: 10, fields: {a: 1}}}\nflows: {f: {rate: 1, steps: [{delete: c, pick: in_order}]}}")
	if l.names[0] != "c/1" || len(l.entries) != 20 {
		t.Errorf("deleted %q, with %d index entries", l.names, len(l.entries))
	}
}

func TestPreloadedCollectionsMayReferToEachOther(t *testing.T) {
	l := run(t, `
duration: 1s
collections:
  a: {id: {sequence: "a%%d"}, preload: 1, fields: {other: {id_of: b}}}
  b: {id: {sequence: "b%%d"}, preload: 1, fields: {other: {id_of: a}}}
flows: {f: {rate: 1, steps: [delete: a, delete: b]}}`)
	if l.entries[0] != `a (other asc) "b1", a1` || l.entries[2] != `b (other asc) "a1", b1` {
		t.Errorf("entries are %q", l.entries)
	}
}
