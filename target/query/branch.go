package query

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
)

// branch is one AND of filters. In each index that serves it, the entries for
// its equalities lie together, and their keys go on with a suffix: the fields of
// the query's order that are free to vary, ending in the name.
type branch struct {
	equalities []Filter // Equal or Contains, each field once
	// fixed has the key of each field of the order that an equality settles, and "" for the others.
	fixed []string
	free  []Order
	// scanned is the suffixes to visit. It covers the cursors, and the filters on
	// the first free field.
	scanned ranges
	first   ranges // what the filters accept in the first free field
	// residual has what each later free field must satisfy, or nil if there is nothing to check.
	residual []ranges
	accesses []access
}

func (q *Query) newBranch(filters []Filter, order []Order) branch {
	b := branch{fixed: make([]string, len(order))}
	possible := b.addEqualities(filters)
	var accepted []ranges
	for i, o := range order {
		allowed := everything
		for j := range filters {
			if f := &filters[j]; f.Operator != Contains && slices.Equal(f.Path, o.Path) {
				allowed = allowed.and(q.accepted(f, o))
			}
		}
		if o.Path.IsName() && q.Group && len(q.Parent) > 0 {
			parent := directed(q.Parent, o.Descending)
			allowed = allowed.and(beginningWith(parent)).without(directed(document.AppendClosed(nil, q.Parent), o.Descending))
		}
		if at := b.equality(o.Path, Equal); at >= 0 {
			b.fixed[i] = q.key(o, b.equalities[at].Value)
		} else {
			b.free, accepted = append(b.free, o), append(accepted, allowed)
		}
		possible = possible && len(allowed) > 0
	}
	if !possible {
		return b
	}
	b.scanned, b.first = accepted[0], accepted[0]
	if slices.ContainsFunc(accepted[1:], func(r ranges) bool { return !slices.Equal(r, everything) }) {
		b.residual = accepted
	}
	b.applyCursors(q, order)
	return b
}

// addEqualities reports whether they can all hold.
func (b *branch) addEqualities(filters []Filter) (possible bool) {
	possible = true
	for _, f := range filters {
		if f.isVoid() {
			possible = false
		}
		if f.Operator.isInequality() || f.Path.IsName() {
			continue
		}
		if at := b.equality(f.Path, f.Operator); at < 0 {
			b.equalities = append(b.equalities, f)
		} else if document.Compare(b.equalities[at].Value, f.Value) != 0 {
			possible = false
		}
	}
	return possible
}

func (b *branch) equality(path document.FieldPath, operator Operator) int {
	return slices.IndexFunc(b.equalities, func(f Filter) bool { return f.Operator == operator && slices.Equal(f.Path, path) })
}

func (b *branch) applyCursors(q *Query, order []Order) {
	keysOf := func(cursor *Cursor) (keys []string) {
		for i, value := range cursor.Values {
			keys = append(keys, q.key(order[i], value))
		}
		return keys
	}
	if q.Start != nil {
		b.scanned = b.scanned.and(ranges{{b.place(keysOf(q.Start), q.Start.Before), afterAll}})
	}
	if q.End != nil {
		b.scanned = b.scanned.and(ranges{{"", b.place(keysOf(q.End), q.End.Before)}})
	}
	if q.After != nil {
		b.scanned = b.scanned.and(ranges{{b.place(splitKey(nil, string(q.After), order), false), afterAll}})
	}
}

// place turns a cursor, given as a key for each field of the order, into a suffix.
func (b *branch) place(keys []string, before bool) string {
	suffix := ""
	for i, key := range keys {
		if b.fixed[i] == "" {
			suffix += key
		} else if key != b.fixed[i] {
			// All the branch's documents that match so far lie on one side.
			before = key < b.fixed[i]
			break
		}
	}
	if before {
		return suffix
	}
	return after(suffix)
}

// splitKey appends the part of key for each field of an order that ends in the name.
func splitKey(parts []string, key string, order []Order) []string {
	for _, o := range order[:len(order)-1] {
		n := document.KeyLen(key, o.Descending)
		parts, key = append(parts, key[:n]), key[n:]
	}
	return append(parts, key)
}

func (b *branch) accepts(suffix string) bool {
	if b.residual == nil {
		return true
	}
	var buffer [8]string
	for i, part := range splitKey(buffer[:0], suffix, b.free) {
		if !b.residual[i].contain(part) {
			return false
		}
	}
	return true
}

// position returns a key that sorts a suffix among those of other branches.
func (b *branch) position(suffix string) string {
	if len(b.free) == len(b.fixed) {
		return suffix
	}
	var buffer [8]string
	var position strings.Builder
	parts := splitKey(buffer[:0], suffix, b.free)
	for _, key := range b.fixed {
		if key == "" {
			key, parts = parts[0], parts[1:]
		}
		position.WriteString(key)
	}
	return position.String()
}
