package document

import (
	"encoding/binary"
	"math"
)

// AppendNull appends null.
func AppendNull(dst []byte) []byte { return append(dst, byte(Null)) }

// AppendBool appends a boolean.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, byte(Bool), 1)
	}
	return append(dst, byte(Bool), 0)
}

// AppendInt appends an integer.
func AppendInt(dst []byte, n int64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, byte(Int)), uint64(n))
}

// AppendDouble appends a floating-point number.
func AppendDouble(dst []byte, f float64) []byte {
	return AppendCoordinate(append(dst, byte(Double)), f)
}

// AppendTimestamp appends a time, given in microseconds since 1970.
func AppendTimestamp(dst []byte, micros int64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, byte(Timestamp)), uint64(micros))
}

// AppendGeoPoint appends a geographical point.
func AppendGeoPoint(dst []byte, latitude, longitude float64) []byte {
	return AppendCoordinate(AppendCoordinate(append(dst, byte(GeoPoint)), latitude), longitude)
}

// AppendString appends a string.
func AppendString(dst []byte, s string) []byte {
	return End(append(Begin(dst, String), s...), len(dst))
}

// AppendPayload appends a value of variable length whose payload is at hand.
func AppendPayload(dst []byte, kind Kind, payload []byte) []byte {
	return End(append(Begin(dst, kind), payload...), len(dst))
}

// Begin opens a value of variable length. Append its payload, then call End.
func Begin(dst []byte, kind Kind) []byte { return append(dst, byte(kind), 0, 0, 0, 0) }

// End closes the value that Begin opened when dst had the length start.
func End(dst []byte, start int) []byte {
	binary.LittleEndian.PutUint32(dst[start+1:], uint32(len(dst)-start-headerLen))
	return dst
}

// AppendCoordinate appends one element to an open Vector.
func AppendCoordinate(dst []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f))
}

// AppendFieldName starts a field, whose value must follow. The caller keeps
// the names of a map distinct and in byte order.
func AppendFieldName[T ~string | ~[]byte](dst []byte, name T) []byte {
	return append(binary.LittleEndian.AppendUint16(dst, uint16(len(name))), name...)
}
