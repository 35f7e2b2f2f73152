// Package document holds Firestore's data model: values, document names and
// field paths, with their order, sizes and limits.
//
// Values stay encoded from the generator to the store. A write therefore
// allocates nothing, a stored document is one block that the garbage collector
// never scans, and an unchanged field is recognised by comparing bytes.
package document

import (
	"encoding/binary"
	"math"
)

// Kind is the type of a value.
type Kind byte

// The kinds, in Firestore's sort order. Int and Double sort together, by value.
const (
	Missing Kind = iota
	Null
	Bool
	Int
	Double
	Timestamp
	String
	Bytes
	Reference
	GeoPoint
	Array
	Vector
	Map
)

// Value is one encoded value: its Kind, then either a payload of fixed width or
// a four-byte length and a payload. The empty Value stands for a missing field.
type Value []byte

// Elements is the payload of an array: values, one after another.
type Elements []byte

// Fields is the payload of a map, and the content of a document: a two-byte
// length, a name and a value for each field, in byte order of the names.
type Fields []byte

const headerLen = 5

// fixedWidth is a value's whole length, or 0 where a length follows the kind.
var fixedWidth = [16]uint8{Null: 1, Bool: 2, Int: 9, Double: 9, Timestamp: 9, GeoPoint: 17}

func width(b []byte) int {
	if w := fixedWidth[b[0]&15]; w != 0 {
		return int(w)
	}
	return headerLen + int(binary.LittleEndian.Uint32(b[1:]))
}

// Kind returns the type of v.
func (v Value) Kind() Kind {
	if len(v) == 0 {
		return Missing
	}
	return Kind(v[0])
}

// IsNumber reports whether v is an Int or a Double.
func (v Value) IsNumber() bool { return v.Kind() == Int || v.Kind() == Double }

// Bool returns the payload of a Bool.
func (v Value) Bool() bool { return v[1] != 0 }

// Int returns the payload of an Int, or a Timestamp's microseconds since 1970.
func (v Value) Int() int64 { return int64(binary.LittleEndian.Uint64(v[1:])) }

// Float returns an Int or a Double as a float.
func (v Value) Float() float64 {
	if v.Kind() == Int {
		return float64(v.Int())
	}
	return floatAt(v, 1)
}

// GeoPoint returns the payload of a GeoPoint.
func (v Value) GeoPoint() (latitude, longitude float64) { return floatAt(v, 1), floatAt(v, 9) }

// Bytes returns the payload of a String, Bytes or Reference.
func (v Value) Bytes() []byte { return v[headerLen:] }

// Elements returns the payload of an Array.
func (v Value) Elements() Elements {
	if v.Kind() != Array {
		return nil
	}
	return Elements(v[headerLen:])
}

// Fields returns the payload of a Map. Other kinds have no fields.
func (v Value) Fields() Fields {
	if v.Kind() != Map {
		return nil
	}
	return Fields(v[headerLen:])
}

// Dimensions returns the length of a Vector.
func (v Value) Dimensions() int { return (len(v) - headerLen) / 8 }

// Coordinate returns element i of a Vector.
func (v Value) Coordinate(i int) float64 { return floatAt(v, headerLen+8*i) }

func floatAt(b []byte, offset int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(b[offset:]))
}

// Next splits off the first element. e must not be empty.
func (e Elements) Next() (first Value, rest Elements) {
	w := width(e)
	return Value(e[:w]), e[w:]
}

// All returns the elements.
func (e Elements) All() (all []Value) {
	for len(e) > 0 {
		var element Value
		element, e = e.Next()
		all = append(all, element)
	}
	return all
}

// Next splits off the first field. f must not be empty.
func (f Fields) Next() (name []byte, value Value, rest Fields) {
	start := 2 + int(binary.LittleEndian.Uint16(f))
	end := start + width(f[start:])
	return f[2:start], Value(f[start:end]), f[end:]
}

// Get returns the value at path, which is empty if there is none.
func (f Fields) Get(path FieldPath) Value {
	for len(f) > 0 {
		var name []byte
		var value Value
		if name, value, f = f.Next(); string(name) != path[0] {
			continue
		}
		if len(path) == 1 {
			return value
		}
		f, path = value.Fields(), path[1:]
	}
	return nil
}
