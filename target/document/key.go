package document

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// A key is a value rewritten so that bytes.Compare gives Firestore's order and
// equal values, such as 1 and 1.0, have equal keys. No key is a prefix of
// another, so keys can be joined, and inverting one reverses its order.
const (
	terminator = 0x00 // ends a string, a name, an array or a map
	escape     = 0x01 // in a string, stands before a 0x00 or 0x01, raised by one
	nextField  = 0x01
	signBit    = 1 << 63

	// From here on a double cannot hold every integer, so a number's key has
	// two more bytes for what rounding down took away.
	exactIntegers = 1 << 53
)

// AppendKey appends the key of the whole of v.
func AppendKey(dst []byte, v Value) []byte {
	dst, _ = appendKey(dst, v, math.MaxInt)
	return dst
}

// AppendIndexKey appends the key of as much of v as an index holds.
func AppendIndexKey(dst []byte, v Value) []byte {
	dst, _ = appendKey(dst, v, MaxIndexedSize)
	return dst
}

// Compare orders two values as Firestore does.
func Compare(a, b Value) int {
	var left, right [64]byte
	return bytes.Compare(AppendKey(left[:0], a), AppendKey(right[:0], b))
}

// appendKey stops once it has encoded room bytes, and returns the room left.
func appendKey(dst []byte, v Value, room int) ([]byte, int) {
	switch kind := v.Kind(); kind {
	case Int:
		return appendIntKey(append(dst, byte(Int)), v.Int()), room - 8
	case Double:
		return appendNumberKey(append(dst, byte(Int)), v.Float(), 0), room - 8
	case Timestamp:
		return binary.BigEndian.AppendUint64(append(dst, byte(kind)), uint64(v.Int())^signBit), room - 8
	case String, Bytes:
		text := v.Bytes()
		return appendTerminated(append(dst, byte(kind)), text[:min(len(text), room)]), room - len(text) - 1
	case Reference:
		return AppendClosed(append(dst, byte(kind)), v.Bytes()), room - len(v)
	case GeoPoint:
		latitude, longitude := v.GeoPoint()
		return appendFloatKey(appendFloatKey(append(dst, byte(kind)), latitude), longitude), room - 16
	case Vector:
		dst = binary.BigEndian.AppendUint16(append(dst, byte(kind)), uint16(v.Dimensions()))
		for i := 0; i < v.Dimensions() && room > 0; i, room = i+1, room-8 {
			dst = appendFloatKey(append(dst, nextField), v.Coordinate(i))
		}
		return append(dst, terminator), room
	case Array:
		dst = append(dst, byte(kind))
		for rest := v.Elements(); len(rest) > 0 && room > 0; {
			var element Value
			element, rest = rest.Next()
			dst, room = appendKey(dst, element, room)
		}
		return append(dst, terminator), room
	case Map:
		return appendMapKey(append(dst, byte(kind)), v.Fields(), room)
	default:
		return append(dst, v...), room - 1
	}
}

func appendMapKey(dst []byte, fields Fields, room int) ([]byte, int) {
	for len(fields) > 0 && room > 0 {
		var name []byte
		var value Value
		name, value, fields = fields.Next()
		dst = appendTerminated(append(dst, nextField), name)
		dst, room = appendKey(dst, value, max(room-len(name)-1, 1))
	}
	return append(dst, terminator), room
}

func appendIntKey(dst []byte, n int64) []byte {
	f := float64(n)
	if f >= 1<<63 || int64(f) > n {
		f = math.Nextafter(f, math.Inf(-1))
	}
	return appendNumberKey(dst, f, uint16(n-int64(f)))
}

func appendNumberKey(dst []byte, f float64, remainder uint16) []byte {
	dst = appendFloatKey(dst, f)
	if math.Abs(f) >= exactIntegers {
		dst = binary.BigEndian.AppendUint16(dst, remainder)
	}
	return dst
}

func appendFloatKey(dst []byte, f float64) []byte {
	var bits uint64 // NaN sorts first
	switch {
	case f >= 0: // includes -0, which equals 0
		bits = math.Float64bits(f) | signBit
	case f < 0:
		bits = ^math.Float64bits(f)
	}
	return binary.BigEndian.AppendUint64(dst, bits)
}

func appendTerminated(dst, text []byte) []byte {
	if !needsEscape(text) {
		return append(append(dst, text...), terminator)
	}
	for _, c := range text {
		if c <= escape {
			dst = append(dst, escape, c+1)
		} else {
			dst = append(dst, c)
		}
	}
	return append(dst, terminator)
}

// needsEscape looks for a byte below 2, eight bytes at a time.
func needsEscape(text []byte) bool {
	const ones = 0x0101010101010101
	if len(text) < 8 {
		return slices.ContainsFunc(text, func(c byte) bool { return c <= escape })
	}
	word := binary.LittleEndian.Uint64(text[len(text)-8:])
	found := (word - 2*ones) &^ word
	for ; len(text) > 8; text = text[8:] {
		word = binary.LittleEndian.Uint64(text)
		found |= (word - 2*ones) &^ word
	}
	return found&(0x80*ones) != 0
}

// KeyLen is the length of the first value's key in key, which must be whole.
func KeyLen(key string, inverted bool) int {
	var mask byte
	if inverted {
		mask = 0xff
	}
	return keyEnd(key, 0, mask)
}

func keyEnd(key string, at int, mask byte) int {
	textEnd := func(at int) int { return at + strings.IndexByte(key[at:], terminator^mask) + 1 }
	kind := Kind(key[at] ^ mask)
	switch at++; kind {
	case Int:
		number := []byte(key[at : at+8])
		for i := range number {
			number[i] ^= mask
		}
		if math.Abs(floatOfKey(number)) >= exactIntegers {
			at += 2
		}
		return at + 8
	case String, Bytes:
		return textEnd(at)
	case Vector:
		at += 2
	case Reference, Array, Map:
	default:
		return at + int(fixedWidth[kind]) - 1
	}
	for key[at]^mask != terminator {
		switch kind {
		case Reference:
			at = textEnd(at)
		case Vector:
			at += 9
		case Array:
			at = keyEnd(key, at, mask)
		default:
			at = keyEnd(key, textEnd(at+1), mask)
		}
	}
	return at + 1
}

// AppendInverted appends key with its order reversed.
func AppendInverted(dst, key []byte) []byte {
	start := len(dst)
	dst = slices.Grow(dst, len(key))[:start+len(key)]
	out := dst[start:]
	if len(key) < 8 {
		for i, c := range key {
			out[i] = ^c
		}
		return dst
	}
	for i := 0; i+8 < len(key); i += 8 {
		binary.LittleEndian.PutUint64(out[i:i+8:i+8], ^binary.LittleEndian.Uint64(key[i:i+8:i+8]))
	}
	last := len(key) - 8
	binary.LittleEndian.PutUint64(out[last:], ^binary.LittleEndian.Uint64(key[last:]))
	return dst
}
