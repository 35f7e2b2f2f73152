// Package documenttest builds documents for tests, from Go values or at random.
package documenttest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target/document"
)

// M is a map.
type M = map[string]any

// A is an array.
type A = []any

// Ref is a reference, by its path.
type Ref string

// Geo is a latitude and a longitude.
type Geo [2]float64

// Vector is an embedding.
type Vector []float64

// Value encodes a Go value.
func Value(v any) document.Value { return appendValue(nil, v) }

// Fields encodes a document's content.
func Fields(m M) document.Fields { return Value(m).Fields() }

func appendValue(dst []byte, v any) []byte {
	start := len(dst)
	switch v := v.(type) {
	case nil:
		return document.AppendNull(dst)
	case bool:
		return document.AppendBool(dst, v)
	case int:
		return document.AppendInt(dst, int64(v))
	case float64:
		return document.AppendDouble(dst, v)
	case time.Time:
		return document.AppendTimestamp(dst, v.UnixMicro())
	case string:
		return document.AppendString(dst, v)
	case []byte:
		return document.AppendPayload(dst, document.Bytes, v)
	case Ref:
		return document.AppendPayload(dst, document.Reference, document.NameOf(string(v)))
	case Geo:
		return document.AppendGeoPoint(dst, v[0], v[1])
	case Vector:
		dst = document.Begin(dst, document.Vector)
		for _, f := range v {
			dst = document.AppendCoordinate(dst, f)
		}
	case A:
		dst = document.Begin(dst, document.Array)
		for _, element := range v {
			dst = appendValue(dst, element)
		}
	case M:
		dst = document.Begin(dst, document.Map)
		for _, name := range slices.Sorted(maps.Keys(v)) {
			dst = appendValue(document.AppendFieldName(dst, name), v[name])
		}
	default:
		panic(fmt.Sprintf("no Firestore value for %T", v))
	}
	return document.End(dst, start)
}

// Any draws a value nested at most depth deep. The ranges are small, so that
// equal and nearly equal values are common.
func Any(depth int) *rapid.Generator[any] {
	text := rapid.StringOfN(rapid.SampledFrom([]rune{0, 1, 2, 'a', 'b', 'é'}), 0, 10, -1)
	floats := rapid.SampledFrom([]float64{math.NaN(), math.Inf(-1), -1 << 63, -1.5, math.Copysign(0, -1), 0, 1, 2.5, 1 << 53, 1 << 63, math.Inf(1)})
	choices := []*rapid.Generator[any]{
		rapid.Just[any](nil),
		rapid.Bool().AsAny(),
		rapid.IntRange(-2, 3).AsAny(),
		rapid.Int().AsAny(),
		rapid.Map(rapid.IntRange(-3, 3), func(n int) any { return 1<<53 + n }),
		floats.AsAny(),
		rapid.Map(rapid.Int64Range(-2, 2), func(n int64) any { return time.UnixMicro(n) }),
		text.AsAny(),
		rapid.Map(text, func(s string) any { return []byte(s) }),
		rapid.SampledFrom([]any{Ref("a/b"), Ref("a/b/c/d"), Ref("a/b-"), Ref("a-/b"), Geo{0, 1}, Geo{0, -1}, Geo{-1, 5}}),
		rapid.Map(rapid.SliceOfN(floats, 1, 2), func(f []float64) any { return Vector(f) }),
	}
	if depth > 0 {
		element := Any(depth - 1).Filter(func(v any) bool { _, nested := v.(A); return !nested })
		choices = append(choices, rapid.SliceOfN(element, 0, 3).AsAny(), AnyMap(depth-1).AsAny())
	}
	return rapid.OneOf(choices...)
}

// AnyMap draws some of the fields a, b and c.
func AnyMap(depth int) *rapid.Generator[M] {
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "b", "c"}), Any(depth), 0, 3)
}
