package document_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
)

func TestDocumentedSizes(t *testing.T) {
	name := document.NameOf("users/jeff/tasks/my_task_id")
	for what, sizes := range map[string][2]int{
		"name":         {name.Size(), 44},
		"parent":       {document.NameOf("users/jeff").Size(), 27},
		"escaped name": {document.NameOf("a/\x00\x01\x01").Size(), 22},
		"null":         {Value(nil).Size(), 1},
		"double":       {Value(1.5).Size(), 8},
		"timestamp":    {Value(time.Unix(0, 0)).Size(), 8},
		"geo point":    {Value(Geo{}).Size(), 16},
		"string":       {Value("é").Size(), 3},
		"bytes":        {Value([]byte{1, 2}).Size(), 2},
		"reference":    {Value(Ref("users/jeff")).Size(), 27},
		"array":        {Value(A{1, "a", true}).Size(), 11},
		"vector":       {Value(Vector{1, 2, 3}).Size(), 24},
		"map":          {Value(M{"a": 1}).Size(), 42},
	} {
		if sizes[0] != sizes[1] {
			t.Errorf("%s has %d bytes, want %d", what, sizes[0], sizes[1])
		}
	}
}

func TestNameRules(t *testing.T) {
	long := strings.Repeat("x", 1500)
	for path, valid := range map[string]bool{
		"a/b": true, "a/__b": true, "a/...": true, "a/" + long: true, strings.Repeat("a/b/", 99) + "a/b": true,
		"a/": false, "a/.": false, "a/..": false, "a/__b__": false, "a/\xff": false, "a/" + long + "x": false,
		strings.Repeat("a/b/", 100) + "a/b": false, strings.Repeat("a/"+long+"/", 4) + "a/" + long: false,
	} {
		if err := document.NameOf(path).Check(); (err == nil) != valid {
			t.Errorf("%.30q: %v", path, err)
		}
	}
}

func TestParseFieldPath(t *testing.T) {
	for text, want := range map[string]document.FieldPath{
		"a": {"a"}, "a.b_2": {"a", "b_2"}, "`2`": {"2"}, "a.`b.c`.d": {"a", "b.c", "d"}, "`a\\`b`": {"a`b"}, "first-name": {"first-name"},
		"": nil, "a.": nil, ".a": nil, "a..b": nil, "`a": nil, "`a`b": nil, "``": nil, "a`b`": nil,
	} {
		if got, err := document.ParseFieldPath(text); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func FuzzParseFieldPath(f *testing.F) {
	f.Add("a.`b\\`.c`.d")
	f.Fuzz(func(t *testing.T, text string) {
		path, err := document.ParseFieldPath(text)
		if again, _ := document.ParseFieldPath(path.String()); err == nil && !slices.Equal(again, path) {
			t.Errorf("%q reads as %q, is written %s, and then reads as %q", text, path, path, again)
		}
	})
}

func TestEdits(t *testing.T) {
	edit := func(path string, action document.Action, operand any) document.Edit {
		return document.Edit{Path: strings.Split(path, "."), Action: action, Operand: Value(operand)}
	}
	for name, test := range map[string]struct {
		before, after M
		edits         []document.Edit
	}{
		"assign among others":    {M{"a": 1, "c": 3, "e": 5}, M{"a": 1, "b": 2, "c": "x", "e": 5}, []document.Edit{edit("b", document.Assign, 2), edit("c", document.Assign, "x")}},
		"assign inside a map":    {M{"m": M{"a": 1}}, M{"m": M{"a": 1, "b": 2}}, []document.Edit{edit("m.b", document.Assign, 2)}},
		"a scalar becomes a map": {M{"m": 1}, M{"m": M{"a": M{"b": 2}}}, []document.Edit{edit("m.a.b", document.Assign, 2)}},
		"remove":                 {M{"a": 1, "m": M{"b": 2}}, M{"m": M{}}, []document.Edit{edit("a", document.Remove, nil), edit("m.b", document.Remove, nil)}},
		"remove what is absent":  {M{"a": 1}, M{"a": 1}, []document.Edit{edit("a.b", document.Remove, nil), edit("m.b", document.Remove, nil)}},
		"increment":              {M{"a": 1, "b": 1, "c": "x"}, M{"a": 3, "b": 1.5, "c": 2, "d": 2}, []document.Edit{edit("a", document.Increment, 2), edit("b", document.Increment, 0.5), edit("c", document.Increment, 2), edit("d", document.Increment, 2)}},
		"increment saturates":    {M{"a": math.MaxInt64, "b": math.MinInt64}, M{"a": math.MaxInt64, "b": math.MinInt64}, []document.Edit{edit("a", document.Increment, 1), edit("b", document.Increment, -1)}},
		"maximum and minimum":    {M{"a": 3, "b": 3, "c": 3}, M{"a": 4.5, "b": 3, "c": 3}, []document.Edit{edit("a", document.Maximum, 4.5), edit("b", document.Minimum, 9), edit("c", document.Maximum, 3.0)}},
		"union":                  {M{"a": A{1, 1, 2}, "b": 7}, M{"a": A{1, 1, 2, 3}, "b": A{1}}, []document.Edit{edit("a", document.ArrayUnion, A{2.0, 3, 3}), edit("b", document.ArrayUnion, A{1})}},
		"array remove":           {M{"a": A{1, 2, 1.0}}, M{"a": A{2}, "b": A{}}, []document.Edit{edit("a", document.ArrayRemove, A{1}), edit("b", document.ArrayRemove, A{1})}},
	} {
		if got := document.AppendEdited(nil, Fields(test.before), test.edits); !bytes.Equal(got, Fields(test.after)) {
			text, _ := document.KeyText(document.AppendKey(nil, document.AppendPayload(nil, document.Map, got)))
			t.Errorf("%s gives %s, want %v", name, text, test.after)
		}
	}
}
