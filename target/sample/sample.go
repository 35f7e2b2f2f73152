// Package sample keeps a uniform sample of a stream of keys, at the cost of one
// comparison for each key that it passes over.
package sample

import "github.com/firedrill/firedrill/target/random"

// Item is a sampled key, with a number that means something to the caller.
type Item struct {
	Key []byte
	Tag int64
}

// Sampler takes about one key in every stride. The gaps are random, because a
// fixed gap would keep landing on the same row of a repeated write.
type Sampler struct {
	// left counts down to the next key to take, which is key number next.
	left, next int64
	stride     int
	limit      int
	maxStride  int
	random     random.Stream
	items      []Item
	keys       []byte
}

// Reset empties the sample. Whenever it reaches limit items, half are dropped
// and the stride doubles, unless that would pass maxStride.
func (s *Sampler) Reset(stride, limit, maxStride int) {
	s.stride, s.limit, s.maxStride = max(stride, 1), limit, maxStride
	s.items, s.keys = s.items[:0], s.keys[:0]
	s.left = int64(1 + s.random.Below(s.stride))
	s.next = s.left
}

// TakeFirst makes sure that the sample is not empty unless the stream is. It must come straight after Reset.
func (s *Sampler) TakeFirst() { s.left, s.next = 1, 1 }

// Seed makes s choose differently from other samplers that see the same stream.
func (s *Sampler) Seed(seed uint64) { s.random = random.Stream(0).Fork(seed) }

// Due counts one key, and reports whether the caller must Add it.
func (s *Sampler) Due() bool {
	s.left--
	return s.left <= 0
}

// Add keeps a copy of prefix and key, joined.
func (s *Sampler) Add(prefix string, key []byte, tag int64) {
	if size := len(prefix) + len(key); cap(s.keys)-len(s.keys) < size {
		s.keys = make([]byte, 0, cap(s.keys)*3/2+size) // earlier items keep the old one, so a copy would be waste
	}
	start := len(s.keys)
	s.keys = append(append(s.keys, prefix...), key...)
	s.items = append(s.items, Item{Key: s.keys[start:len(s.keys):len(s.keys)], Tag: tag})
	if len(s.items) >= s.limit && s.stride <= s.maxStride/2 {
		half := len(s.items) / 2
		for i := range half {
			s.items[i] = s.items[2*i+s.random.Below(2)]
		}
		s.items, s.stride = s.items[:half], 2*s.stride
	}
	s.left = int64(1 + s.random.Below(2*s.stride-1))
	s.next += s.left
}

// Seen is the exact number of keys since Reset.
func (s *Sampler) Seen() int64 { return s.next - s.left }

// Items returns the sample, which is valid until the next Add or Reset.
func (s *Sampler) Items() []Item { return s.items }
