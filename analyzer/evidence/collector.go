package evidence

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/firedrill/firedrill/keyviz/edge"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/sample"
	"github.com/firedrill/firedrill/target/trace"
)

// Collector gathers Evidence from events that come in time order.
type Collector struct {
	evidence    Evidence
	collections map[string]*collection
	spaces      []*space // by ID
	active      []*space
	window      int
	windowEnd   time.Duration
}

type collection struct {
	Collection
	second             time.Duration
	inSecond, inWindow int64
	burst              int64
}

type space struct {
	Space
	collection *collection
	// newKeys is nil for a mirror, whose twin shows the same edges.
	newKeys *edge.Tracker
	edges   map[edgeKey]*Edge
	// existing samples the traffic to documents that are already there.
	existing sample.Sampler
}

// NewCollector returns a collector for a run of the given length.
func NewCollector(length time.Duration, indexes *index.Config) *Collector {
	return &Collector{
		evidence:    Evidence{Duration: length, Indexes: indexes},
		collections: map[string]*collection{},
		windowEnd:   Window,
	}
}

// ObserveEarlier takes in an event from a sample, of the given length, of the
// traffic before the run.
func (c *Collector) ObserveEarlier(event *trace.Event, length time.Duration) {
	for i := range event.Writes {
		c.space(event.Writes[i].Rows[0].Space).collection.Earlier += 1 / length.Seconds()
	}
}

// Observe takes in one event.
func (c *Collector) Observe(event *trace.Event) {
	for i := range event.Writes {
		write := &event.Writes[i]
		if of := c.space(write.Rows[0].Space).collection; write.Entries > of.MostEntries {
			of.MostEntries, of.Widest, of.WidestEntries = write.Entries, write.Widest, write.WidestEntries
		}
	}
	if event.Overloaded {
		c.space(event.Bottleneck.Space).overloaded(event)
	}
	// Work that drains after the end has no time to be a rate over.
	if event.Splits == 0 || event.Start >= c.evidence.Duration {
		return
	}
	for event.Start >= c.windowEnd {
		c.closeWindow(false)
	}
	for i := range event.Writes {
		c.observeWrite(event.Writes[i].Rows, event.Start)
	}
}

func (c *Collector) observeWrite(rows []keyspace.Row, at time.Duration) {
	documents := c.space(rows[0].Space)
	of := documents.collection
	of.count(at)
	of.Writes++
	of.IndexWrites += int64(len(rows) - 1)
	if rows[0].Change != keyspace.Insert && documents.existing.Due() {
		documents.existing.Add("", rows[0].Key, 0)
	}
	for i := range rows {
		row := &rows[i]
		s := c.space(row.Space)
		if s.Rows++; row.Change == keyspace.Insert && s.newKeys != nil && s.newKeys.Due() {
			s.newKeys.Add("", row.Key, int64(at))
		}
	}
}

func (c *collection) count(at time.Duration) {
	if at >= c.second+time.Second {
		c.second, c.inSecond = at.Truncate(time.Second), 0
	}
	c.inSecond++
	c.inWindow++
	c.burst = max(c.burst, c.inSecond)
}

func (c *Collector) space(of *keyspace.Space) *space {
	if of.ID < len(c.spaces) && c.spaces[of.ID] != nil {
		return c.spaces[of.ID]
	}
	return c.addSpace(of)
}

func (c *Collector) addSpace(of *keyspace.Space) *space {
	for len(c.spaces) <= of.ID {
		c.spaces = append(c.spaces, nil)
	}
	s := &space{Space: Space{Space: of}, collection: c.collection(of.Collection)}
	if !of.Mirror {
		s.newKeys = edge.NewTracker(uint64(of.ID))
	}
	s.existing.Reset(1, clusterSampleLimit, clusterStride)
	s.collection.Spaces = append(s.collection.Spaces, &s.Space)
	c.spaces[of.ID], c.active = s, append(c.active, s)
	return s
}

func (c *Collector) collection(id string) *collection {
	if c.collections[id] == nil {
		c.collections[id] = &collection{Collection: Collection{ID: id}}
	}
	return c.collections[id]
}

func (s *space) overloaded(event *trace.Event) {
	s.collection.Overloads++
	o, key := &s.Overloads, event.Bottleneck.Key
	if o.Count++; o.Count == 1 {
		o.First = event.Start
	}
	if o.Count == 1 || bytes.Compare(key, o.Lowest) < 0 {
		o.Lowest = append(o.Lowest[:0], key...)
	}
	if bytes.Compare(key, o.Highest) > 0 {
		o.Highest = append(o.Highest[:0], key...)
	}
}

func (c *Collector) closeWindow(last bool) {
	for _, s := range c.active {
		if s.newKeys != nil {
			s.newKeys.Close(c.window, last, func(sighting edge.Sighting) { c.sight(s, sighting) })
		}
		if s.existing.Seen() > 0 {
			s.closeCluster(c.window)
		}
	}
	for _, of := range c.collections {
		if of.inWindow > 0 {
			of.Operations.raise(c.window, float64(of.inWindow))
			of.Burst.raise(c.window, float64(of.burst))
			of.inWindow, of.burst = 0, 0
		}
	}
	c.window++
	c.windowEnd += Window
}

// Finish returns the evidence of a run that went on for the given time.
func (c *Collector) Finish(length time.Duration) *Evidence {
	c.closeWindow(true)
	c.evidence.Duration = length
	for _, id := range slices.Sorted(maps.Keys(c.collections)) {
		c.evidence.Collections = append(c.evidence.Collections, &c.collections[id].Collection)
	}
	return &c.evidence
}
