package outline_test

import (
	"testing"
	"unicode/utf8"

	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/outline"
)

func read(t *testing.T, text []byte) *outline.Node {
	t.Helper()
	root, err := input.ParseYAML("test.yaml", text)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return outline.Read(root, text)
}

func comments(n *outline.Node) (all string) {
	n.Walk(func(inner *outline.Node) {
		for _, comment := range inner.Comments {
			all += comment + "\n"
		}
	})
	return all
}

func TestBuiltInsSurviveBeingWritten(t *testing.T) {
	for _, name := range catalog.Names() {
		workload, _ := catalog.Get(name)
		before := read(t, workload.Text)
		if after := read(t, before.YAML()); after.String() != before.String() || comments(after) != comments(before) || comments(after) == "" {
			t.Errorf("%s became:\n%s", name, before.YAML())
		}
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{"", "null", "1e5", "0x1f", "5m", "a: b", "- a", "a #b", "<<", "*a", "~", "\"\\", "a\nb\r\t\x00\u2028\U0001F600", "1/2", ".inf", "Infinity"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		got := read(t, outline.Map(text, outline.List(outline.Of(text).Note(text), outline.Map(text, text))).YAML()).Get(text)
		if got == nil || got.Items[0].Kind != input.String || got.Items[0].Text != text || got.Items[1].Get(text).Text != text {
			t.Errorf("%q became %v", text, got)
		}
	})
}
