package keyspace

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"
)

// The seed affects only speed: rows keep their order whatever it is.
var hashSeed = maphash.MakeSeed()

// settle drops, from the rows at start onwards, repeats of an entry and entries
// that are both deleted and inserted. It marks them by a growth of 0, which no
// entry has.
func (m *Mutation) settle(start int) {
	const few = 6 // comparing each with each beats hashing
	rows, dropped := m.Rows[start:], false
	meets := func(first, row *Row) bool {
		if first.Space != row.Space || !bytes.Equal(first.Key, row.Key) {
			return false
		}
		if row.Growth, dropped = 0, true; first.Change != row.Change {
			first.Growth = 0
		}
		return true
	}
	if len(rows) <= few {
		for i := range rows {
			for j := 0; j < i && !meets(&rows[j], &rows[i]); j++ {
			}
		}
	} else {
		size := 2 << bits.Len(uint(len(rows)))
		m.slots = slices.Grow(m.slots[:0], size)[:size]
		clear(m.slots)
		for i := range rows {
			slot := int(maphash.Bytes(hashSeed, rows[i].Key)) & (size - 1)
			for m.slots[slot] != 0 && !meets(&rows[m.slots[slot]-1], &rows[i]) {
				slot = (slot + 1) & (size - 1)
			}
			if m.slots[slot] == 0 {
				m.slots[slot] = int32(i + 1)
			}
		}
	}
	if dropped {
		m.Rows = m.Rows[:start+len(slices.DeleteFunc(rows, func(row Row) bool { return row.Growth == 0 }))]
	}
}
