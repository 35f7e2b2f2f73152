package evidence

import (
	"maps"
	"slices"
	"time"

	"github.com/firedrill/firedrill/keyviz/edge"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// Collector gathers Evidence from events that come in time order.
type Collector struct {
	evidence    Evidence
	collections map[string]*collection
	spaces      []*space // by ID
	active      []*space
	queries     map[string]*Query
	listened    map[string]*Listened
	starts      []int64
	// drainedUntil is the last request, if that was over longDrain after the end.
	drainedUntil time.Duration
	window       int
	windowEnd    time.Duration
	path         [][]byte // scratch space for inspectFields
}

type collection struct {
	Collection
	second             time.Duration
	inSecond, inWindow int64
	burst, missing     int64
	documents          int64 // that could have been inspected
	// contendedLead is by how many conflicts Contended is ahead of the other rows.
	contendedLead int
}

type space struct {
	Space
	collection *collection
	trackers   trackers
	shards     int
	// rowsAtClose is Rows when the window lastWritten closed.
	rowsAtClose   int64
	lastWritten   int
	written, read crowdSampler
}

// longDrain is how far past its end a run's work must go to count as more of the run.
const longDrain = time.Minute

// NewCollector returns a collector for a run of the given length.
func NewCollector(length time.Duration, setting Setting) *Collector {
	return &Collector{
		evidence:    Evidence{Duration: length, Setting: setting},
		collections: map[string]*collection{},
		queries:     map[string]*Query{},
		listened:    map[string]*Listened{},
		windowEnd:   Window,
	}
}

// ObserveEarlier takes in an event from a sample, of the given length, of the
// traffic before the run.
func (c *Collector) ObserveEarlier(event *trace.Event, length time.Duration) {
	c.eachOperation(event, func(of *collection) { of.Earlier += 1 / length.Seconds() })
}

func (c *Collector) eachOperation(event *trace.Event, visit func(*collection)) {
	switch event.Op {
	case trace.Query:
		visit(c.collection(event.Scan.Collection))
	case trace.Lookup:
		for i := range event.Rows {
			visit(c.space(event.Rows[i].Space).collection)
		}
	default:
		for i := range event.Writes {
			visit(c.space(event.Writes[i].Rows[0].Space).collection)
		}
	}
}

// Observe takes in one event.
func (c *Collector) Observe(event *trace.Event) {
	if event.Flow == trace.TTL {
		return // the application has no say in those
	}
	if event.Start >= c.evidence.Duration+longDrain {
		c.drainedUntil = event.Start + 1
	}
	if event.Listening != 0 || event.Delivery != nil {
		c.observeListening(event)
	}
	if event.Code != trace.OK {
		c.observeFailure(event)
	}
	for i := range event.Writes {
		c.observeWrite(&event.Writes[i])
	}
	if event.Transactional {
		c.observeTransaction(event)
	}
	if !event.Offered() {
		return
	}
	c.advance(event.Start)
	// A resumed commit was counted when it came.
	fresh := c.countsInRates(event) && event.Phase != trace.Resumed
	if fresh {
		var last *collection
		c.eachOperation(event, func(of *collection) {
			if of.count(event.Start); of != last {
				of.Requests++
				of.travel(event)
			}
			if last = of; of.MainLead == 0 {
				of.MainFlow = event.Flow
			}
			if of.MainLead++; of.MainFlow != event.Flow {
				of.MainLead -= 2
			}
		})
	}
	if event.Op == trace.Commit {
		c.observeCommit(event, fresh)
	} else {
		c.observeRead(event, fresh)
	}
}

func (c *Collector) advance(now time.Duration) {
	for now >= c.windowEnd && c.windowEnd < max(c.evidence.Duration, c.drainedUntil) {
		c.closeWindow(false)
	}
}

// ObserveStart counts a start of a flow.
func (c *Collector) ObserveStart(flow int) {
	for len(c.starts) <= flow {
		c.starts = append(c.starts, 0)
	}
	c.starts[flow]++
}

// countsInRates leaves out a retry, which is the same demand again, a poll that
// the client did not ask for, and a short drain after the end, which has no time to be a rate over.
func (c *Collector) countsInRates(event *trace.Event) bool {
	return c.evidence.Shows(Traffic) && !event.Retry && !event.Established && event.Listening != trace.Repoll && (event.Start < c.evidence.Duration || c.drainedUntil > 0)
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
	if s := c.known(of); s != nil {
		return s
	}
	return c.addSpace(of)
}

func (c *Collector) known(of *keyspace.Space) *space {
	if of.ID < len(c.spaces) {
		return c.spaces[of.ID]
	}
	return nil
}

func (c *Collector) addSpace(of *keyspace.Space) *space {
	for len(c.spaces) <= of.ID {
		c.spaces = append(c.spaces, nil)
	}
	// A shard has only its share of the keys, so it samples more of them to see what the whole would.
	s := &space{Space: Space{Space: of}, collection: c.collection(of.Collection), shards: max(c.evidence.Shards, 1)}
	s.written.init(&s.Written, max(writeStride/s.shards, 1))
	s.read.init(&s.Read, max(readStride/s.shards, 1))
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

func (c *Collector) closeWindow(last bool) {
	for _, s := range c.active {
		// A month's log has a quarter of a million windows, and most spaces have nothing in most of them.
		if s.Rows != s.rowsAtClose {
			s.rowsAtClose, s.lastWritten = s.Rows, c.window
		}
		if c.window-s.lastWritten <= edge.Memory {
			c.closeTrackers(s, last)
		}
		if s.Index != nil {
			continue
		}
		s.written.close(c.window)
		s.read.close(c.window)
	}
	for _, of := range c.collections {
		if of.inWindow > 0 {
			of.Operations.raise(c.window, float64(of.inWindow))
		}
		if of.burst >= negligible {
			of.Burst.raise(c.window, float64(of.burst))
		}
		if of.missing > 0 {
			of.Missing.raise(c.window, float64(of.missing))
		}
		of.inWindow, of.burst, of.missing = 0, 0, 0
	}
	for _, l := range c.listened {
		l.closeWindow(c.window)
	}
	c.window++
	c.windowEnd += Window
}

// Finish returns the evidence of a run that went on for the given time.
func (c *Collector) Finish(length time.Duration) *Evidence {
	c.closeWindow(true)
	return c.gather(max(length, c.drainedUntil))
}

// Peek returns the evidence so far, and leaves the collector running. Rates go up to the last whole
// Window. It shares the collector's memory, so it is valid only until the next event.
func (c *Collector) Peek(now time.Duration) *Evidence {
	if c.advance(now); c.window > 0 {
		return c.gather(time.Duration(c.window) * Window)
	}
	return c.gather(now)
}

func (c *Collector) gather(length time.Duration) *Evidence {
	seen := c.evidence
	seen.Duration, seen.Starts = length, map[int]int64{}
	for flow, starts := range c.starts {
		seen.Starts[flow] = starts
	}
	for _, id := range slices.Sorted(maps.Keys(c.collections)) {
		seen.Collections = append(seen.Collections, &c.collections[id].Collection)
	}
	return &seen
}
