package keyspace_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/index/indextest"
	"github.com/firedrill/firedrill/target/keyspace"
)

func content(m M) keyspace.Content { return keyspace.Content{Fields: Fields(m), Exists: m != nil} }

// change returns the rows of one write. nil is a document that does not exist.
func change(layout *keyspace.Layout, path string, before, after M) []keyspace.Row {
	var m keyspace.Mutation
	m.Add(layout.Collection(path[:strings.LastIndex(path, "/")]), document.NameOf(path), content(before), content(after))
	return m.Rows
}

func describe(rows []keyspace.Row) (lines []string) {
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%c %s: %s", "+~-"[row.Change], row.Space.Label(), row.Space.KeyText(row.Key)))
	}
	return lines
}

func TestDocumentedEntryCount(t *testing.T) {
	city := M{"city_name": "San Francisco", "temperatures": M{"summer": 67, "winter": 55}, "neighborhoods": A{"Mission", "Downtown", "Marina"}}
	const composites = `indexes:
- {collectionGroup: cities, fields: [{fieldPath: city_name, order: ASCENDING}, {fieldPath: neighborhoods, arrayConfig: CONTAINS}]}
- {collectionGroup: cities, fields: [{fieldPath: city_name, order: DESCENDING}, {fieldPath: neighborhoods, arrayConfig: CONTAINS}]}
`
	const exempt = "fieldOverrides: [{collectionGroup: cities, fieldPath: %s, indexes: []}]"
	for file, want := range map[string]int{
		"{}":       13,
		composites: 19,
		composites + strings.TrimPrefix(composites, "indexes:\n"): 19, // a repeated index exists once
		fmt.Sprintf(exempt, "temperatures"):                       7,
		fmt.Sprintf(exempt, "temperatures.summer"):                11,
		composites + fmt.Sprintf(exempt, `"*"`):                   6,
	} {
		if got := len(change(keyspace.NewLayout(indextest.Must(file)), "cities/SF", nil, city)) - 1; got != want {
			t.Errorf("%d entries, want %d, with\n%s", got, want, file)
		}
	}
}

func TestDocumentedEntrySizes(t *testing.T) {
	layout := keyspace.NewLayout(indextest.Must(`
indexes:
- {collectionGroup: tasks, fields: [{fieldPath: done, order: ASCENDING}, {fieldPath: priority, order: ASCENDING}]}
- {collectionGroup: tasks, queryScope: COLLECTION_GROUP, fields: [{fieldPath: done, order: ASCENDING}, {fieldPath: priority, order: ASCENDING}]}
fieldOverrides:
- {collectionGroup: tasks, fieldPath: "*", indexes: []}
- {collectionGroup: tasks, fieldPath: done, indexes: [{order: ASCENDING}, {order: ASCENDING, queryScope: COLLECTION_GROUP}]}`))
	got := map[string]int32{}
	for _, row := range change(layout, "users/jeff/tasks/my_task_id", nil, M{"type": "Personal", "done": false, "priority": 1, "description": "Learn Cloud Firestore"}) {
		got[row.Space.Label()] = row.Growth
	}
	want := map[string]int32{
		"users/*/tasks": 147, "tasks (done asc)": 109, "tasks (done asc) group": 98,
		"tasks (done asc, priority asc)": 112, "tasks (done asc, priority asc) group": 85,
	}
	if !maps.Equal(got, want) {
		t.Errorf("sizes are %v, want %v", got, want)
	}
}

func TestRowsOfAWrite(t *testing.T) {
	for name, test := range map[string]struct {
		before, after M
		want          string
	}{
		"one changed field is five mutations": {M{"a": 1, "b": 2}, M{"a": 1, "b": 3}, `
			~ u/*/c: u/1/c/x
			- c (b asc): u/1, 2, x
			- c (b desc): u/1, 2, x
			+ c (b asc): u/1, 3, x
			+ c (b desc): u/1, 3, x`},
		"an equal number changes no entry": {M{"a": 1}, M{"a": 1.0}, `
			~ u/*/c: u/1/c/x`},
		"an array changes only its new elements": {M{"t": A{"p", "p"}}, M{"t": A{"p", "q", "q"}}, `
			~ u/*/c: u/1/c/x
			- c (t asc): u/1, ["p", "p"], x
			- c (t desc): u/1, ["p", "p"], x
			+ c (t asc): u/1, ["p", "q", "q"], x
			+ c (t desc): u/1, ["p", "q", "q"], x
			+ c (t contains): u/1, "q", x`},
		"a delete": {M{"a": true}, nil, `
			- u/*/c: u/1/c/x
			- c (a asc): u/1, true, x
			- c (a desc): u/1, true, x`},
	} {
		got := strings.Join(describe(change(keyspace.NewLayout(&index.Config{}), "u/1/c/x", test.before, test.after)), "\n")
		if want := strings.TrimSpace(strings.ReplaceAll(test.want, "\t", "")); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, want)
		}
	}
}

func TestAnUpdateTurnsTheOldEntriesIntoTheNew(t *testing.T) {
	config := indextest.Must(`
indexes:
- {collectionGroup: c, fields: [{fieldPath: a, arrayConfig: CONTAINS}, {fieldPath: b, order: DESCENDING}]}
- {collectionGroup: c, queryScope: COLLECTION_GROUP, fields: [{fieldPath: c.a, order: ASCENDING}, {fieldPath: a, order: ASCENDING}]}
- {collectionGroup: c, fields: [{fieldPath: b, vectorConfig: {dimension: 2}}]}
fieldOverrides:
- {collectionGroup: c, fieldPath: c, indexes: []}
- {collectionGroup: c, fieldPath: c.b, indexes: [{order: DESCENDING, queryScope: COLLECTION_GROUP}]}`)
	rapid.Check(t, func(t *rapid.T) {
		layout, before := keyspace.NewLayout(config), AnyMap(2).Draw(t, "before")
		after := maps.Clone(before)
		maps.Copy(after, AnyMap(2).Draw(t, "changes"))
		delete(after, rapid.SampledFrom([]string{"a", "b", "c", "none"}).Draw(t, "removed"))

		apply := func(entries map[string]bool, rows []keyspace.Row) map[string]bool {
			for _, row := range rows[1:] {
				place := row.Space.Prefix + string(row.Key)
				if entries[place] != (row.Change == keyspace.Delete) {
					t.Fatalf("needless row %s", describe([]keyspace.Row{row}))
				}
				if entries[place] = true; row.Change == keyspace.Delete {
					delete(entries, place)
				}
			}
			return entries
		}
		got := apply(apply(map[string]bool{}, change(layout, "c/x", nil, before)), change(layout, "c/x", before, after))
		if want := apply(map[string]bool{}, change(layout, "c/x", nil, after)); !maps.Equal(got, want) {
			t.Fatalf("%d entries after the update, and %d from scratch", len(got), len(want))
		}
	})
}

func TestMapsKeyedByDataDoNotMakeSpacesWithoutEnd(t *testing.T) {
	layout := keyspace.NewLayout(&index.Config{})
	var rows []keyspace.Row
	for i := range 5000 {
		if rows = change(layout, "c/x", nil, M{"m": M{fmt.Sprint("k", i): M{"n": 1}}}); len(rows) != 7 {
			t.Fatalf("write %d has %d rows, want 7", i, len(rows))
		}
	}
	if want := "+ c (m asc), other fields: k4999.n, 1, x"; !slices.Contains(describe(rows), want) {
		t.Errorf("%q is not among %q", want, describe(rows))
	}
	if len(layout.Spaces()) > 500 {
		t.Errorf("%d spaces", len(layout.Spaces()))
	}
}

func FuzzKeyText(f *testing.F) {
	layout := keyspace.NewLayout(indextest.Must(`indexes: [{collectionGroup: c, queryScope: COLLECTION_GROUP, fields: [{fieldPath: a, order: DESCENDING}, {fieldPath: b, order: ASCENDING}]}]`))
	for _, row := range change(layout, "u/1/c/x", nil, M{"a": "text", "b": A{1}}) {
		f.Add(row.Key)
	}
	f.Fuzz(func(t *testing.T, key []byte) {
		for _, space := range layout.Spaces() {
			if parts := space.Parts(key); len(parts) > 0 && parts[len(parts)-1].End > len(key) {
				t.Errorf("%s reads past the end of %x", space.Label(), key)
			}
		}
	})
}
