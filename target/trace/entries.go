package trace

import (
	"maps"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
)

// CountEntries sets Entries and Widest from the document as the write leaves it. It uses census as scratch space.
func (w *Write) CountEntries(census *keyspace.Mutation, c *keyspace.Collection, name document.Name) {
	census.Reset()
	census.Add(c, name, keyspace.Content{}, keyspace.Content{Fields: w.Fields, Exists: true})
	if w.Entries = len(census.Rows) - 1; w.Entries <= document.MaxEntries/2 {
		return
	}
	counts := map[*keyspace.Space]int{}
	for i := 1; i < len(census.Rows); i++ {
		counts[census.Rows[i].Space]++
	}
	for left := w.Entries; left > document.MaxEntries/2; {
		field := widestField(counts, left)
		w.Widest, left = append(w.Widest, field), left-field.Entries
		maps.DeleteFunc(counts, func(space *keyspace.Space, _ int) bool { return space.Index.MainField().HasPrefix(field.Path) })
	}
}

// widestField returns the deepest field that has over half of the entries, or
// else the top-level field that has most.
func widestField(counts map[*keyspace.Space]int, total int) FieldEntries {
	widest := FieldEntries{Entries: total}
	for {
		byName := map[string]int{}
		for space, count := range counts {
			if path := space.Index.MainField(); len(path) > len(widest.Path) && path.HasPrefix(widest.Path) {
				byName[path[len(widest.Path)]] += count
			}
		}
		if len(byName) == 0 {
			return widest
		}
		best := slices.MaxFunc(slices.Sorted(maps.Keys(byName)), func(a, b string) int { return byName[a] - byName[b] })
		if len(widest.Path) > 0 && byName[best] <= total/2 {
			return widest
		}
		widest = FieldEntries{Path: append(widest.Path, best), Entries: byName[best]}
	}
}
