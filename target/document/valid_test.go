package document_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
)

func TestOnlyAWholeValueIsValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := Value(Any(3).Draw(t, "value"))
		longer := document.Value(document.AppendNull(v))
		for size := range len(longer) + 1 {
			if got := longer[:size].Valid(); got != (size == len(v)) {
				t.Fatalf("the first %d bytes of %q: valid is %t", size, longer, got)
			}
		}
	})
}

// FuzzValid holds that whatever is valid can be read without a panic.
func FuzzValid(f *testing.F) {
	for _, v := range []any{nil, true, 1, 1.5, time.UnixMicro(1), "a\x00", []byte{1}, Ref("a/b"), Geo{1, 2}, Vector{1, 2}, A{1, M{"a": A{}}}, M{"a": M{"b": 1}, "c": "d"}} {
		f.Add([]byte(Value(v)))
		f.Add([]byte(Fields(M{"a": v})))
	}
	f.Add([]byte(document.NameOf("a/\x01")))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = data[:len(data):len(data)] // so that reading past the end panics
		if v := document.Value(data); v.Valid() {
			readValue(t, v)
		}
		if fields := document.Fields(data); fields.Valid() {
			readFields(t, fields)
		}
		if name := document.Name(data); name.Valid() {
			readName(name)
		}
	})
}

func readValue(t *testing.T, v document.Value) {
	v.Size()
	document.KeyText(document.AppendKey(nil, v))
	document.KeyText(document.AppendIndexKey(nil, v))
	if document.Compare(v, v) != 0 {
		t.Fatalf("%q differs from itself", v)
	}
	if v.Kind() == document.Reference {
		readName(v.Bytes())
	}
	for _, element := range v.Elements().All() {
		readValue(t, element)
	}
	readFields(t, v.Fields())
}

func readFields(t *testing.T, fields document.Fields) {
	path := document.FieldPath{"a", "b"}
	fields.Get(path)
	document.AppendSelected(nil, fields, []document.FieldPath{path})
	document.AppendEdited(nil, fields, []document.Edit{{Path: path, Action: document.Remove}})
	for len(fields) > 0 {
		var value document.Value
		_, value, fields = fields.Next()
		readValue(t, value)
	}
}

func readName(name document.Name) {
	_, _, _ = name.String(), name.Size(), name.Check()
	if len(name) > 0 {
		name.ID()
	}
}
