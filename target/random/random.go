// Package random is the seeded randomness of a simulation.
//
// A Stream is one word, and forking it by a label costs as little as a draw.
// So every flow, start and field can have a stream of its own, and a change to
// one of them leaves the others' draws as they were.
package random

import (
	"hash/fnv"
	"math/bits"
)

// Stream is a SplitMix64 generator (Steele, Lea and Flood, 2014).
type Stream uint64

const (
	goldenGamma    = 0x9e3779b97f4a7c15
	forkMultiplier = 0xd1342543de82ef95
)

// Label turns a name into a number to fork a stream by.
func Label(name string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return hash.Sum64()
}

// Fork returns an independent stream, the same one for the same s and label.
func (s Stream) Fork(label uint64) Stream { return Stream(mix(uint64(s) ^ (label+1)*forkMultiplier)) }

// Uint64 draws 64 bits.
func (s *Stream) Uint64() uint64 {
	*s += goldenGamma
	return mix(uint64(*s))
}

// Below draws a number from 0 to n-1.
func (s *Stream) Below(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}

// Float draws a number from 0 up to, but not including, 1.
func (s *Stream) Float() float64 { return float64(s.Uint64()>>11) / (1 << 53) }

func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
