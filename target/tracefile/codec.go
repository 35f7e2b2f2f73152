package tracefile

import (
	"encoding/binary"
	"math"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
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
	value, size := binary.Varint(c.data)
	c.bad = c.bad || size <= 0
	*n, c.data = T(value), c.data[max(size, 0):]
}

// upTo is number, for one of a few constants.
func upTo[T ~uint8](c *codec, n *T, last T) {
	number(c, n)
	c.bad = c.bad || *n > last
}

func (c *codec) flag(b *bool) {
	var n uint8
	if *b {
		n = 1
	}
	if number(c, &n); c.reading {
		*b = n != 0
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
	if c.flag(&present); present {
		if c.reading {
			*pointer = new(T)
		}
		each(*pointer)
	}
}

func (c *codec) record(r *Record) {
	upTo(c, &r.Kind, Clear)
	text(c, &r.Database)
	number(c, &r.Start)
	number(c, &r.LockWait)
	number(c, &r.Latency)
	upTo(c, &r.Code, 16)
	number(c, &r.Session)
	c.flag(&r.Mobile)
	number(c, &r.Staleness)
	list(c, &r.Writes, c.write)
	optional(c, &r.Query, c.query)
	list(c, &r.Documents, func(d *Document) {
		checked(c, &d.Name)
		c.flag(&d.Exists)
	})
	if r.Query != nil {
		number(c, &r.Entries)
		number(c, &r.Tombstones)
		number(c, &r.Skipped)
	}
}

func (c *codec) write(w *Write) {
	number(c, &w.Kind)
	number(c, &w.Condition)
	checked(c, &w.Name)
	list(c, &w.Edits, func(e *document.Edit) {
		c.path(&e.Path)
		upTo(c, &e.Action, document.ArrayRemove)
	})
	checked(c, &w.Before)
	checked(c, &w.After)
	c.flag(&w.Existed)
	c.flag(&w.Exists)
}

func (c *codec) path(p *document.FieldPath) {
	list(c, p, func(name *string) { text(c, name) })
	c.bad = c.bad || len(*p) == 0
}

func (c *codec) query(q *query.Query) {
	checked(c, &q.Parent)
	text(c, &q.Collection)
	c.flag(&q.Group)
	c.filter(&q.Where, 0)
	list(c, &q.OrderBy, func(o *query.Order) {
		c.path(&o.Path)
		c.flag(&o.Descending)
	})
	for _, cursor := range []**query.Cursor{&q.Start, &q.End} {
		optional(c, cursor, func(cursor *query.Cursor) {
			list(c, &cursor.Values, func(v *document.Value) { checked(c, v) })
			c.flag(&cursor.Before)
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
