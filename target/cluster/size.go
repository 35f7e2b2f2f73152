package cluster

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
)

// marksPerSplit is how many marks a split has when it reaches SplitSize.
const marksPerSplit = 64

// size tracks how much a split stores, and where, without keeping its rows.
// Each time it has grown by a fixed step, the key being written is kept as a
// mark. Every mark so stands for an equal share of the bytes.
type size struct {
	bytes     int64
	sinceMark int64
	marks     []string
}

// Load places rows that exist before the clock starts. They cost no time, and
// a split that they fill divides at once.
func (c *Cluster) Load(now time.Duration, rows []keyspace.Row) {
	c.assign(rows)
	for _, s := range c.participants {
		if s.grow(c.markStep) {
			c.mark(s, rows, c.markStep)
		}
		if s.bytes <= c.profile.SplitSize {
			continue
		}
		for _, cut := range s.middle() {
			c.splits = slices.Insert(c.splits, slices.Index(c.splits, s)+1, s.divide(cut, now))
			c.version++
		}
	}
}

// grow adds the current request's bytes to s, and reports whether a mark is due.
func (s *split) grow(step int64) bool {
	s.bytes, s.sinceMark = max(s.bytes+s.growth, 0), s.sinceMark+max(s.growth, 0)
	return s.sinceMark >= step
}

func (c *Cluster) markAll(rows []keyspace.Row) {
	for i := 0; c.marksDue && i < len(c.participants); i++ {
		if s := c.participants[i]; s.sinceMark >= c.markStep {
			c.mark(s, rows, c.markStep)
		}
	}
}

// mark finds the rows of this request at which s passed another step.
func (c *Cluster) mark(s *split, rows []keyspace.Row, step int64) {
	s.sinceMark -= s.growth
	for _, row := range rows {
		if c.locate(row.Space, row.Key) != s {
			continue
		}
		for s.sinceMark += int64(row.Growth); s.sinceMark >= step; s.sinceMark -= step {
			s.marks = append(s.marks, row.Space.Prefix+string(row.Key))
		}
	}
	// Where rows come and go, the oldest marks are the likeliest to be stale.
	if excess := len(s.marks) - 4*marksPerSplit; excess > 0 {
		s.marks = slices.Delete(s.marks, 0, excess)
	}
}

// middle returns the key that halves the data, unless it is all one row.
func (s *size) middle() []string {
	sorted := slices.Sorted(slices.Values(s.marks))
	if len(sorted) == 0 || sorted[len(sorted)/2] == sorted[0] {
		return nil
	}
	return []string{sorted[len(sorted)/2]}
}

// divide takes from s, and returns, the share from key upwards.
func (s *size) divide(key string) size {
	upper := size{marks: slices.DeleteFunc(slices.Clone(s.marks), func(mark string) bool { return mark < key })}
	upper.bytes = s.bytes / 2
	if len(s.marks) > 0 {
		upper.bytes = s.bytes * int64(len(upper.marks)) / int64(len(s.marks))
	}
	s.marks = slices.DeleteFunc(s.marks, func(mark string) bool { return mark >= key })
	s.bytes -= upper.bytes
	return upper
}

func (s *size) absorb(other size) {
	s.bytes += other.bytes
	s.marks = append(s.marks, other.marks...)
}
