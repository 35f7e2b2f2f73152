package generate

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/random"
)

// ID is one of the common schemes for identifiers.
type ID string

// The schemes. The last three begin with the time in milliseconds.
const (
	Auto   ID = "auto"
	UUID4  ID = "uuid4"
	UUID7  ID = "uuid7"
	ULID   ID = "ulid"
	PushID ID = "push_id"
)

const autoIDLen, uuidLen = 20, 36

var (
	alphanumerics = alphabetOf("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789")
	ulidDigits    = alphabetOf("0123456789ABCDEFGHJKMNPQRSTVWXYZ")
	pushIDDigits  = alphabetOf("-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz")
)

// Traits implements Shape.
func (id ID) Traits() Traits {
	if id == Auto || id == PushID {
		return unique(document.String, autoIDLen)
	}
	return unique(document.String, uuidLen)
}

// New implements Shape.
func (id ID) New() Generator {
	if id == Auto {
		return Text{Range{autoIDLen, autoIDLen}}.New()
	}
	return func(dst []byte, c *Context) []byte {
		out, millis := document.Begin(dst, document.String), uint64(c.micros(0)/1000)
		switch id {
		case UUID4:
			out = appendUUID(out, 4, c.Random.Uint64(), c.Random.Uint64())
		case UUID7:
			out = appendUUID(out, 7, millis<<16|c.Random.Uint64()>>48, c.Random.Uint64())
		case ULID:
			out = appendRandom(appendDigits(out, millis, ulidDigits, 10), &c.Random, ulidDigits, 16)
		default:
			out = appendRandom(appendDigits(out, millis, pushIDDigits, 8), &c.Random, pushIDDigits, 12)
		}
		return document.End(out, len(dst))
	}
}

func appendUUID(dst []byte, version, high, low uint64) []byte {
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], high&^0xf000|version<<12)
	binary.BigEndian.PutUint64(raw[8:], low>>2|1<<63)
	for _, group := range [][]byte{raw[:4], raw[4:6], raw[6:8], raw[8:10]} {
		dst = append(hex.AppendEncode(dst, group), '-')
	}
	return hex.AppendEncode(dst, raw[10:])
}

// appendDigits writes n in a base that is a power of two.
func appendDigits(dst []byte, n uint64, digits *alphabet, count int) []byte {
	width := bits.TrailingZeros64(digits.size)
	for i := count - 1; i >= 0; i-- {
		dst = append(dst, digits.characters[n>>(i*width)%digits.size])
	}
	return dst
}

// alphabet is up to 64 characters, in a form that needs no bounds checks.
type alphabet struct {
	characters [64]byte
	size       uint64
}

func alphabetOf(characters string) *alphabet {
	a := &alphabet{size: uint64(len(characters))}
	copy(a.characters[:], characters)
	return a
}

// appendRandom takes eight characters from each draw: it reads the draw as a
// fraction, and peels off one digit with each multiplication.
func appendRandom(dst []byte, stream *random.Stream, a *alphabet, count int) []byte {
	end := len(dst) + count
	dst = slices.Grow(dst, count+8)
	for len(dst) < end {
		fraction := stream.Uint64()
		next := func() byte {
			var digit uint64
			digit, fraction = bits.Mul64(fraction, a.size)
			return a.characters[digit%64]
		}
		dst = append(dst, next(), next(), next(), next(), next(), next(), next(), next())
	}
	return dst[:end]
}
