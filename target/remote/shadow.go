package remote

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// shadowBytes is the size of each of a shadow's two generations.
const shadowBytes = 48 << 20

// shadow remembers documents as this process last wrote or read them, because the index entries
// that a write removes follow from what it replaces. When the newer generation is full, the older
// is forgotten. A write to a forgotten document shows only the entries that it adds.
type shadow struct {
	// tracked has the collections in which documents change, and says of each whether a set may name a new one.
	tracked      map[*keyspace.Collection]bool
	newer, older map[string]*version
	bytes        int
	forgetful    bool
}

type version struct {
	keyspace.Content
	size, entries int
}

// change is what a commit has done to the shadow.
type change struct {
	name          document.Name
	before, after *version
}

// Track says that writes replace or delete documents in a collection. setsNew says that others name new ones without creating them.
func (c *Client) Track(collection *keyspace.Collection, setsNew bool) {
	c.shadow.tracked[collection] = c.shadow.tracked[collection] || setsNew
}

func (s *shadow) tracksGroup(id string) bool {
	for collection := range s.tracked {
		if collection.Documents.Collection == id {
			return true
		}
	}
	return false
}

func (s *shadow) lacks(collection *keyspace.Collection, name document.Name) bool {
	_, tracked := s.tracked[collection]
	return tracked && s.get(name) == nil
}

func (s *shadow) get(name document.Name) *version {
	if v := s.newer[string(name)]; v != nil {
		return v
	}
	return s.older[string(name)]
}

// put forgets the document if v is nil.
func (s *shadow) put(name document.Name, v *version) {
	const overhead = 128
	delete(s.older, string(name))
	if old := s.newer[string(name)]; old != nil {
		s.bytes -= overhead + len(name) + len(old.Fields)
	}
	if v == nil {
		delete(s.newer, string(name))
		return
	}
	s.newer[string(name)] = v
	if s.bytes += overhead + len(name) + len(v.Fields); s.bytes > shadowBytes {
		s.forgetful = s.forgetful || len(s.older) > 0
		s.older, s.newer, s.bytes = s.newer, map[string]*version{}, 0
	}
}

// undo takes back a commit that failed, wherever no later one has built on it.
func (s *shadow) undo(changes []change) {
	for _, c := range slices.Backward(changes) {
		if s.get(c.name) == c.after {
			s.put(c.name, c.before)
		}
	}
}

// learn remembers a document that was read, such as another shard's.
func (c *Client) learn(collection *keyspace.Collection, f *found) {
	if f.content == nil || !c.shadow.lacks(collection, f.name) {
		return
	}
	if fields, err := c.root.Content(f.content); err == nil {
		c.know(target.Write{Kind: target.Set, Collection: collection, Name: f.name, Fields: fields}, time.Time{})
	}
}

// know takes in a document as a new one. What it returns is valid until the next call.
func (c *Client) know(write target.Write, now time.Time) *trace.Write {
	write.Condition = target.IfAbsent
	c.stage(&c.learning, []target.Write{write}, now)
	return &c.learning.writes[0]
}

// staging is the rows that a commit implies.
type staging struct {
	keyspace.Mutation
	writes  []trace.Write
	ends    []int // of each write's rows
	changes []change
}

// stage works out what writes will do if they succeed, and has the shadow assume that they do.
func (c *Client) stage(s *staging, writes []target.Write, now time.Time) {
	s.Reset()
	s.writes, s.ends, s.changes = s.writes[:0], s.ends[:0], s.changes[:0]
	for i := range writes {
		if writes[i].Kind != target.Verify {
			c.stageWrite(s, &writes[i], now)
		}
	}
	// Only now has the list of rows stopped moving.
	start := 0
	for i, end := range s.ends {
		s.writes[i].Rows, start = s.Rows[start:end], end
	}
}

func (c *Client) stageWrite(s *staging, write *target.Write, now time.Time) {
	setsNew, tracked := c.shadow.tracked[write.Collection]
	var known *version
	if tracked {
		known = c.shadow.get(write.Name)
	}
	var before version
	if known != nil {
		before = *known
	} else if write.Condition != target.IfAbsent {
		before.Exists = write.Condition != target.Always || write.Kind == target.Delete || tracked && c.shadow.forgetful && !setsNew
	}
	after := version{Content: keyspace.Content{Fields: write.Fields, Exists: write.Kind != target.Delete}, size: before.size, entries: before.entries}
	if write.Kind == target.Merge {
		after.Fields = document.AppendEdited(make([]byte, 0, len(before.Fields)), before.Fields, write.Edits)
	} else if tracked {
		after.Fields = slices.Clone(write.Fields)
	}

	start := len(s.Rows)
	s.Add(write.Collection, write.Name, before.Content, after.Content)
	growth := int(s.Rows[start].Growth)
	after.size += growth
	for i := start + 1; i < len(s.Rows); i++ {
		growth, after.entries = growth+int(s.Rows[i].Growth), after.entries+int(s.Rows[i].Growth>>31|1) // -1 for a delete
	}
	if before.Exists && known == nil {
		growth = 0 // what it replaces is not known
	}
	observed := trace.Write{Fields: after.Fields, Entries: max(after.entries, 0), Size: max(after.size, 0), Growth: growth}
	if after.entries > document.MaxEntries/2 {
		observed.CountEntries(&c.census, write.Collection, write.Name)
	}
	if path := write.Collection.TTLField(); path != nil && after.Exists {
		observed.Lifetime = c.lifetime(after.Fields.Get(path), now)
	} else if path != nil {
		observed.Lifetime = c.lifetime(before.Fields.Get(path), now)
	}
	s.writes, s.ends = append(s.writes, observed), append(s.ends, len(s.Rows))

	if tracked {
		var kept *version
		if after.Exists {
			kept = new(after)
		}
		c.shadow.put(write.Name, kept)
		s.changes = append(s.changes, change{write.Name, known, kept})
	}
}

// lifetime is how long until TTL is expected to delete a document, or 0 if it never will.
func (c *Client) lifetime(expiry document.Value, now time.Time) time.Duration {
	const farthest = 100 * 365 * 24 * time.Hour
	if expiry.Kind() != document.Timestamp {
		return 0
	}
	return min(max(time.UnixMicro(expiry.Int()).Sub(now), 1), farthest) + c.options.TTLDelay/2
}
