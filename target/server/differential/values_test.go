package differential

import (
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/genproto/googleapis/type/latlng"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// generator draws requests from small pools, so that they often meet the same
// documents, fields and values.
type generator struct {
	*rand.Rand
	database string
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func several[T any](g generator, least, most int, draw func() T) []T {
	drawn := make([]T, least+g.IntN(most-least+1))
	for i := range drawn {
		drawn[i] = draw()
	}
	return drawn
}

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) root() string { return g.database + "/documents" }

func (g generator) name() string {
	return g.root() + pick(g, "/c/", "/c/", "/c/", "/c/", "/c/a/c/", "/p/1/c/", "/p/1/c/a/c/", "/p/10/c/", "/d/") +
		pick(g, "a", "a-", "aa", "b", "B", "10", "9", "é", "\uff5e", "😀", "x y", "z")
}

func (g generator) field() string {
	return pick(g, "a", "a", "a", "b", "b", "m.x", "m.`y.é`", "m", "list")
}

func integer(n int64) *pb.Value { return &pb.Value{ValueType: &pb.Value_IntegerValue{IntegerValue: n}} }

func double(x float64) *pb.Value { return &pb.Value{ValueType: &pb.Value_DoubleValue{DoubleValue: x}} }

func text(s string) *pb.Value { return &pb.Value{ValueType: &pb.Value_StringValue{StringValue: s}} }

func reference(name string) *pb.Value {
	return &pb.Value{ValueType: &pb.Value_ReferenceValue{ReferenceValue: name}}
}

func array(values ...*pb.Value) *pb.Value {
	return &pb.Value{ValueType: &pb.Value_ArrayValue{ArrayValue: &pb.ArrayValue{Values: values}}}
}

func object(fields map[string]*pb.Value) *pb.Value {
	return &pb.Value{ValueType: &pb.Value_MapValue{MapValue: &pb.MapValue{Fields: fields}}}
}

func (g generator) number() *pb.Value {
	switch g.IntN(8) {
	case 0:
		return integer(pick[int64](g, -1, 1<<53, 1<<53+1, math.MaxInt64, math.MinInt64))
	case 1:
		return double(pick(g, math.NaN(), math.NaN(), math.Inf(1), math.Inf(-1), 1<<53, 1<<63))
	case 2, 3:
		return double(pick(g, math.Copysign(0, -1), 0, 1, 1.5, 2))
	}
	return integer(g.Int64N(3))
}

// element is what an array may hold: neither an array nor a vector, which the
// emulator refuses there.
func (g generator) element() *pb.Value {
	switch g.IntN(20) {
	case 0, 1:
		return &pb.Value{ValueType: &pb.Value_NullValue{}}
	case 2:
		return &pb.Value{ValueType: &pb.Value_BooleanValue{BooleanValue: g.oneIn(2)}}
	case 3:
		at := &timestamppb.Timestamp{Seconds: pick[int64](g, -1, 0, 1e9), Nanos: pick[int32](g, 0, 1000)}
		return &pb.Value{ValueType: &pb.Value_TimestampValue{TimestampValue: at}}
	case 4, 5:
		return text(pick(g, "", "a", "a\x00", "ab", "é", "\uff5e", "😀")) // UTF-16 has the last two the other way round
	case 6:
		return &pb.Value{ValueType: &pb.Value_BytesValue{BytesValue: []byte(pick(g, "", "\x00", "a", "\xff", "\xff\x00"))}}
	case 7:
		return reference(g.root() + pick(g, "/c/a", "/c/a-", "/c/a/c/a", "/d/a"))
	case 8:
		point := &latlng.LatLng{Latitude: pick(g, -1.5, 0), Longitude: pick(g, -180.0, 0, 2)}
		return &pb.Value{ValueType: &pb.Value_GeoPointValue{GeoPointValue: point}}
	case 9:
		return g.object(g.element)
	}
	return g.number()
}

func (g generator) object(value func() *pb.Value) *pb.Value {
	fields := map[string]*pb.Value{}
	for _, key := range []string{"x", "y.é"} {
		if !g.oneIn(3) {
			fields[key] = value()
		}
	}
	return object(fields)
}

func (g generator) list() *pb.Value { return array(several(g, 0, 3, g.element)...) }

func (g generator) value() *pb.Value {
	switch g.IntN(16) {
	case 0:
		return g.list()
	case 1:
		coordinates := several(g, 1, 2, func() *pb.Value { return double(pick(g, -1.0, 2)) })
		return object(map[string]*pb.Value{"__type__": text("__vector__"), "value": array(coordinates...)})
	}
	return g.element()
}

// valueFor is usually of the kind that the field is meant for.
func (g generator) valueFor(field string) *pb.Value {
	switch {
	case field == "__name__":
		return reference(g.name())
	case field == "m" && !g.oneIn(6):
		return g.object(g.value)
	case field == "list" && !g.oneIn(6):
		return g.list()
	}
	return g.value()
}

// show tells apart any two values that differ, 0 and -0 included, but for NaNs.
func show(v *pb.Value) string {
	switch kind := v.GetValueType().(type) {
	case *pb.Value_NullValue:
		return "null"
	case *pb.Value_BooleanValue:
		return strconv.FormatBool(kind.BooleanValue)
	case *pb.Value_IntegerValue:
		return strconv.FormatInt(kind.IntegerValue, 10)
	case *pb.Value_DoubleValue:
		return fmt.Sprint(kind.DoubleValue, "d")
	case *pb.Value_StringValue:
		return strconv.Quote(kind.StringValue)
	case *pb.Value_BytesValue:
		return "0x" + hex.EncodeToString(kind.BytesValue)
	case *pb.Value_TimestampValue:
		return fmt.Sprintf("time(%d, %d)", kind.TimestampValue.GetSeconds(), kind.TimestampValue.GetNanos())
	case *pb.Value_ReferenceValue:
		return "ref(" + kind.ReferenceValue + ")"
	case *pb.Value_GeoPointValue:
		return fmt.Sprintf("geo(%v, %v)", kind.GeoPointValue.GetLatitude(), kind.GeoPointValue.GetLongitude())
	case *pb.Value_ArrayValue:
		var parts []string
		for _, element := range kind.ArrayValue.GetValues() {
			parts = append(parts, show(element))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *pb.Value_MapValue:
		var parts []string
		fields := kind.MapValue.GetFields()
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, key+": "+show(fields[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "unset"
}
