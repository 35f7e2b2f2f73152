package index_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/index/indextest"
	"github.com/firedrill/firedrill/target/input"
)

const entry = `{"collectionGroup": "old", "fields": [{"fieldPath": "a", "order": "ASCENDING"}, {"fieldPath": "b", "order": "ASCENDING"}]}`

var additions = indextest.Must(`{indexes: [{collectionGroup: new, fields: [{fieldPath: a, order: ASCENDING}, {fieldPath: b, order: DESCENDING}]}],
	fieldOverrides: [{collectionGroup: c, fieldPath: f, indexes: []}]}`)

func parseFile(text string) (*index.Config, error) {
	root, err := input.ParseJSON("f", []byte(text))
	if err != nil {
		return nil, err
	}
	var check input.Checker
	return index.Read(&check, root), check.Err()
}

func TestRemovingKeepsCommentsAndLayout(t *testing.T) {
	// Each case loses its second entry.
	for before, want := range map[string]string{
		"[\n  E,\n  E\n]":                        "[\n  E\n]",
		"[\n  E,\n  E,\n  E\n]":                  "[\n  E,\n  E\n]",
		"[\n  E, // first\n  // second\n  E\n]":  "[\n  E // first\n  // second\n]",
		"[\n  E,\n  /* x */ E, // y\n  E\n]":     "[\n  E,\n  /* x */\n // y\n  E\n]",
		"[\r\n\tE,\r\n\t// gone\r\n\tE,\r\n]":    "[\r\n\tE\r\n\t// gone\r\n]",
		"[E, // a line comment\nE]":              "[E // a line comment\n]",
		"[E /* before the comma */, E /* z */ ]": "[E /* before the comma */ /* z */ ]",
	} {
		file := func(list string) string { return `{"indexes": ` + strings.ReplaceAll(list, "E", entry) + "} // end" }
		config, _ := parseFile(file(before))
		got, err := index.Edit{Remove: []input.Position{config.Composites[1].At}}.Apply("f", []byte(file(before)))
		if squeeze := strings.NewReplacer("*/\n", "*/"); err != nil || squeeze.Replace(string(got)) != squeeze.Replace(file(want)) {
			t.Errorf("%q became %q, %v; want %q", before, strings.ReplaceAll(string(got), entry, "E"), err, want)
		}
	}
}

func TestAddingFollowsTheFilesLayout(t *testing.T) {
	for before, want := range map[string]string{
		`{"indexes": []}`: `{"indexes": [],"fieldOverrides": [{"collectionGroup": "c", "fieldPath": "f", "indexes": []}]}`,
		"{\r\n\t\"fieldOverrides\": [\r\n\t\t// none yet\r\n\t]\r\n}\r\n": "{\r\n\t\"fieldOverrides\": [\r\n\t\t// none yet\r\n\t\t{\r\n\t\t\t\"collectionGroup\": \"c\",\r\n" +
			"\t\t\t\"fieldPath\": \"f\",\r\n\t\t\t\"indexes\": []\r\n\t\t}\r\n\t]\r\n}\r\n",
		`{"fieldOverrides": [{"collectionGroup": "c", "fieldPath": "f", "ttl": true, "indexes": [{"order": "ASCENDING"}]}]}`: `{"fieldOverrides": [{"collectionGroup": "c", "fieldPath": "f", "ttl": true, "indexes": []}]}`,
	} {
		if got, err := (index.Edit{Set: additions.Overrides}).Apply("f", []byte(before)); err != nil || string(got) != want {
			t.Errorf("%q became %q, %v; want %q", before, got, err, want)
		}
	}
}

func TestAnEditKeepsToLinesAndTheirEndings(t *testing.T) {
	before := "{\"indexes\": [\r\n  " + entry + ", // one\r\n  " + entry + " /* two */\r\n]}"
	config, err := parseFile(before)
	if err != nil {
		t.Fatal(err)
	}
	edit := index.Edit{Add: additions.Composites, Remove: []input.Position{config.Composites[1].At}}
	got, err := edit.Apply("f", []byte(before))
	if text := string(got); err != nil || strings.Count(text, "\n") != strings.Count(text, "\r\n") || !strings.Contains(text, "\r\n      \"collectionGroup\": \"new\"") {
		t.Errorf("%q, %v", got, err)
	}
}

var marker = regexp.MustCompile(`keep\d`)

// FuzzEdit removes every index, adds others, and wants the file to mean just that, with its comments.
func FuzzEdit(f *testing.F) {
	f.Add("// keep1\n{\n  \"indexes\": [ // keep2\n    " + entry + ", /* keep3 */\n  ],\n  \"fieldOverrides\": null // keep4\n}")
	f.Add(`{"fieldOverrides": [{"collectionGroup": "c", "fieldPath": "f", "indexes": [{/* keep1 */ "order": "ASCENDING"}]}]}`)
	f.Add("{}")
	f.Fuzz(func(t *testing.T, text string) {
		before, err := parseFile(text)
		if err != nil || strings.Contains(text, `"new"`) {
			return
		}
		edit := index.Edit{Add: additions.Composites, Set: additions.Overrides}
		for _, d := range before.Composites {
			edit.Remove = append(edit.Remove, d.At)
		}
		edited, err := edit.Apply("f", []byte(text))
		if err != nil {
			return // a listing
		}
		after, err := parseFile(string(edited))
		if err != nil || len(after.Composites) != 1 || after.Composites[0].Collection != "new" || len(after.Singles("c", []string{"f"})) != 0 {
			t.Fatalf("%q became %q: %v", text, edited, err)
		}
		for _, comment := range regexp.MustCompile(`(//|/\*) keep\d`).FindAllString(text, -1) {
			if !strings.Contains(string(edited), marker.FindString(comment)) && !strings.Contains(string(before.File()), comment) && strings.Count(text, `"`+"/") == 0 {
				t.Errorf("%q became %q, without %s", text, edited, comment)
			}
		}
	})
}
