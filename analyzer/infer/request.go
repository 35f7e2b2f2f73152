package infer

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/remote"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
)

// maxBytes bounds the memory for what is read of a trace. The rest of a longer one is left unread.
const maxBytes = 512 << 20

// What the parts of a request take in memory beyond their own bytes.
const requestBytes, writeBytes, documentBytes = 300, 400, 100

// role is what a request was for.
type role int

const (
	traffic role = iota
	seeding
	cleanUp
)

// request is one record of the trace.
type request struct {
	kind    tracefile.Kind
	at      time.Duration
	clock   int64 // in microseconds since 1970
	session uint64
	mobile  bool
	failed  bool
	stale   time.Duration

	writes []*write
	// docs is those asked for, or those that a query returned.
	docs    []*doc
	query   *query.Query
	family  *family // that a query looks in
	parent  *doc    // under which it looks
	entries int

	role role
	// weight is what it counts for in the mix. A loop that sets up a test counts as one request in all.
	weight float64
	// doubtful marks a write that may be seeding.
	doubtful bool
	// then is the commits that deleted or updated a query's results, and after is set in those.
	then  []*request
	after *request
	// counts is the numbers that the documents which look like counters held afterwards.
	counts []int64
}

// write is one document's part in a commit.
type write struct {
	tracefile.Write
	doc     *doc
	request *request
}

func (w *write) creates() bool { return w.Kind <= target.Merge && !w.Existed }

// stamps reports whether the server gave a field the time of the commit.
func (w *write) stamps() bool {
	return w.Kind == target.Set && slices.ContainsFunc(w.Edits, func(e document.Edit) bool { return e.Action == document.Assign })
}

func (w *write) transforms() bool {
	return slices.ContainsFunc(w.Edits, func(e document.Edit) bool { return e.Action >= document.Increment })
}

// own reports whether a request is surely the application's.
func (r *request) own() bool { return r != nil && r.role == traffic && !r.doubtful }

func (r *request) all(test func(*write) bool) bool {
	return r.kind == tracefile.Commit && len(r.writes) > 0 && !slices.ContainsFunc(r.writes, func(w *write) bool { return !test(w) })
}

func (r *request) onlyDeletes() bool {
	return r.all(func(w *write) bool { return w.Kind == target.Delete })
}

// family is the collections whose paths differ only in documents' IDs.
type family struct {
	id     string
	parent *family
	// docs is in the order in which they were first named, and writes in the trace's.
	docs   []*doc
	writes []*write
}

// doc is a document that the trace names, in whichever database.
type doc struct {
	id     string
	form   form
	family *family
	parent *doc
	order  int // among its family's

	hasChildren bool
	// uses counts lookups and writes, other than seeding and clean-up.
	uses   int
	writes []*write
	// shared says that production has this very document, and doubt why that is a guess.
	shared bool
	doubt  string
}

type docKey struct {
	parent         *doc
	collection, id string
}

type familyKey struct {
	parent *family
	id     string
}

func (t *recording) read(reader *tracefile.Reader) error {
	for size := 0; size < maxBytes; {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if t.length = max(t.length, record.Start); !informative(record) {
			continue
		}
		r := t.newRequest(record)
		if r.kind <= tracefile.Listen && r.query == nil && len(r.docs)+len(r.writes) == 0 {
			continue
		}
		t.requests = append(t.requests, r)
		size += requestBytes + documentBytes*len(record.Documents)
		for _, w := range record.Writes {
			size += writeBytes + len(w.Before) + len(w.After)
		}
	}
	t.truncated = true
	return nil
}

// informative leaves out requests that were refused for what they asked, as tests of errors are.
// One that was refused for load, or for lack of an index, is still what the application wants.
func informative(r *tracefile.Record) bool {
	switch {
	case r.Kind > tracefile.Clear, r.Query != nil && r.Query.Collection == "" && r.Kind != tracefile.Query:
		return false
	case r.Query != nil && r.Code == trace.FailedPrecondition:
		return true
	}
	return r.Code == trace.OK || r.Code == trace.Aborted || r.Code == trace.DeadlineExceeded
}

func (t *recording) newRequest(record *tracefile.Record) *request {
	r := &request{
		kind: record.Kind, at: record.Start, clock: t.header.Epoch.UnixMicro() + record.Start.Microseconds(), session: record.Session,
		mobile: record.Mobile, failed: record.Code != trace.OK, stale: record.Staleness, entries: record.Entries, weight: 1,
	}
	for _, w := range record.Writes {
		if d := t.doc(w.Name); d != nil {
			w.Name, w.Before, w.After = nil, bytes.Clone(w.Before), bytes.Clone(w.After)
			kept := &write{w, d, r}
			if r.writes = append(r.writes, kept); w.Kind != target.Verify && !r.failed {
				d.writes, d.family.writes = append(d.writes, kept), append(d.family.writes, kept)
			}
		}
	}
	for _, found := range record.Documents {
		if d := t.doc(found.Name); d != nil {
			r.docs = append(r.docs, d)
		}
	}
	if record.Query != nil {
		r.parent, r.query = t.doc(record.Query.Parent), cloneQuery(record.Query)
		if r.query.Collection != "" && !r.query.Group {
			r.family = t.family(r.parent, r.query.Collection)
		}
	}
	return r
}

// doc returns the document of a name, or nil if the name is not a document's.
func (t *recording) doc(name document.Name) *doc {
	var d *doc
	for pair := range slices.Chunk(t.segments(name), 2) {
		key := docKey{d, pair[0], pair[1]}
		if d = t.docs[key]; d == nil {
			f := t.family(key.parent, key.collection)
			d = &doc{id: key.id, form: formOf(key.id), family: f, parent: key.parent, order: len(f.docs)}
			t.docs[key], f.docs = d, append(f.docs, d)
		}
	}
	return d
}

// segments returns those of a document's name, less a root that only keeps one run's data from another's, as that of real load does.
func (t *recording) segments(name document.Name) []string {
	segments := name.Segments()
	if len(segments) == 0 || len(segments)%2 != 0 {
		return nil
	}
	is, known := t.sandboxes[segments[0]]
	if !known {
		is = segments[0] == remote.RunsCollection || reads(segments[0], sandboxName)
		t.sandboxes[segments[0]] = is
	}
	if is {
		return segments[2:]
	}
	return segments
}

func (t *recording) family(parent *doc, id string) *family {
	key := familyKey{id: t.collectionID(id)}
	if parent != nil {
		key.parent, parent.hasChildren = parent.family, true
	}
	if t.families[key] == nil {
		t.families[key] = &family{id: key.id, parent: key.parent}
		t.ordered = append(t.ordered, t.families[key])
	}
	return t.families[key]
}

// collectionID takes off what a test suite adds to keep its runs apart, as in "users_1767261600000", and what looks personal.
func (t *recording) collectionID(id string) string {
	if t.collectionIDs[id] == "" {
		parts := slices.DeleteFunc(strings.FieldsFunc(uuid.ReplaceAllString(id, "_"), isSeparator), func(part string) bool {
			return formOf(part).generated() || looksPersonal(part)
		})
		switch folded := strings.Join(parts, "_"); {
		case strings.Contains(id, "@") || id == "*" || folded == "" || looksPersonal(folded):
			t.collectionIDs[id] = anyCollection
		case len(parts) == len(strings.FieldsFunc(id, isSeparator)) && !looksPersonal(id):
			t.collectionIDs[id] = strings.ToValidUTF8(id, "_")
		default:
			t.collectionIDs[id] = folded
		}
	}
	return t.collectionIDs[id]
}

// cloneQuery copies what points into a reader's buffer, and is needed later.
func cloneQuery(q *query.Query) *query.Query {
	q.Parent = nil
	eachFilter(&q.Where, func(f *query.Filter) { f.Value = bytes.Clone(f.Value) })
	for _, cursor := range []*query.Cursor{q.Start, q.End} {
		if cursor != nil {
			cursor.Values = nil
		}
	}
	if q.Nearest != nil {
		q.Nearest.Vector = bytes.Clone(q.Nearest.Vector)
	}
	return q
}

// eachFilter visits the tests of fields in a filter.
func eachFilter(f *query.Filter, visit func(*query.Filter)) {
	if f.Operator > query.Or {
		visit(f)
	}
	for i := range f.Filters {
		eachFilter(&f.Filters[i], visit)
	}
}
