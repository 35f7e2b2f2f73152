// Package generate makes document IDs and field values from descriptions of
// their shape. A value depends only on the random stream and the time it is
// given, and, for a sequence, on how many came before.
package generate

import (
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/random"
)

// Shape describes a family of values.
type Shape interface {
	// New returns a generator whose sequences are at their start.
	New() Generator
	// Traits says what is known of the values without making any.
	Traits() Traits
}

// Generator appends one document.Value, or nothing if the field is left out.
type Generator func(dst []byte, c *Context) []byte

// Context is what a generator may draw on.
type Context struct {
	Random random.Stream
	Now    time.Duration // since Epoch
	// Current returns the name of the current document in a collection.
	Current func(collection string) document.Name
	Turn    Turn
}

// Turn lets several processes share a sequence. It gives the value that is Ahead of its next, and then moves on by one plus Skip.
type Turn struct{ Ahead, Skip int64 }

// TrialContext is for making values outside a run, to see what they are like.
func TrialContext() *Context {
	return &Context{Current: func(string) document.Name { return document.NameOf("collection/abcdefghijklmnopqrst") }}
}

// Epoch is the date at which every simulation starts, so that none depends on
// the day it is run. It is not midnight, when keys that hold a date all move.
var Epoch = time.Date(2026, 1, 1, 10, 0, 0, 0, time.UTC)

var epochMicros = Epoch.UnixMicro()

// Traits is what holds for every value of a Shape.
type Traits struct {
	Kinds    Kinds
	Unique   bool    // no value comes twice, for all practical purposes
	MaxBytes float64 // a bound on the encoded length
	Nesting  int     // levels of maps and arrays
}

// Kinds is a set of document.Kind.
type Kinds uint16

// KindsOf returns the set of the given kinds.
func KindsOf(kinds ...document.Kind) Kinds {
	var set Kinds
	for _, kind := range kinds {
		set |= 1 << kind
	}
	return set
}

// Has reports whether a value can be of the given kind.
func (k Kinds) Has(kind document.Kind) bool { return k&(1<<kind) != 0 }

// Within reports whether every value is of one of the given kinds.
func (k Kinds) Within(kinds ...document.Kind) bool { return k&^KindsOf(kinds...) == 0 }

// Range is whole numbers from Low to High, inclusive.
type Range struct{ Low, High int64 }

func (r Range) draw(stream *random.Stream) int64 {
	switch span := r.High - r.Low + 1; {
	case span == 1:
		return r.Low
	case span > 0:
		return r.Low + int64(stream.Below(int(span)))
	}
	for { // the range is over half of all integers
		if n := int64(stream.Uint64()); r.Low <= n && n <= r.High {
			return n
		}
	}
}

// valueOverhead bounds what a value takes besides its payload.
const valueOverhead = 9

func scalar(kind document.Kind, payload float64) Traits {
	return Traits{Kinds: KindsOf(kind), MaxBytes: valueOverhead + payload}
}

func unique(kind document.Kind, payload float64) Traits {
	traits := scalar(kind, payload)
	traits.Unique = true
	return traits
}
