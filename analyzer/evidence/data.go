package evidence

import (
	"bytes"
	"slices"

	"github.com/firedrill/firedrill/analyzer/names"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// Data is what is known of a collection's names and values, mostly from a sample of its documents.
type Data struct {
	// InvalidIDs counts the requests with an ID that Firestore refuses, and InvalidID is the first.
	InvalidIDs int64
	InvalidID  string

	// Inspected counts the written documents that were looked into.
	Inspected int64
	NewIDs    IDs
	// PersonalIDs and PersonalFields count names by what they seem to hold. PersonalMap is where the first such field was.
	PersonalIDs, PersonalFields [names.Personals]int64
	PersonalMap                 document.FieldPath
	// OddField is the first whose name needs escaping.
	OddField document.FieldPath
	// Long is the fields with values of LongValue bytes or more, and Times those at the top with timestamps.
	Long, Times []*Field
}

// IDs is the shapes of some IDs.
type IDs struct {
	Count  int64
	Shapes [names.Shapes]int64
	// Label is that of the first ID with one. Those with another count as scattered.
	Label           string
	Lowest, Highest int64 // of the counters
}

// Field is one that some of the inspected documents have.
type Field struct {
	Path    document.FieldPath
	Count   int64
	Longest int
}

const (
	// LongValue is the bytes from which a value is prose or a blob, not something to look up.
	LongValue = 1000
	// Under load the first few documents are inspected, and then one in a stride, which is prime so as not to keep step with a batch.
	inspectFirst, inspectStride = 256, 61
	maxFields                   = 32
	// Shapes are judged by share, so this many IDs are enough unless they must be counted.
	enoughIDs = 1000
)

// ObserveInvalidID takes in a request that named a document by an ID that Firestore refuses.
func (c *Collector) ObserveInvalidID(collection, id string) {
	of := c.collection(collection)
	if of.InvalidIDs++; of.InvalidIDs == 1 {
		of.InvalidID = id
	}
}

// ObserveProject takes in the ID of a project that the traffic names.
func (c *Collector) ObserveProject(id string) { c.evidence.Projects = append(c.evidence.Projects, id) }

// due counts a document, and reports whether to inspect it.
func (c *Collector) due(of *collection) bool {
	of.documents++
	return of.documents <= inspectFirst || of.documents%inspectStride == 0 || c.evidence.Unpaced()
}

func (c *Collector) inspectWrite(of *collection, write *trace.Write) {
	row := &write.Rows[0]
	c.inspectName(of, row)
	if row.Change == keyspace.Delete {
		return
	}
	of.Inspected++
	c.path = c.path[:0]
	c.inspectFields(&of.Data, write.Fields)
	// A subcollection has an edge for each parent, so its IDs may well rise.
	if row.Change == keyspace.Insert && row.Space.Pattern == row.Space.Collection && c.evidence.Unpaced() {
		of.NewIDs.add(document.Name(row.Key).ID())
	}
}

// inspectName files each ID in a document's path under the collection in which it is one.
func (c *Collector) inspectName(of *collection, row *keyspace.Row) {
	if row.Space.Pattern == row.Space.Collection {
		of.PersonalIDs[names.PersonalIn(document.Name(row.Key).ID())]++
		return
	}
	for rest := row.Space.Name(row.Key); len(rest) > 0; {
		var collection, id document.Name
		collection, rest = rest.Cut()
		id, rest = rest.Cut()
		if kind := names.PersonalIn(id.ID()); kind != names.Impersonal {
			c.collection(string(collection.ID())).PersonalIDs[kind]++
		}
	}
}

func (ids *IDs) add(text []byte) {
	if ids.Count >= enoughIDs && ids.Shapes[names.Counter] < ids.Count/2 {
		return
	}
	id := names.Classify(string(text))
	if labelled := ids.Shapes[names.Time] + ids.Shapes[names.Counter]; id.Shape >= names.Time && labelled == 0 {
		ids.Label, ids.Lowest, ids.Highest = id.Label, id.Number, id.Number
	} else if id.Shape >= names.Time && id.Label != ids.Label {
		id.Shape = names.Scattered
	}
	if id.Shape == names.Counter {
		ids.Lowest, ids.Highest = min(ids.Lowest, id.Number), max(ids.Highest, id.Number)
	}
	ids.Count++
	ids.Shapes[id.Shape]++
}

// inspectFields keeps the path so far in c.path.
func (c *Collector) inspectFields(d *Data, fields document.Fields) {
	for depth := len(c.path); len(fields) > 0; c.path = c.path[:depth] {
		var name []byte
		var value document.Value
		name, value, fields = fields.Next()
		c.path = append(c.path, name)
		if kind := names.PersonalIn(name); kind != names.Impersonal {
			if d.PersonalFields[kind]++; d.PersonalMap == nil {
				d.PersonalMap = pathOf(c.path[:depth])
			}
			continue // what is inside would only repeat the name
		}
		if d.OddField == nil && bytes.ContainsAny(name, ".[]*`") {
			d.OddField = pathOf(c.path)
		}
		switch kind := value.Kind(); {
		case kind == document.Map:
			c.inspectFields(d, value.Fields())
		case kind == document.Timestamp && depth == 0:
			countField(&d.Times, c.path, 0)
		case (kind == document.String || kind == document.Bytes) && len(value.Bytes()) >= LongValue:
			countField(&d.Long, c.path, len(value.Bytes()))
		}
	}
}

func pathOf(parts [][]byte) document.FieldPath {
	path := document.FieldPath{}
	for _, name := range parts {
		path = append(path, string(name))
	}
	return path
}

func countField(fields *[]*Field, path [][]byte, size int) {
	for _, f := range *fields {
		if slices.EqualFunc(f.Path, path, func(a string, b []byte) bool { return a == string(b) }) {
			f.Count, f.Longest = f.Count+1, max(f.Longest, size)
			return
		}
	}
	if len(*fields) < maxFields {
		*fields = append(*fields, &Field{pathOf(path), 1, size})
	}
}
