package evidence

import (
	"bytes"
	"slices"

	"github.com/firedrill/firedrill/keyviz/edge"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/sample"
)

type edgeKey struct {
	role keyspace.Role
	of   string
}

// sight files an edge under the part of the key that moves: the first in which
// its earlier and later keys differ.
func (c *Collector) sight(s *space, sighting edge.Sighting) {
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

	if s.edges == nil {
		s.edges = map[edgeKey]*Edge{}
	}
	key := edgeKey{part.Role, part.Of}
	e := s.edges[key]
	if e == nil {
		e = &Edge{Space: &s.Space}
		s.edges[key], owner.Edges = e, append(owner.Edges, e)
	}
	for window := sighting.From; window < sighting.To; window++ {
		e.Writes.raise(window, sighting.Writes)
	}
	if sighting.Writes > e.peak {
		e.peak, e.Part, e.Fixed, e.Earlier, e.Later = sighting.Writes, part, earlier[:at], part.Text, later[at].Text
		e.Rising = bytes.Compare(sighting.Earlier, sighting.Later) < 0 != part.Descending
		if len(sighting.Earlier) != len(sighting.Later) && len(e.Earlier) != len(e.Later) && part.Role == keyspace.Name {
			e.Rising = len(e.Earlier) < len(e.Later) // Customer99, then Customer100
		}
	}
}
