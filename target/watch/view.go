// Package watch keeps the results of real-time queries up to date.
//
// A View is one query, shared by all who listen to it. The Matcher says which
// views a changed document may concern, and each of those works out what its
// listeners must be told.
package watch

import (
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
)

// Document is a document at one time.
type Document struct {
	Name   document.Name
	Exists bool
	// Fields and the times are unset where the database does not keep the document.
	Fields           document.Fields
	Created, Updated time.Duration
	// Position is its place in the results of a query.
	Position string
	Distance float64 // in a nearest-neighbour search
}

// Write is what one commit did to one document.
type Write struct {
	Before, After Document
}

// ChangeKind is what a listener is told of a document.
type ChangeKind uint8

// The kinds of change. Firestore bills the first two.
const (
	Changed   ChangeKind = iota // it is in the results, new or altered
	Unmatched                   // it was altered, and is no longer in them
	Deleted
	Displaced // others have pushed it past the limit
)

// Change is one document's part in a snapshot. Only a Changed one has more than its name.
type Change struct {
	Kind ChangeKind
	Document
}

// View is the results of a query or, if Plan is nil, the documents with some Names.
type View struct {
	Plan  *query.Plan
	Names []string
	// Owner is for whoever keeps the view's listeners.
	Owner any

	// window is the results in order, kept only if there is an offset or a limit.
	// Without either, a write alone says how the results change.
	window  []member
	filings []filing
}

type member struct {
	position, name string
	updated        time.Duration
}

func (v *View) windowed() bool {
	return v.Plan != nil && (v.Plan.Query().Limit != query.NoLimit || v.Plan.Query().Offset > 0)
}

// Fill gives a view its query's present results.
func (v *View) Fill(results []Document) {
	v.window = v.window[:0]
	for i := 0; v.windowed() && i < len(results); i++ {
		v.window = append(v.window, member{strings.Clone(results[i].Position), string(results[i].Name), results[i].Updated})
	}
}

func (v *View) place(d *Document) (position string, in bool) {
	if !d.Exists || v.Plan == nil {
		return "", d.Exists
	}
	return v.Plan.Position(d.Name, d.Fields)
}

// Apply appends what one commit's writes change in the view. If they may have
// let in a document that the view has never seen, it changes nothing and
// reports that the query must be run again, and its results given to Refill.
func (v *View) Apply(changes []Change, writes []*Write) (_ []Change, mustPoll bool) {
	first := len(changes)
	for _, write := range writes {
		_, was := v.place(&write.Before)
		change := Change{Document: write.After}
		var is bool
		if change.Position, is = v.place(&write.After); !is {
			change.Kind = leaving(&write.After)
		}
		if was || is {
			changes = append(changes, change)
		}
	}
	switch {
	case !v.windowed() || len(changes) == first:
		return changes, false
	case v.Plan.Query().Offset > 0:
		return changes[:first], true
	default:
		return v.slide(changes, first)
	}
}

func leaving(after *Document) ChangeKind {
	if after.Exists {
		return Unmatched
	}
	return Deleted
}

// slide narrows the changes from first on to those that the limit lets through.
func (v *View) slide(changes []Change, first int) (_ []Change, mustPoll bool) {
	limit, candidates := v.Plan.Query().Limit, changes[first:]
	inWindow := func(name document.Name) int {
		return slices.IndexFunc(v.window, func(m member) bool { return m.name == string(name) })
	}
	full := len(v.window) == limit
	beyond := func(c *Change) bool {
		return c.Kind != Changed || full && (limit == 0 || c.Position > v.window[limit-1].position)
	}

	kept := candidates[:0]
	for _, change := range candidates {
		if present := inWindow(change.Name) >= 0; present && full && beyond(&change) {
			return changes[:first], true
		} else if present || !beyond(&change) {
			kept = append(kept, change)
		}
	}
	var newcomers []string
	for _, change := range kept {
		name := string(change.Name)
		if at := inWindow(change.Name); at >= 0 {
			v.window = slices.Delete(v.window, at, at+1)
		} else {
			newcomers = append(newcomers, name)
		}
		if change.Kind == Changed {
			at, _ := slices.BinarySearchFunc(v.window, change.Position, func(m member, position string) int { return strings.Compare(m.position, position) })
			v.window = slices.Insert(v.window, at, member{change.Position, name, change.Updated})
		}
	}
	for ; len(v.window) > limit; v.window = v.window[:len(v.window)-1] {
		name := v.window[len(v.window)-1].name
		if kept = slices.DeleteFunc(kept, func(c Change) bool { return string(c.Name) == name }); !slices.Contains(newcomers, name) {
			kept = append(kept, Change{Displaced, Document{Name: document.Name(name)}})
		}
	}
	return append(changes[:first], kept...), false
}

// Refill appends how results differ from the view's window, which they replace.
func (v *View) Refill(changes []Change, results []Document, writes []*Write) []Change {
	earlier := make([]Document, len(v.window))
	for i, m := range v.window {
		earlier[i] = Document{Name: document.Name(m.name), Exists: true, Updated: m.updated}
	}
	v.Fill(results)
	first := len(changes)
	changes = Difference(changes, earlier, results)
	for i := first; i < len(changes); i++ {
		if at := slices.IndexFunc(writes, func(w *Write) bool { return string(w.After.Name) == string(changes[i].Name) }); at >= 0 && changes[i].Kind != Changed {
			changes[i].Kind = leaving(&writes[at].After)
		}
	}
	return changes
}

// Difference appends the changes that turn one list of results into another.
func Difference(changes []Change, earlier, later []Document) []Change {
	versions := make(map[string]time.Duration, len(earlier))
	for _, d := range earlier {
		if d.Exists {
			versions[string(d.Name)] = d.Updated
		}
	}
	for _, d := range later {
		if !d.Exists {
			continue
		}
		// A document that is not kept has no version, but then it never changes.
		if updated, known := versions[string(d.Name)]; !known || updated != d.Updated && d.Fields != nil {
			changes = append(changes, Change{Changed, d})
		}
		delete(versions, string(d.Name))
	}
	for _, d := range earlier {
		if _, gone := versions[string(d.Name)]; gone {
			changes = append(changes, Change{Displaced, Document{Name: d.Name}})
		}
	}
	return changes
}
