package keyviz

import (
	"bytes"
	"encoding/binary"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
)

// makeRoom joins columns in pairs until an open-ended run's reach now.
func (r *Recorder) makeRoom(now time.Duration) {
	for r.openEnded && now >= maxColumns*r.heat.Column {
		r.heat.Column, r.column = 2*r.heat.Column, r.column/2
		for _, layer := range r.heat.Layers {
			cells := layer.Cells
			layer.Cells = nil
			for _, cell := range cells {
				cell.Column /= 2
				layer.add(cell)
			}
		}
	}
}

// add appends a cell, or joins it to the last if they are of one column.
func (l *Layer) add(cell Cell) {
	last := len(l.Cells) - 1
	if last < 0 || l.Cells[last].Column != cell.Column {
		l.Cells = append(l.Cells, cell)
		return
	}
	joined, count := Cell{Column: cell.Column, Total: cell.Total + l.Cells[last].Total}, max(len(cell.Keys), len(l.Cells[last].Keys))
	for _, part := range []Cell{l.Cells[last], cell} {
		// Each gives keys in proportion to its traffic.
		share := int((int64(count)*part.Total + joined.Total/2) / joined.Total)
		for i := 0; i < share && len(part.Keys) > 0; i++ {
			joined.Keys = append(joined.Keys, part.Keys[(2*i+1)*len(part.Keys)/(2*share)])
		}
	}
	slices.SortFunc(joined.Keys, bytes.Compare)
	l.Cells[last] = joined
}

// Redact replaces the keys of private spaces, which hold real data, by their
// ranks. That keeps their order, and only their masked text is left.
func (h *Heat) Redact(spaces []*keyspace.Space) {
	for _, layer := range h.Layers {
		if !spaces[layer.Space].Private {
			continue
		}
		var keys [][]byte
		for _, cell := range layer.Cells {
			keys = append(keys, cell.Keys...)
		}
		slices.SortFunc(keys, bytes.Compare)
		keys = slices.CompactFunc(keys, bytes.Equal)
		for _, key := range keys {
			layer.Labels = append(layer.Labels, spaces[layer.Space].KeyText(key))
		}
		for _, cell := range layer.Cells {
			for i, key := range cell.Keys {
				rank, _ := slices.BinarySearchFunc(keys, key, bytes.Compare)
				cell.Keys[i] = binary.BigEndian.AppendUint32(nil, uint32(rank))
			}
		}
	}
}

func (l *Layer) keyText(space *keyspace.Space, key []byte) string {
	if len(l.Labels) == 0 || len(key) != 4 {
		return space.KeyText(key)
	}
	return l.Labels[min(int(binary.BigEndian.Uint32(key)), len(l.Labels)-1)]
}
