package evidence

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/keyspace"
)

// Merger adds up the evidence of processes that each sent a share of one load, from one start.
// Each numbers its spaces in its own way, so they are matched by label. The zero value is ready.
type Merger struct {
	whole       *Evidence
	collections map[string]*Collection
	spaces      map[string]*Space
}

// Sound reports whether evidence that was read from a file has all that merging and the rules rely on.
func (e *Evidence) Sound() bool {
	return e != nil && e.Indexes != nil && !slices.ContainsFunc(e.Collections, func(c *Collection) bool {
		return c == nil || c.Conflicts+c.Lost > 0 && c.Contended.Space == nil || slices.Contains(c.Listened, nil) ||
			slices.Contains(c.Long, nil) || slices.Contains(c.Times, nil) ||
			slices.ContainsFunc(c.Spaces, func(s *Space) bool { return !s.sound() }) ||
			slices.ContainsFunc(c.Edges, func(e *Edge) bool { return e == nil || !e.Space.sound() }) ||
			slices.ContainsFunc(c.Queries, func(q *Query) bool { return q == nil || slices.Contains(q.Spaces, nil) })
	})
}

func (s *Space) sound() bool {
	return s != nil && s.Space != nil && !slices.Contains(s.Written.Hot, nil) && !slices.Contains(s.Read.Hot, nil)
}

// Add takes over one share's evidence.
func (m *Merger) Add(part *Evidence) {
	if m.whole == nil {
		m.whole = &Evidence{Setting: part.Setting, Starts: map[int]int64{}}
		m.collections, m.spaces = map[string]*Collection{}, map[string]*Space{}
	}
	m.whole.Duration = max(m.whole.Duration, part.Duration)
	for flow, starts := range part.Starts {
		m.whole.Starts[flow] += starts
	}
	for _, c := range part.Collections {
		sum := m.collections[c.ID]
		if sum == nil {
			sum = new(*c)
			sum.Spaces, sum.Edges, sum.Queries, sum.Listened = nil, nil, nil, nil
			m.collections[c.ID], m.whole.Collections = sum, append(m.whole.Collections, sum)
		} else {
			sum.add(c)
		}
		m.addParts(sum, c)
	}
}

// Whole returns the sum.
func (m *Merger) Whole() *Evidence {
	slices.SortFunc(m.whole.Collections, func(a, b *Collection) int { return cmp.Compare(a.ID, b.ID) })
	return m.whole
}

func (m *Merger) space(of *keyspace.Space) *Space {
	if m.spaces[of.Label()] == nil {
		m.spaces[of.Label()] = &Space{Space: of}
	}
	return m.spaces[of.Label()]
}

func (m *Merger) addParts(sum, c *Collection) {
	if sum.Contended.Space != nil {
		sum.Contended.Space = m.space(sum.Contended.Space).Space
	}
	for _, s := range c.Spaces {
		into := m.space(s.Space)
		if !slices.Contains(sum.Spaces, into) {
			sum.Spaces = append(sum.Spaces, into)
		}
		into.Rows, into.Queried = into.Rows+s.Rows, into.Queried || s.Queried
		into.Overloads.add(s.Overloads)
		into.Written.add(&s.Written)
		into.Read.add(&s.Read)
	}
	for _, e := range c.Edges {
		e.Space = m.space(e.Space.Space)
		sum.Edges = addTo(sum.Edges, e, (*Edge).sameAs, (*Edge).join)
	}
	for _, q := range c.Queries {
		for i, space := range q.Spaces {
			q.Spaces[i] = m.space(space).Space
		}
		sum.Queries = addTo(sum.Queries, q, func(a, b *Query) bool { return a.Shape == b.Shape }, (*Query).add)
	}
	for _, l := range c.Listened {
		sum.Listened = addTo(sum.Listened, l, func(a, b *Listened) bool { return a.Shape == b.Shape }, (*Listened).add)
	}
}

// addTo adds an item to the one in a list that is the same, or else to the list.
func addTo[T any](list []*T, item *T, same func(a, b *T) bool, add func(sum, item *T)) []*T {
	at := slices.IndexFunc(list, func(other *T) bool { return same(other, item) })
	if at < 0 {
		return append(list, item)
	}
	add(list[at], item)
	return list
}

// add leaves out the lists, what only a server can see, and Data, for which one share is sample enough.
func (c *Collection) add(o *Collection) {
	c.Operations, c.Burst, c.Requests = c.Operations.Plus(o.Operations), c.Burst.Plus(o.Burst), c.Requests+o.Requests
	switch {
	case c.MainFlow == o.MainFlow:
		c.MainLead += o.MainLead
	case c.MainLead >= o.MainLead:
		c.MainLead -= o.MainLead
	default:
		c.MainFlow, c.MainLead = o.MainFlow, o.MainLead-c.MainLead
	}
	if c.Overloads += o.Overloads; o.Inspected > c.Inspected {
		c.Data = o.Data
	}
	c.Writing.add(&o.Writing)
	c.Reading.add(&o.Reading)
	c.Locking.add(&o.Locking)
}

func (o *Overloads) add(other Overloads) {
	if other.Count == 0 || o.Count == 0 {
		*o = slices.MaxFunc([]Overloads{*o, other}, func(a, b Overloads) int { return cmp.Compare(a.Count, b.Count) })
		return
	}
	o.Count, o.First = o.Count+other.Count, min(o.First, other.First)
	o.Lowest = slices.MinFunc([][]byte{o.Lowest, other.Lowest}, bytes.Compare)
	o.Highest = slices.MaxFunc([][]byte{o.Highest, other.Highest}, bytes.Compare)
}

func (w *Writing) add(o *Writing) {
	w.Writes, w.Creates, w.Deletes = w.Writes+o.Writes, w.Creates+o.Creates, w.Deletes+o.Deletes
	w.Largest, w.LargeCommits, w.CommitDocuments = max(w.Largest, o.Largest), w.LargeCommits+o.LargeCommits, max(w.CommitDocuments, o.CommitDocuments)
	if o.MostEntries > w.MostEntries {
		w.MostEntries, w.Widest, w.EntriesGained = o.MostEntries, o.Widest, o.EntriesGained
	}
}

func (r *Reading) add(o *Reading) {
	r.Lookups, r.Missing, r.StrongReads = r.Lookups+o.Lookups, r.Missing.Plus(o.Missing), r.StrongReads+o.StrongReads
	if r.Chains += o.Chains; o.Chains > 0 {
		r.ChainedTime += time.Duration(float64(o.ChainedTime-r.ChainedTime) * float64(o.Chains) / float64(r.Chains))
	}
	r.LongestChain = max(r.LongestChain, o.LongestChain)
}

func (l *Locking) add(o *Locking) {
	if o.Conflicts > l.Conflicts {
		l.Contended = o.Contended
	}
	if o.MostLocked > l.MostLocked {
		l.MostLocked, l.LockedBy = o.MostLocked, o.LockedBy
	}
	l.MostChanged, l.Conflicts, l.Lost = max(l.MostChanged, o.MostChanged), l.Conflicts+o.Conflicts, l.Lost+o.Lost
	l.Aborts, l.GivenUp, l.Retries = l.Aborts+o.Aborts, l.GivenUp+o.GivenUp, l.Retries+o.Retries
}

func (q *Query) add(o *Query) {
	q.Count, q.Returned, q.Skipped, q.Failed = q.Count+o.Count, q.Returned+o.Returned, q.Skipped+o.Skipped, q.Failed+o.Failed
	q.MostSkipped, q.Aggregates = max(q.MostSkipped, o.MostSkipped), q.Aggregates || o.Aggregates
	if q.Spaces == nil {
		q.Spaces = o.Spaces
	}
	if q.MissingIndexes == nil {
		q.MissingIndexes = o.MissingIndexes
	}
}

func (l *Listened) add(o *Listened) {
	// The average listener's figure is the shares', weighted by their listeners.
	average, weight := make(Series, max(len(l.PerListener), len(o.PerListener))), float64(o.Opened)/float64(max(l.Opened+o.Opened, 1))
	for window := range average {
		average[window] = float32((1-weight)*l.PerListener.At(window) + weight*o.PerListener.At(window))
	}
	l.PerListener, l.Opened, l.FirstReads, l.FirstTime = average, l.Opened+o.Opened, l.FirstReads+o.FirstReads, l.FirstTime+o.FirstTime
	l.Closed, l.Lasted, l.ChangeReads = l.Closed+o.Closed, l.Lasted+o.Lasted, l.ChangeReads+o.ChangeReads
	l.MostBytes, l.MostFields = max(l.MostBytes, o.MostBytes), max(l.MostFields, o.MostFields)
}

func (e *Edge) sameAs(o *Edge) bool {
	return e.Space == o.Space && e.Deleting == o.Deleting && e.Part.Role == o.Part.Role && e.Part.Of == o.Part.Of
}

// join adds up two shares' busiest edges. Those may lie behind different values, as with a shard
// field, and each then stands for the other's twin. But if each is nearly all of its share's
// traffic they have no twins: they are separate edges, such as two tenants', and the busier counts.
func (e *Edge) join(o *Edge) {
	const nearlyAll = 0.75
	separate := min(e.Share, o.Share) > nearlyAll && keyspace.PartsText(e.Fixed) != keyspace.PartsText(o.Fixed)
	if !separate {
		e.Writes = e.Writes.Plus(o.Writes)
	} else if o.Writes.Sum() > e.Writes.Sum() {
		*e = *o
	}
}

func (c *Crowd) add(o *Crowd) {
	for _, hot := range o.Hot {
		c.Hot = addTo(c.Hot, hot, func(a, b *HotDocument) bool { return bytes.Equal(a.Key, b.Key) },
			func(sum, hot *HotDocument) { sum.Operations = sum.Operations.Plus(hot.Operations) })
	}
	// Neighbours add up only where they are the same ones.
	if overlap := bytes.Compare(c.First, o.Last) <= 0 && bytes.Compare(o.First, c.Last) <= 0; overlap {
		c.Operations, c.Documents = c.Operations.Plus(o.Operations), max(c.Documents, o.Documents)
	} else if o.Operations.Sum() > c.Operations.Sum() {
		c.Operations, c.Documents, c.First, c.Last, c.Share = o.Operations, o.Documents, o.First, o.Last, o.Share
	}
}
