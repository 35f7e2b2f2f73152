package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/target/random"
)

func TestATreeBehavesAsASortedList(t *testing.T) {
	stream, entries := random.Stream(1), newTree()
	var want []string
	anyKey := func() string { n := stream.Below(3000); return fmt.Sprint(n, strings.Repeat("x", n%40)) }
	for step := range 60_000 {
		key := anyKey()
		// It fills, drains and fills again, so that pages split, empty and are compacted.
		switch at, present := slices.BinarySearch(want, key); {
		case present:
			if entry, found := entries.delete(key); !found || entry.Added != time.Duration(len(key)) || (entry.Record != nil) != (len(key) > 30) {
				t.Fatalf("deleting %q gives %+v, %v", key, entry, found)
			}
			want = slices.Delete(want, at, at+1)
		case step/20_000 != 1:
			entry := Entry{Key: key, Added: time.Duration(len(key))}
			if len(key) > 30 {
				entry.Record = &Record{}
			}
			entries.insert(entry)
			want = slices.Insert(want, at, key)
		}

		p, from, end, n := position{tree: entries}, anyKey(), anyKey(), stream.Below(2000)
		first, _ := slices.BinarySearch(want, from)
		last, _ := slices.BinarySearch(want, end)
		p.seek(from)
		passed := p.skip(n, end)
		if next := first + passed; passed != max(min(n, last-first), 0) || (p.page == nil) != (next == len(want)) || p.page != nil && p.entry().Key != want[next] {
			t.Fatalf("step %d: from %q to %q passed %d of %d", step, from, end, passed, n)
		}
	}
}
