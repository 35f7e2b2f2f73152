package generate

import (
	"encoding/binary"
	"math"
	"strconv"
	"sync"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/random"
)

// Const is one value, always.
type Const struct{ Value document.Value }

// Traits implements Shape.
func (s Const) Traits() Traits {
	return Traits{Kinds: KindsOf(s.Value.Kind()), MaxBytes: float64(len(s.Value))}
}

// New implements Shape.
func (s Const) New() Generator {
	return func(dst []byte, _ *Context) []byte { return append(dst, s.Value...) }
}

// Bool is true or false, evenly.
type Bool struct{}

// Traits implements Shape.
func (Bool) Traits() Traits { return scalar(document.Bool, 0) }

// New implements Shape.
func (Bool) New() Generator {
	return func(dst []byte, c *Context) []byte { return document.AppendBool(dst, c.Random.Below(2) == 1) }
}

// Int is uniform whole numbers.
type Int struct{ Range }

// Traits implements Shape.
func (Int) Traits() Traits { return scalar(document.Int, 0) }

// New implements Shape.
func (s Int) New() Generator {
	return func(dst []byte, c *Context) []byte { return document.AppendInt(dst, s.draw(&c.Random)) }
}

// Float is uniform floating-point numbers.
type Float struct{ Low, High float64 }

// Traits implements Shape.
func (Float) Traits() Traits { return scalar(document.Double, 0) }

// New implements Shape.
func (s Float) New() Generator {
	return func(dst []byte, c *Context) []byte {
		return document.AppendDouble(dst, s.Low+(s.High-s.Low)*c.Random.Float())
	}
}

// Text is random letters and digits.
type Text struct{ Length Range }

// Traits implements Shape.
func (s Text) Traits() Traits {
	const uniqueLength = 16 // 95 bits
	traits := scalar(document.String, float64(s.Length.High))
	traits.Unique = s.Length.Low >= uniqueLength
	return traits
}

// New implements Shape.
func (s Text) New() Generator {
	return func(dst []byte, c *Context) []byte {
		length := int(s.Length.draw(&c.Random))
		out := document.Begin(dst, document.String)
		if length > document.MaxIndexedSize {
			return document.End(appendLong(out, &c.Random, length, appendLetters, spareLetters), len(dst))
		}
		return document.End(appendRandom(out, &c.Random, alphanumerics, length), len(dst))
	}
}

// Bytes is random bytes.
type Bytes struct{ Length Range }

// Traits implements Shape.
func (s Bytes) Traits() Traits { return scalar(document.Bytes, float64(s.Length.High)) }

// New implements Shape.
func (s Bytes) New() Generator {
	return func(dst []byte, c *Context) []byte {
		return document.End(appendLong(document.Begin(dst, document.Bytes), &c.Random, int(s.Length.draw(&c.Random)), appendBytes, spareBytes), len(dst))
	}
}

func appendBytes(dst []byte, stream *random.Stream, count int) []byte {
	end := len(dst) + count
	for len(dst) < end {
		dst = binary.LittleEndian.AppendUint64(dst, stream.Uint64())
	}
	return dst[:end]
}

func appendLetters(dst []byte, stream *random.Stream, count int) []byte {
	return appendRandom(dst, stream, alphanumerics, count)
}

type filler func(dst []byte, stream *random.Stream, count int) []byte

var spareBytes, spareLetters = spare(appendBytes), spare(appendLetters)

// spare is random content as long as the longest value, made when it is first needed.
func spare(fill filler) func() []byte {
	return sync.OnceValue(func() []byte { return fill(nil, new(random.Stream), document.MaxDocumentSize) })
}

// appendLong draws as much as an index holds. It copies the rest from a random place in spare, which is many times faster.
func appendLong(dst []byte, stream *random.Stream, count int, fill filler, spare func() []byte) []byte {
	drawn := min(count, document.MaxIndexedSize)
	dst = fill(dst, stream, drawn)
	for left := count - drawn; left > 0; {
		from := spare()[stream.Below(document.MaxDocumentSize):]
		copied := min(left, len(from))
		dst, left = append(dst, from[:copied]...), left-copied
	}
	return dst
}

// GeoPoint is uniform latitudes and longitudes.
type GeoPoint struct{}

// Traits implements Shape.
func (GeoPoint) Traits() Traits { return scalar(document.GeoPoint, 8) }

// New implements Shape.
func (GeoPoint) New() Generator {
	return func(dst []byte, c *Context) []byte {
		return document.AppendGeoPoint(dst, 180*c.Random.Float()-90, 360*c.Random.Float()-180)
	}
}

// Vector is embeddings whose elements lie between -1 and 1.
type Vector struct{ Dimensions int }

// Traits implements Shape.
func (s Vector) Traits() Traits { return scalar(document.Vector, 8*float64(s.Dimensions)) }

// New implements Shape.
func (s Vector) New() Generator {
	return func(dst []byte, c *Context) []byte {
		out := document.Begin(dst, document.Vector)
		for range s.Dimensions {
			out = document.AppendCoordinate(out, 2*c.Random.Float()-1)
		}
		return document.End(out, len(dst))
	}
}

// Sequence counts. With a Format it gives strings, and otherwise integers.
type Sequence struct {
	Start, Step int64
	Format      *Format
}

// Format is text around a number, which has at least Width digits.
type Format struct {
	Before, After string
	Base, Width   int
}

// Traits implements Shape.
func (s Sequence) Traits() Traits {
	if s.Format == nil {
		return unique(document.Int, 0)
	}
	digits := max(s.Format.Width, len(strconv.Itoa(math.MinInt64)))
	return unique(document.String, float64(len(s.Format.Before)+digits+len(s.Format.After)))
}

// New implements Shape.
func (s Sequence) New() Generator {
	next := s.Start
	return func(dst []byte, c *Context) []byte {
		n := next + c.Turn.Ahead*s.Step
		if next += (1 + c.Turn.Skip) * s.Step; s.Format == nil {
			return document.AppendInt(dst, n)
		}
		return document.End(s.Format.append(document.Begin(dst, document.String), n), len(dst))
	}
}

func (f *Format) append(dst []byte, n int64) []byte {
	var buffer [24]byte
	digits := strconv.AppendInt(buffer[:0], n, f.Base)
	dst = append(dst, f.Before...)
	for range f.Width - len(digits) {
		dst = append(dst, '0')
	}
	return append(append(dst, digits...), f.After...)
}

// IDOf is the ID of the current document in a collection.
type IDOf struct{ Collection string }

// typicalIDLen stands in for a length that depends on another collection.
const typicalIDLen = 40

// Traits implements Shape.
func (IDOf) Traits() Traits { return scalar(document.String, typicalIDLen) }

// New implements Shape.
func (s IDOf) New() Generator {
	return func(dst []byte, c *Context) []byte {
		return document.AppendPayload(dst, document.String, c.Current(s.Collection).ID())
	}
}

// RefTo is a reference to the current document in a collection.
type RefTo struct{ Collection string }

// Traits implements Shape.
func (s RefTo) Traits() Traits {
	return scalar(document.Reference, float64(len(s.Collection)+2*typicalIDLen))
}

// New implements Shape.
func (s RefTo) New() Generator {
	return func(dst []byte, c *Context) []byte {
		return document.AppendPayload(dst, document.Reference, c.Current(s.Collection))
	}
}
