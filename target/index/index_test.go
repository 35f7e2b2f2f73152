package index_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/target/index/indextest"
)

func TestFormsOfAnIndex(t *testing.T) {
	for text, want := range map[string]string{
		`{collectionGroup: c, queryScope: COLLECTION_GROUP, fields: [{fieldPath: a, order: ASCENDING}, {fieldPath: b.c, order: DESCENDING}]}`:          "c (a asc, b.c desc) group",
		`{collectionId: c, fields: [{fieldPath: a, mode: ARRAY_CONTAINS}, {fieldPath: b, mode: DESCENDING}]}`:                                          "c (a contains, b desc)",
		`{collectionGroup: c, _comment: x, density: SPARSE_ALL, fields: [{fieldPath: a, order: DESCENDING}, {fieldPath: __name__, mode: DESCENDING}]}`: "c (a desc)",
		`{collectionGroup: c, fields: [{fieldPath: a, order: DESCENDING}, {fieldPath: __name__, order: ASCENDING}]}`:                                   "c (a desc, __name__ asc)",
		`{collectionGroup: c, fields: [{fieldPath: __name__, order: ASCENDING}, {fieldPath: v, vectorConfig: {dimension: 3, flat: {}}}]}`:              "c (v vector 3)",
		"{collectionGroup: c, fields: [{fieldPath: '`2`', order: ASCENDING}, {fieldPath: t, arrayConfig: CONTAINS}]}":                                  "c (`2` asc, t contains)",
	} {
		for _, file := range []string{"{indexes: [%s]}", "{status: success, result: {indexes: [%s], fieldOverrides: []}}"} {
			config, err := indextest.Parse(fmt.Sprintf(file, text))
			if err != nil || config.Composites[0].String() != want {
				t.Errorf("%s reads as %v, %v; want %s", text, config, err, want)
			}
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	for text, want := range map[string]string{
		`1`:                                "expected a map",
		`[{fields: []}]`:                   "a list of indexes, not an index file",
		`{collectionGroup: c, fields: []}`: "this is one index, not an index file",
		`{firestore: {}}`:                  "this is not an index file",
		`{indexes: [], fieldOverride: []}`: `did you mean "fieldOverrides"?`,
		`{indexes: [{fields: [{fieldPath: a, order: ASCENDING}]}]}`:                                                                 `"collectionGroup" is missing`,
		`{indexes: [{collectionGroup: c, fields: []}]}`:                                                                             "1 to 100 fields",
		`{indexes: [{collectionGroup: c, fields: [{fieldPath: a}]}]}`:                                                               `expected one of "order"`,
		`{indexes: [{collectionGroup: c, fields: [{fieldPath: a, order: ascending}]}]}`:                                             `did you mean "ASCENDING"?`,
		`{indexes: [{collectionGroup: c, fields: [{fieldPath: a, arrayConfig: CONTAINS}, {fieldPath: b, arrayConfig: CONTAINS}]}]}`: "at most one array",
		`{fieldOverrides: [{collectionGroup: c, fieldPath: a}]}`:                                                                    `"indexes" is missing`,
		`{fieldOverrides: [{collectionGroup: c, fieldPath: a, ttl: "true", indexes: []}]}`:                                          "expected true or false",
	} {
		if _, err := indextest.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}

func TestOverridesAreInherited(t *testing.T) {
	config := indextest.Must(`fieldOverrides:
- {collectionGroup: c, fieldPath: m, indexes: []}
- {collectionGroup: c, fieldPath: m.kept, indexes: [{order: DESCENDING, queryScope: COLLECTION_GROUP}]}
- {collectionGroup: w, fieldPath: "*", indexes: []}
- {collectionGroup: w, fieldPath: a, indexes: [{arrayConfig: CONTAINS}]}`)
	const automatic = "[{COLLECTION ASCENDING} {COLLECTION DESCENDING} {COLLECTION CONTAINS}]"
	for field, want := range map[string]string{
		"c.x": automatic, "c.mm": automatic, "other.m": automatic,
		"c.m": "[]", "c.m.x.y": "[]", "c.m.kept": "[{COLLECTION_GROUP DESCENDING}]", "c.m.kept.x": "[{COLLECTION_GROUP DESCENDING}]",
		"w.x": "[]", "w.a.b": "[{COLLECTION CONTAINS}]",
	} {
		path := strings.Split(field, ".")
		if got := fmt.Sprint(config.Singles(path[0], path[1:])); got != want {
			t.Errorf("%s has %s, want %s", field, got, want)
		}
	}
	none := indextest.Must(`fieldOverrides: [{collectionGroup: __default__, fieldPath: "*", indexes: []}]`)
	if got := none.Singles("c", []string{"x"}); len(got) > 0 {
		t.Errorf("with the database's default exempted, a field has %v", got)
	}
}

const everyForm = `{indexes: [
  {collectionGroup: "a\"b", fields: [{fieldPath: t, arrayConfig: CONTAINS}, {fieldPath: x-y, order: DESCENDING}, {fieldPath: __name__, order: ASCENDING}]},
  {collectionGroup: c, queryScope: COLLECTION_GROUP, fields: [{fieldPath: v, vectorConfig: {dimension: 8}}]}],
fieldOverrides: [
  {collectionGroup: c, fieldPath: "*", indexes: []},
  {collectionGroup: c, fieldPath: e, ttl: true, indexes: [{order: ASCENDING}, {arrayConfig: CONTAINS, queryScope: COLLECTION_GROUP}]}]}`

func TestWrittenIndexesReadBack(t *testing.T) {
	config := indextest.Must(everyForm)
	if again := indextest.Must(string(config.File())); !bytes.Equal(again.File(), config.File()) || len(again.Composites)+len(again.Overrides) != 4 {
		t.Errorf("%s\nreads back as\n%s", string(config.File()), again.File())
	}
}

func FuzzRead(f *testing.F) {
	f.Add(everyForm)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := indextest.Parse(text)
		if err != nil {
			return
		}
		for _, definition := range config.Composites {
			for _, field := range definition.Fields {
				if len(field.Path) == 0 || field.Mode == "" {
					t.Errorf("accepted %+v", definition)
				}
			}
		}
	})
}
