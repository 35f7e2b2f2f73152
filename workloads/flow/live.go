package flow

import (
	"cmp"
	"math"
	"time"

	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// Live is what changes when a workload is sent as real load.
type Live struct {
	// This process is number Shard, from 0, of Shards. They take starts and listeners in turn.
	Shard, Shards int
	// Busy reports that too much is in flight for a bulk writer to add more.
	Busy func() bool
	// Remembered bounds how many created documents of one collection can be picked.
	Remembered int
}

type live struct {
	Live
	sinceEpoch time.Duration // from generate.Epoch to time 0
	turns      []generate.Turn
	// numbering says that new IDs come from allotments. Those are made in the counted collections.
	numbering bool
	counted   []*collection
	passed    []allotment
}

// allotment is the places in a collection's sequence of IDs that belong to one start.
type allotment struct {
	collection *collection
	next, end  int64
}

// spareNumbers is where the IDs begin that no start was allotted, as for a transaction's second attempt.
const spareNumbers = 1e12

// GoLive is called before Preload.
func (w *Workload) GoLive(l Live) {
	w.live.Live = l
	for _, f := range w.scenario.Flows {
		// A flow with few starts, such as one bulk job, is on only some shards.
		w.live.turns = append(w.live.turns, w.live.turnAmong(int(min(math.Round(f.Schedule.Starts()), float64(l.Shards)))))
	}
	for _, c := range w.scenario.Collections {
		if _, random := c.ID.(generate.ID); !random {
			w.live.counted = append(w.live.counted, w.collections[c.Path])
		}
	}
}

// SetEpoch gives time 0 a date.
func (w *Workload) SetEpoch(date time.Time) { w.live.sinceEpoch = date.Sub(generate.Epoch) }

func (l *live) turnAmong(shards int) generate.Turn {
	return generate.Turn{Ahead: int64(l.Shard), Skip: int64(max(shards-1, 0))}
}

// Owns reports whether the start of a given number falls to this process.
func (w *Workload) Owns(number int64) bool {
	return w.live.Shards <= 1 || number%int64(w.live.Shards) == int64(w.live.Shard)
}

// Pass takes the place of Start for a start that is dropped, or is another shard's.
// Every shard must come to all the starts, in one order.
func (w *Workload) Pass(flow int, number int64) {
	if w.live.Shards > 1 {
		w.live.passed = w.allot(w.live.passed[:0], flow, w.streams[flow].Fork(uint64(number)))
	}
}

// allot sets aside the IDs that a start will use. All shards work out the same
// allotments, so together they count as one process would, without a word between them.
func (w *Workload) allot(dst []allotment, flow int, stream random.Stream) []allotment {
	for _, c := range w.live.counted {
		if count := countNew(w.flows[flow], c, stream); count > 0 {
			dst = append(dst, allotment{c, c.allotted, c.allotted + count})
			c.allotted += count
		}
	}
	return dst
}

// countNew is how many new documents steps name in c, if none of them fails.
func countNew(steps []*step, c *collection, outer random.Stream) (count int64) {
	for _, s := range steps {
		var own int64
		if s.collection == c && s.Search == nil && cmp.Or(s.pick, c.pick).kind == scenario.New {
			own = 1
		}
		if s.certain {
			count += int64(s.Repeat) * (own + countNew(s.steps, c, outer))
			continue
		}
		for round := range s.Repeat {
			if stream := s.stream(outer, round); s.happens(stream) {
				count += own + countNew(s.steps, c, stream)
			}
		}
	}
	return count
}

// nextNumber names a place in c's sequence. The sequence itself stays where preloading left it.
func (s *scope) nextNumber(c *collection) generate.Turn {
	for i := range s.allotted {
		if a := &s.allotted[i]; a.collection == c && a.next < a.end {
			a.next++
			return generate.Turn{Ahead: a.next - 1, Skip: -1}
		}
	}
	c.spares++
	return generate.Turn{Ahead: spareNumbers + c.spares*int64(s.workload.live.Shards) + int64(s.workload.live.Shard), Skip: -1}
}

// limitPopulation follows a create. It keeps memory flat by forgetting older documents.
func (w *Workload) limitPopulation(c *collection) {
	limit := w.live.Remembered
	if c.created++; limit == 0 || c.created%int64(max(limit/2, 1)) != 0 {
		return
	}
	remembered := 0
	for _, p := range c.populations {
		remembered += max(len(p.names)-p.holes-p.preloaded, 0)
	}
	if remembered < limit {
		return
	}
	roundUp := 0
	for home, p := range c.populations {
		p.forgetOlder(roundUp)
		if roundUp = 1 - roundUp; len(p.names) == 0 {
			delete(c.populations, home)
		}
	}
}
