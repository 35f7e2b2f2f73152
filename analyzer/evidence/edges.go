package evidence

import (
	"bytes"
	"slices"
	"time"

	"github.com/firedrill/firedrill/keyviz/edge"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/sample"
)

// Edge is the busiest rising or falling edge in one part of a space's keys.
type Edge struct {
	Space *Space
	// Deleting marks an edge of deleted documents, not of written ones.
	Deleting bool
	// Part is the one that moves, and Fixed is what comes before it.
	Part  keyspace.Part
	Fixed []keyspace.Part
	// Earlier and Later are two values that Part had.
	Earlier, Later string
	Rising         bool
	Writes         Series
	// Share is its part of the space's traffic, at its peak.
	Share float64

	peak float64
}

// The streams of keys in which edges are looked for.
const (
	inserts = iota
	// Updates to the newest documents add to their edge. But updates to older
	// ones could hide it, so inserts are followed alone as well.
	documentWrites
	deletes
	streams
)

type trackers struct {
	byStream [streams]*edge.Tracker // made when first needed
	edges    map[edgeKey]*Edge
}

type edgeKey struct {
	role     keyspace.Role
	of       string
	deleting bool
}

func (c *Collector) observeRows(documents *space, rows []keyspace.Row, at time.Duration, fresh bool) {
	change := rows[0].Change
	if documents.collection.Writes++; change == keyspace.Insert {
		documents.collection.Creates++
	} else if change == keyspace.Delete {
		documents.collection.Deletes++
	}
	if fresh && (change == keyspace.Update || change == keyspace.Insert && documents.trackers.byStream[documentWrites] != nil) {
		documents.track(documentWrites, rows[0].Key, at)
	}
	// Every row comes through here, so space and track are written out to spare the calls.
	for i := range rows {
		row := &rows[i]
		s := c.known(row.Space)
		if s == nil {
			s = c.addSpace(row.Space)
		}
		switch s.Rows++; {
		case !fresh || row.Space.Mirror: // its twin shows the same edges
		case row.Change == keyspace.Insert:
			if tracker := s.trackers.byStream[inserts]; tracker == nil || tracker.Due() {
				s.sampleKey(inserts, row.Key, at)
			}
		case change == keyspace.Delete:
			s.track(deletes, row.Key, at)
		}
	}
}

func (s *space) track(stream int, key []byte, at time.Duration) {
	if tracker := s.trackers.byStream[stream]; tracker == nil || tracker.Due() {
		s.sampleKey(stream, key, at)
	}
}

func (s *space) sampleKey(stream int, key []byte, at time.Duration) {
	if s.trackers.byStream[stream] == nil {
		s.trackers.byStream[stream] = edge.NewTracker(uint64(s.ID*streams+stream), s.shards)
		s.trackers.byStream[stream].Due()
	}
	s.trackers.byStream[stream].Add("", key, int64(at))
}

func (c *Collector) closeTrackers(s *space, last bool) {
	for stream, tracker := range s.trackers.byStream {
		if tracker != nil {
			tracker.Close(c.window, last, func(sighting edge.Sighting) { c.sight(s, stream == deletes, tracker, sighting) })
		}
	}
}

// sight files an edge under the part of the key that moves: the first in which
// its earlier and later keys differ.
func (c *Collector) sight(s *space, deleting bool, tracker *edge.Tracker, sighting edge.Sighting) {
	earlier, later := s.Parts(sighting.Earlier), s.Parts(sighting.Later)
	differ := sample.CommonPrefix(sighting.Earlier, sighting.Later)
	at := slices.IndexFunc(earlier, func(part keyspace.Part) bool { return part.End > differ })
	if at < 0 || at >= len(later) {
		return
	}
	part, owner := earlier[at], s.collection
	switch {
	case part.Role == keyspace.Name && part.Of != "" && s.Index == nil:
		owner = c.collection(part.Of)
	case part.Role == keyspace.Name:
		return // an index entry ends in its document's name, and only repeats that edge
	}

	if s.trackers.edges == nil {
		s.trackers.edges = map[edgeKey]*Edge{}
	}
	key := edgeKey{part.Role, part.Of, deleting}
	e := s.trackers.edges[key]
	if e == nil {
		e = &Edge{Space: &s.Space, Deleting: deleting}
		s.trackers.edges[key], owner.Edges = e, append(owner.Edges, e)
	}
	if rate := sighting.Writes / float64(sighting.To-sighting.From); rate > e.peak {
		e.peak, e.Share, e.Part, e.Fixed, e.Earlier, e.Later = rate, sighting.Share, part, earlier[:at], part.Text, later[at].Text
		e.Rising = bytes.Compare(sighting.Earlier, sighting.Later) < 0 != part.Descending
		if len(sighting.Earlier) != len(sighting.Later) && len(e.Earlier) != len(e.Later) && part.Role == keyspace.Name {
			e.Rising = len(e.Earlier) < len(e.Later) // Customer99, then Customer100
		}
	}
	e.add(sighting, tracker)
}

// add counts only what shorter windows have not seen already, and puts it where
// the space had writes that no edge accounts for.
func (e *Edge) add(sighting edge.Sighting, tracker *edge.Tracker) {
	unseen, room := sighting.Writes, 0.0
	roomIn := func(window int) float64 { return max(tracker.Keys(window)-e.Writes.At(window), 0) }
	for window := sighting.From; window < sighting.To; window++ {
		unseen, room = unseen-e.Writes.At(window), room+roomIn(window)
	}
	for window := sighting.From; window < sighting.To && unseen > 0 && room > 0; window++ {
		e.Writes.raise(window, e.Writes.At(window)+min(unseen/room, 1)*roomIn(window))
	}
}
