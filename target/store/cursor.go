package store

import (
	"math"
	"time"

	"github.com/tidwall/btree"
)

// Cursor walks an index as it was at one time, and counts what it steps over.
type Cursor struct {
	// Entry is where it stands, if Valid.
	Entry Entry
	Valid bool
	// Entries and Tombstones count what it has met. A seek meets nothing on its way.
	Entries, Tombstones int

	index      *Index
	at         time.Duration
	end        string
	live, dead position
	onDead     bool
}

type position struct {
	btree.IterG[Entry]
	valid bool
}

func (p *position) below(key string) bool { return p.valid && p.Item().Key < key }

// Open readies c for a new scan, at a time or at Latest.
func (c *Cursor) Open(index *Index, at time.Duration) {
	c.index, c.at, c.Valid, c.Entries, c.Tombstones = index, at, false, 0, 0
	c.live.Init(index.live, false)
	c.dead.Init(index.dead, false)
}

// Seek moves to the first entry from key on. The cursor stops short of end.
func (c *Cursor) Seek(key, end string) {
	c.end = end
	c.live.valid = c.live.Seek(Entry{Key: key})
	c.dead.valid = c.dead.Seek(Entry{Key: key, Until: math.MinInt64})
	c.settle()
}

// Next moves to the next entry.
func (c *Cursor) Next() {
	if c.onDead {
		c.dead.valid = c.dead.Next()
	} else {
		c.live.valid = c.live.Next()
	}
	c.settle()
}

// Skip moves on by up to n entries, and returns how many it passed.
func (c *Cursor) Skip(n int) int {
	const worthCounting = 200 // finding a rank costs about as much as this many steps
	passed := 0
	for ; passed < n && c.Valid && (passed < worthCounting || c.at != Latest); passed++ {
		c.Next()
	}
	if passed == n || !c.Valid {
		return passed
	}
	here := rank(c.index.live, c.Entry.Key)
	leap := min(n-passed, rank(c.index.live, c.end)-here)
	last, _ := c.index.live.GetAt(here + leap - 1)
	c.live.Seek(last)
	c.Entries += leap - 1
	c.Next()
	return passed + leap
}

// settle stops on the first entry, living or since deleted, that existed at c's time.
func (c *Cursor) settle() {
	for c.live.below(c.end) && c.live.Item().Added > c.at {
		c.live.valid = c.live.Next()
	}
	until := c.end
	if c.Valid = c.live.below(c.end); c.Valid {
		c.Entry = c.live.Item()
		until = c.Entry.Key
	}
	if c.onDead = c.passTombstones(until); c.onDead {
		c.Entry, c.Valid = c.dead.Item(), true
	}
	if c.Valid {
		c.Entries++
	}
}

// passTombstones reports whether it stopped at one that was alive at c's time.
func (c *Cursor) passTombstones(until string) bool {
	const worthCounting = 200
	for steps := 0; c.dead.below(until); steps++ {
		tombstone := c.dead.Item()
		if tombstone.Added <= c.at && c.at < tombstone.Until {
			return true
		}
		if steps == worthCounting && c.at == Latest {
			c.Tombstones += rank(c.index.dead, until) - rank(c.index.dead, tombstone.Key)
			c.dead.valid = c.dead.Seek(Entry{Key: until, Until: math.MinInt64})
			return false
		}
		c.Tombstones++
		c.dead.valid = c.dead.Next()
	}
	return false
}
