package query

import (
	"bytes"
	"math"
	"slices"

	"github.com/firedrill/firedrill/target/document"
)

// afterAll sorts after every key, none of which begins with this byte in either direction.
const afterAll = "\xff"

// keyRange is the keys from one up to, but not including, another.
type keyRange struct{ from, to string }

// ranges is disjoint, and in order.
type ranges []keyRange

var everything = ranges{{"", afterAll}}

// after returns the first string that sorts after all those that begin with prefix.
func after(prefix string) string {
	for last := len(prefix) - 1; last >= 0; last-- {
		if prefix[last] != 0xff {
			return prefix[:last] + string([]byte{prefix[last] + 1})
		}
	}
	return afterAll
}

func beginningWith(prefix string) ranges { return ranges{{prefix, after(prefix)}} }

func (r ranges) and(other ranges) ranges {
	var both ranges
	for _, a := range r {
		for _, b := range other {
			if common := (keyRange{max(a.from, b.from), min(a.to, b.to)}); common.from < common.to {
				both = append(both, common)
			}
		}
	}
	return both
}

func (r ranges) without(prefix string) ranges {
	return r.and(ranges{{"", prefix}, {after(prefix), afterAll}})
}

func (r ranges) contain(key string) bool {
	return slices.ContainsFunc(r, func(k keyRange) bool { return k.from <= key && key < k.to })
}

var (
	null = document.Value(document.AppendNull(nil))
	nan  = document.Value(document.AppendDouble(nil, math.NaN()))
)

// key returns the key that a value has in one field of the query's order.
func (q *Query) key(order Order, value document.Value) string {
	var buffer [64]byte
	key := buffer[:0]
	switch {
	case !order.Path.IsName():
		key = document.AppendIndexKey(key, value)
	case q.Group:
		key = document.AppendClosed(key, value.Bytes())
	default:
		// In collection scope, a key ends in the ID alone.
		home := q.home()
		if id, inside := bytes.CutPrefix(value.Bytes(), home); inside && len(id) > 0 {
			end := bytes.IndexByte(id, 0)
			if key = append(key, id[:end]...); end < len(id)-1 {
				key = append(key, 0x01) // a descendant lies between its ancestor and the next ID
			}
			key = append(key, 0x00)
		} else if bytes.Compare(value.Bytes(), home) <= 0 {
			key = append(key, 0x01, 0x00) // before every ID
		} else {
			key = append(key, 0xfe)
		}
	}
	return directed(key, order.Descending)
}

// home is the name of the collection that a query in collection scope looks in.
func (q *Query) home() document.Name {
	return slices.Clip(q.Parent).Append([]byte(q.Collection))
}

func directed(key []byte, descending bool) string {
	if descending {
		var buffer [64]byte
		return string(document.AppendInverted(buffer[:0], key))
	}
	return string(key)
}

// accepted returns the keys, in one field of the order, that a filter accepts.
func (q *Query) accepted(f *Filter, order Order) ranges {
	if f.Operator == NotEqual || f.Operator == NotIn {
		return q.allBut(f, order)
	}
	key := q.key(order, f.Value)
	accepted := beginningWith(key)
	if f.Operator == Equal {
		return accepted
	}
	if f.Operator == Less || f.Operator == Greater {
		accepted[0] = keyRange{accepted[0].to, accepted[0].from}
	}
	if below := f.Operator == Less || f.Operator == LessOrEqual; below != order.Descending {
		accepted[0].from = ""
	} else {
		accepted[0].to = afterAll
	}
	if order.Path.IsName() {
		return accepted
	}
	// A comparison holds only within a type, and never with NaN.
	return accepted.and(beginningWith(key[:1])).without(q.key(order, nan))
}

func (q *Query) allBut(f *Filter, order Order) ranges {
	accepted := everything
	if !order.Path.IsName() {
		accepted = accepted.without(q.key(order, null))
	}
	if f.Operator == NotEqual {
		return accepted.without(q.key(order, f.Value))
	}
	for _, value := range f.Value.Elements().All() {
		if value.Kind() == document.Null {
			return nil // nothing is known to differ from null
		}
		if !Incomparable(value) { // a NaN in the list equals nothing
			accepted = accepted.without(q.key(order, value))
		}
	}
	return accepted
}
