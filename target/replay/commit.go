package replay

import (
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
)

// A smaller document cannot come near the limit on index entries, so they are not worth counting.
const countEntriesFrom = 4 << 10

var meanTTLDelay = model.Default().TTLDelay / 2

func (p *Player) commit(r *tracefile.Record, e *trace.Event) {
	p.mutation.Reset()
	p.writes, p.rowEnds = p.writes[:0], p.rowEnds[:0]
	for i := range r.Writes {
		if r.Writes[i].Kind == target.Verify {
			e.Verified++
			continue
		}
		p.writes = append(p.writes, trace.Write{})
		p.write(&r.Writes[i], &p.writes[len(p.writes)-1], r.Start)
		p.rowEnds = append(p.rowEnds, len(p.mutation.Rows))
	}
	// Only now has the list of rows stopped moving.
	start := 0
	for i, end := range p.rowEnds {
		p.writes[i].Rows, start = p.mutation.Rows[start:end], end
	}
	e.Op, e.Rows, e.Writes = trace.Commit, p.mutation.Rows, p.writes
}

func (p *Player) write(w *tracefile.Write, observed *trace.Write, now time.Duration) {
	c, start := p.layout.CollectionOf(w.Name), len(p.mutation.Rows)
	before, after := keyspace.Content{Fields: w.Before, Exists: w.Existed}, keyspace.Content{Fields: w.After, Exists: w.Kind != target.Delete}
	p.mutation.Add(c, w.Name, before, after)
	rows := p.mutation.Rows[start:]
	for i := range rows {
		observed.Growth += int(rows[i].Growth)
	}
	if observed.Fields = w.After; !w.Existed {
		observed.Size, observed.Entries = int(rows[0].Growth), len(rows)-1
	} else if after.Exists {
		observed.Size = w.Name.Size() + w.After.Size() + document.Overhead
	}
	if len(w.After) >= countEntriesFrom && (w.Existed || observed.Entries > document.MaxEntries/2) {
		observed.CountEntries(&p.census, c, w.Name)
	}
	if field := c.TTLField(); field != nil {
		if !after.Exists {
			after = before
		}
		if expiry := after.Fields.Get(field); expiry.Kind() == document.Timestamp {
			const century = 100 * 365 * 24 * time.Hour
			observed.Lifetime = min(max(time.UnixMicro(expiry.Int()).Sub(p.epoch.Add(now)), 0), century) + meanTTLDelay
		}
	}
}
