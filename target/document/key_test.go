package document_test

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
)

func key(v any) []byte { return document.AppendKey(nil, Value(v)) }

func TestKeysFollowTheDocumentedOrder(t *testing.T) {
	ascending := A{
		nil, false, true,
		math.NaN(), math.Inf(-1), math.MinInt64, -1.5, -1, 0, 0.5, 1, 1 << 53, 1<<53 + 1, float64(1<<53 + 2), math.MaxInt64, float64(1 << 63), math.Inf(1),
		time.UnixMicro(-1), time.UnixMicro(0),
		"", "\x00", "\x01", "A", "a", "a\x00", "ab", "\uffff", "😀",
		[]byte{}, []byte{0}, []byte{255},
		Ref("a/b"), Ref("a/b/c/d"), Ref("a/b-"), Ref("a-/a"),
		Geo{-1, 100}, Geo{0, -1}, Geo{0, 1},
		A{}, A{1, 2, 3}, A{1, 2, 3, 1}, A{2},
		Vector{100}, Vector{1, 2}, Vector{1, 3},
		M{}, M{"a": "aaa", "b": "baz"}, M{"a": "foo", "b": "bar"}, M{"a": "foo", "b": "bar", "c": "qux"}, M{"b": "aaa"},
	}
	for i := 1; i < len(ascending); i++ {
		if bytes.Compare(key(ascending[i-1]), key(ascending[i])) >= 0 {
			t.Errorf("%#v does not sort before %#v", ascending[i-1], ascending[i])
		}
	}
}

// order is Firestore's order, written from its description and not from keys.
func order(a, b any) int {
	rank := func(v any) document.Kind {
		if kind := Value(v).Kind(); kind != document.Double {
			return kind
		}
		return document.Int
	}
	if rank(a) != rank(b) {
		return cmp.Compare(rank(a), rank(b))
	}
	switch a := a.(type) {
	case bool:
		return cmp.Compare(map[bool]int{true: 1}[a], map[bool]int{true: 1}[b.(bool)])
	case int, float64:
		return orderNumbers(a, b)
	case time.Time:
		return a.Compare(b.(time.Time))
	case string:
		return strings.Compare(a, b.(string))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case Ref:
		return slices.Compare(strings.Split(string(a), "/"), strings.Split(string(b.(Ref)), "/"))
	case Geo:
		return cmp.Or(cmp.Compare(a[0], b.(Geo)[0]), cmp.Compare(a[1], b.(Geo)[1]))
	case Vector:
		return cmp.Or(cmp.Compare(len(a), len(b.(Vector))), slices.Compare(a, b.(Vector)))
	case A:
		return slices.CompareFunc(a, b.(A), order)
	case M:
		return slices.CompareFunc(flatten(a), flatten(b.(M)), order)
	}
	return 0
}

func flatten(m M) (pairs A) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		pairs = append(pairs, name, m[name])
	}
	return pairs
}

func orderNumbers(a, b any) int {
	if x, y := Value(a).Float(), Value(b).Float(); math.IsNaN(x) || math.IsNaN(y) {
		return cmp.Compare(x, y)
	}
	exact := func(v any) *big.Float {
		if n, ok := v.(int); ok {
			return new(big.Float).SetInt64(int64(n))
		}
		return big.NewFloat(v.(float64))
	}
	return exact(a).Cmp(exact(b))
}

func TestKeysSortAsValuesDoInBothDirectionsWhateverFollows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(Any(2), 12, 12).Draw(t, "values")
		for _, a := range values {
			if k := key(a); document.KeyLen(string(k)+"more", false) != len(k) || document.KeyLen(string(document.AppendInverted(nil, k))+"more", true) != len(k) {
				t.Fatalf("the end of %#v is not found", a)
			}
			for _, b := range values {
				want := order(a, b)
				if got := bytes.Compare(key(a), key(b)); got != want {
					t.Fatalf("%#v against %#v gives %d, want %d", a, b, got, want)
				}
				left, right := append(document.AppendInverted(nil, key(a)), 0), append(document.AppendInverted(nil, key(b)), 255)
				if got := bytes.Compare(left, right); want != 0 && got != -want {
					t.Fatalf("inverted, %#v against %#v gives %d, want %d", a, b, got, -want)
				}
			}
		}
	})
}

func TestAnIndexHoldsOnlyTheStartOfALongValue(t *testing.T) {
	indexKey := func(v any) []byte { return document.AppendIndexKey(nil, Value(v)) }
	for _, wrap := range []func(string) any{func(s string) any { return s }, func(s string) any { return A{s} }, func(s string) any { return M{"k": s} }} {
		for length, same := range map[int]bool{1400: false, 1500: true} {
			long := strings.Repeat("x", length)
			if got := bytes.Equal(indexKey(wrap(long+"a")), indexKey(wrap(long+"b"))); got != same {
				t.Errorf("%T values that differ after %d bytes: equal keys = %v", wrap(""), length, got)
			}
		}
	}
}

func TestKeyText(t *testing.T) {
	for want, value := range map[string]any{
		`null`: nil, `true`: true, `-3`: -3, `2.5`: 2.5, `9007199254740993`: 1<<53 + 1, `NaN`: math.NaN(),
		`1970-01-01T00:00:01.500Z`: time.UnixMilli(1500), `"a\x00b"`: "a\x00b", `0x00ff`: []byte{0, 255},
		`/users/jeff`: Ref("users/jeff"), `(1.5, -2)`: Geo{1.5, -2}, `vector[1, 2]`: Vector{1, 2},
		`{a: [1, "x"], b: {}}`: M{"a": A{1, "x"}, "b": M{}},
	} {
		if got, rest := document.KeyText(append(key(value), 7)); got != want || !bytes.Equal(rest, []byte{7}) {
			t.Errorf("got %s and then %v, want %s", got, rest, want)
		}
	}
	if got, _ := document.KeyText(key("abcdef")[:4]); got != `"abc…"` {
		t.Errorf("a cut key reads %s", got)
	}
}

func FuzzKeyText(f *testing.F) {
	f.Add(key(M{"a": A{1, "x", Ref("a/b"), Vector{1}, Geo{1, 2}, 1 << 60}}))
	f.Fuzz(func(t *testing.T, key []byte) {
		if text, rest := document.KeyText(key); text == "" || len(key) > 0 && len(rest) >= len(key) {
			t.Errorf("%x gives %q and leaves %x", key, text, rest)
		}
	})
}
