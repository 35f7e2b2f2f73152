package tracefile

import (
	"encoding/binary"
	"math"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
)

const maxFilterDepth = 128

// codec either appends values to data or fills them from it, so that one
// description of a record serves both ways and the two cannot disagree.
type codec struct {
	data    []byte
	reading bool
	bad     bool
}

func number[T ~int | ~int64 | ~uint8 | ~uint64](c *codec, n *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*n))
		return
	}
	if len(c.data) > 0 && c.data[0]&0x81 == 0 { // one byte, and not negative, as most are
		*n, c.data = T(c.data[0]>>1), c.data[1:]
		return
	}
	value, size := binary.Varint(c.data)
	c.bad = c.bad || size <= 0
	*n, c.data = T(value), c.data[max(size, 0):]
}

// upTo is number, for one of a few constants.
func upTo[T ~uint8](c *codec, n *T, last T) {
	number(c, n)
	c.bad = c.bad || *n > last
}

// flags packs them into one number.
func (c *codec) flags(flags ...*bool) {
	bits := 0
	for i := 0; !c.reading && i < len(flags); i++ {
		if *flags[i] {
			bits |= 1 << i
		}
	}
	number(c, &bits)
	for i := 0; c.reading && i < len(flags); i++ {
		*flags[i] = bits>>i&1 != 0
	}
}

// length checks what it reads: every item takes at least a byte.
func (c *codec) length(n int) int {
	if number(c, &n); c.reading && (n < 0 || n > len(c.data) || c.bad) {
		c.bad = true
		return 0
	}
	return n
}

func text[T ~string | ~[]byte](c *codec, t *T) {
	if n := c.length(len(*t)); c.reading {
		*t, c.data = T(c.data[:n:n]), c.data[n:]
	} else {
		c.data = append(c.data, *t...)
	}
}

// checked is text for bytes that other code will trust to be well-formed.
func checked[T interface {
	~[]byte
	Valid() bool
}](c *codec, t *T) {
	text(c, t)
	c.bad = c.bad || c.reading && !(*t).Valid()
}

func list[S ~[]T, T any](c *codec, items *S, each func(*T)) {
	n := c.length(len(*items))
	for i := 0; i < n && !c.bad; i++ {
		if c.reading {
			*items = append(*items, *new(T))
		}
		each(&(*items)[i])
	}
}

func optional[T any](c *codec, pointer **T, each func(*T)) {
	present := *pointer != nil
	if c.flags(&present); present {
		if c.reading {
			*pointer = new(T)
		}
		each(*pointer)
	}
}

// Append appends the record's encoding.
func (r *Record) Append(dst []byte) []byte {
	c := codec{data: dst}
	c.record(r)
	return c.data
}

// Decode replaces the record by an encoded one, whose memory it shares, and reports whether that was well-formed.
func (r *Record) Decode(encoded []byte) bool {
	r.Reset(Commit)
	c := codec{data: encoded, reading: true}
	c.record(r)
	return !c.bad
}

// Reset empties the record, and keeps its lists' memory.
func (r *Record) Reset(kind Kind) {
	writes, documents := r.Writes[:0], r.Documents[:0]
	*r = Record{}
	r.Kind, r.Writes, r.Documents = kind, writes, documents
}

func (c *codec) record(r *Record) {
	upTo(c, &r.Kind, Refused)
	text(c, &r.Database)
	number(c, &r.Start)
	number(c, &r.LockWait)
	number(c, &r.Latency)
	upTo(c, &r.Code, 16)
	number(c, &r.Session)
	c.flags(&r.Mobile, &r.Retry, &r.WillRetry, &r.Overloaded, &r.Overstayed, &r.Resumed)
	number(c, &r.Staleness)
	list(c, &r.Writes, c.write)
	optional(c, &r.Query, c.query)
	list(c, &r.Documents, func(d *Document) {
		c.document(&d.Name)
		c.flags(&d.Exists)
	})
	if r.Query != nil {
		number(c, &r.Entries)
		number(c, &r.Tombstones)
		number(c, &r.Skipped)
		number(c, &r.Unnamed)
	}
	number(c, &r.Splits)
	number(c, &r.Locked)
	number(c, &r.Wait)
	number(c, &r.Held)
	number(c, &r.LeaderTrip)
	switch {
	case r.Kind == Notify:
		optional(c, &r.Delivery, c.delivery)
		c.bad = c.bad || r.Delivery == nil
	case r.Kind == Refused:
		text(c, &r.Collection)
		text(c, &r.ID)
	case r.Code != trace.OK:
		number(c, &r.Bottleneck)
		c.name(&r.Conflict)
	}
	c.bad = c.bad || r.Kind == Query && r.Query == nil
}

func (c *codec) delivery(d *trace.Delivery) {
	text(c, &d.Collection)
	text(c, &d.Shape)
	for _, count := range []*int{&d.Listeners, &d.Documents, &d.Billed, &d.Bytes, &d.Fields, &d.MostBytes, &d.MostFields, &d.Shards} {
		number(c, count)
	}
}

// name is for that of a document, or of nothing.
func (c *codec) name(n *document.Name) {
	text(c, n)
	c.bad = c.bad || c.reading && !n.IsDocumentOrRoot()
}

func (c *codec) document(n *document.Name) {
	c.name(n)
	c.bad = c.bad || len(*n) == 0
}

func (c *codec) write(w *Write) {
	number(c, &w.Kind)
	number(c, &w.Condition)
	c.document(&w.Name)
	list(c, &w.Edits, func(e *document.Edit) {
		c.path(&e.Path)
		upTo(c, &e.Action, document.ArrayRemove)
	})
	checked(c, &w.Before)
	checked(c, &w.After)
	c.flags(&w.Existed, &w.Exists)
}

func (c *codec) path(p *document.FieldPath) {
	list(c, p, func(name *string) { text(c, name) })
	c.bad = c.bad || len(*p) == 0
}

func (c *codec) query(q *query.Query) {
	c.name(&q.Parent)
	text(c, &q.Collection)
	c.flags(&q.Group)
	c.filter(&q.Where, 0)
	list(c, &q.OrderBy, func(o *query.Order) {
		c.path(&o.Path)
		c.flags(&o.Descending)
	})
	for _, cursor := range []**query.Cursor{&q.Start, &q.End} {
		optional(c, cursor, func(cursor *query.Cursor) {
			list(c, &cursor.Values, func(v *document.Value) { checked(c, v) })
			c.flags(&cursor.Before)
		})
	}
	number(c, &q.Offset)
	number(c, &q.Limit)
	list(c, &q.Select, c.path)
	list(c, &q.Aggregations, func(a *query.Aggregation) {
		if upTo(c, &a.Function, query.Average); a.Function != query.Count {
			c.path(&a.Path)
		}
		number(c, &a.UpTo)
	})
	optional(c, &q.Nearest, c.nearest)
}

func (c *codec) filter(f *query.Filter, depth int) {
	c.bad = c.bad || depth > maxFilterDepth
	if upTo(c, &f.Operator, query.NotIn); f.Operator <= query.Or {
		list(c, &f.Filters, func(inner *query.Filter) { c.filter(inner, depth+1) })
		return
	}
	c.path(&f.Path)
	checked(c, &f.Value)
}

func (c *codec) nearest(n *query.Nearest) {
	c.path(&n.Path)
	checked(c, &n.Vector)
	upTo(c, &n.Measure, query.DotProduct)
	number(c, &n.Limit)
	optional(c, &n.Threshold, func(threshold *float64) {
		bits := math.Float64bits(*threshold)
		if number(c, &bits); c.reading {
			*threshold = math.Float64frombits(bits)
		}
	})
}
