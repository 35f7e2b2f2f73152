package store

import (
	"math"
	"time"
)

// Cursor walks an index as it was at one time, and counts what it steps over.
type Cursor struct {
	// Entry is where it stands, if Valid.
	Entry Entry
	Valid bool
	// Entries and Tombstones count what it has met. A seek meets nothing on its way.
	Entries, Tombstones int

	at         time.Duration
	end        string
	live, dead position
	onDead     bool
}

// Open readies c for a new scan, at a time or at Latest.
func (c *Cursor) Open(index *Index, at time.Duration) {
	c.live.tree, c.dead.tree, c.at, c.Valid, c.Entries, c.Tombstones = index.live, index.dead, at, false, 0, 0
}

// Seek moves to the first entry from key on. The cursor stops short of end.
func (c *Cursor) Seek(key, end string) {
	c.end = end
	c.live.seek(key)
	c.dead.seek(key)
	c.settle()
}

// Next moves to the next entry.
func (c *Cursor) Next() {
	if c.onDead {
		c.dead.next()
	} else {
		c.live.next()
	}
	c.settle()
}

// Skip moves on by up to n entries, and returns how many it passed.
func (c *Cursor) Skip(n int) (passed int) {
	if c.at == Latest && c.Valid && n > 0 {
		passed = c.live.skip(n, c.end)
		c.Entries += passed - 1
		c.settle()
	}
	for ; passed < n && c.Valid; passed++ {
		c.Next()
	}
	return passed
}

// settle stops on the first entry, living or since deleted, that existed at c's time.
func (c *Cursor) settle() {
	for c.at != Latest && c.live.below(c.end) && c.live.entry().Added > c.at {
		c.live.next()
	}
	until := c.end
	if c.Valid = c.live.below(c.end); c.Valid {
		c.Entry = c.live.entry()
		until = c.Entry.Key
	}
	if c.at == Latest {
		c.Tombstones += c.dead.skip(math.MaxInt, until)
	}
	for c.onDead = false; c.dead.below(until); c.dead.next() {
		if tombstone := c.dead.entry(); tombstone.Added <= c.at && c.at < tombstone.Until {
			tombstone.Key = tombstone.Key[:len(tombstone.Key)-deathLen]
			c.Entry, c.Valid, c.onDead = tombstone, true, true
			break
		}
		c.Tombstones++
	}
	if c.Valid {
		c.Entries++
	}
}
