package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/workloads/outline"
)

const (
	// population is how many documents a fixture stands for: enough that none is hot at the rates a search tries.
	// Transactions collide sooner than single writes do, and get more.
	population, lockedPopulation, mostPopulation = 10_000, 50_000, 500_000
	// A preload is cut down to this many bytes.
	preloadBytes = 64 << 20
	// mostSamples is how many of a collection's writes its fields are judged by.
	mostSamples = 1000
)

// collection is one of the scenario's.
type collection struct {
	*recording
	path, id string
	parent   *collection // that the path's last * stands for
	docs     []*doc
	writes   []*write

	ids idScheme
	// needed says that something draws from the documents that exist, and locked that a transaction changes them.
	needed, locked bool
	// created and deleted are the documents that the flows add and take away, by weight.
	created, deleted float64

	values map[string]*values // by field path
	// compared is the operands of the equality filters on each field path, and raised the paths that are incremented.
	compared map[string][]sample
	raised   map[string]bool
}

// collectionOf returns the collection of a family's documents under a parent. A shared parent keeps its ID in the path.
func (t *recording) collectionOf(f *family, parent *doc) *collection {
	key := placeKey{id: f.id}
	if parent != nil {
		if key.above = t.collectionOf(parent.family, parent.parent); parent.shared {
			key.fixed = parent
		}
	}
	if c := t.places[key]; c != nil {
		return c
	}
	c := &collection{recording: t, path: f.id, id: f.id, values: map[string]*values{}, compared: map[string][]sample{}, raised: map[string]bool{}}
	if key.fixed != nil {
		c.path, c.parent = key.above.path+"/"+t.sharedID(parent)+"/"+f.id, key.above.parent
	} else if parent != nil {
		c.path, c.parent = key.above.path+"/*/"+f.id, key.above
	}
	t.places[key], t.collections = c, append(t.collections, c)
	return c
}

type placeKey struct {
	id    string
	above *collection
	fixed *doc
}

func (t *recording) home(d *doc) *collection { return t.collectionOf(d.family, d.parent) }

// sharedID is a shared document's own, unless a field holds that text too or it was generated.
func (t *recording) sharedID(d *doc) string {
	if d.form.generated() || t.mentioned[d.id] && !t.isCollectionID(d.id) || looksPersonal(d.id) || isAddress(d.id) || d.id == "now" {
		return fmt.Sprint("shared", d.order+1)
	}
	return d.id
}

func (t *recording) gatherCollections() {
	for _, f := range t.ordered {
		for _, d := range f.docs {
			c := t.home(d)
			c.docs = append(c.docs, d)
		}
		for _, w := range f.writes {
			if c := t.home(w.doc); w.Kind != target.Delete {
				c.writes = append(c.writes, w)
			}
		}
	}
	for _, r := range t.requests {
		if r.query != nil && r.query.Collection != "" {
			t.searched(r).noteQuery(r)
		}
	}
	for _, c := range t.collections {
		c.ids = c.inferIDs()
		c.noteIncrements()
	}
}

// searched returns the collection that a query looks in. For a group it is the first with that ID.
func (t *recording) searched(r *request) *collection {
	if !r.query.Group {
		return t.collectionOf(r.family, r.parent)
	}
	id := t.collectionID(r.query.Collection)
	if at := slices.IndexFunc(t.collections, func(c *collection) bool { return c.id == id }); at >= 0 {
		return t.collections[at]
	}
	return t.collectionOf(t.family(nil, id), nil)
}

func (c *collection) need() {
	for ; c != nil; c = c.parent {
		c.needed = true
	}
}

// sharedIDs returns those of the shared documents, and whether the collection has no others in use.
func (c *collection) sharedIDs() (ids []any, only bool) {
	only = true
	for _, d := range c.docs {
		if d.shared {
			ids = append(ids, c.sharedID(d))
		} else if d.uses > 0 || d.hasChildren {
			only = false
		}
	}
	return ids, only && len(ids) > 0
}

// outline writes the collection, but for its preload, which depends on what refers to it.
func (c *collection) outline() *outline.Node {
	n := outline.Map()
	if c.ids.id != nil {
		n.Set("id", c.ids.id)
	}
	if c.ids.daily {
		n.Set("pick", "new")
	}
	if fields := c.fields(); len(fields.Items) > 0 {
		n.Set("fields", fields)
	}
	return n
}

func (c *collection) preload() int {
	if c.ids.fixed > 0 || c.ids.daily || !c.needed {
		return c.ids.fixed
	}
	count := population
	if c.locked {
		count = lockedPopulation
	}
	if c.parent != nil {
		count = max(count, c.parent.preload()) // so that every parent has one
	}
	size := 0
	for _, w := range thin(c.writes) {
		size += len(w.After)
	}
	affordable := max(preloadBytes/max(size/max(min(len(c.writes), mostSamples), 1), 1), 100)
	return min(max(count, roundUp(len(c.docs))), mostPopulation, affordable)
}

func (c *collection) addPreload(n *outline.Node) {
	count := c.preload()
	if count == 0 {
		return
	}
	preload := outline.Of(count).Note(guess(c.ids.fixedDoubt))
	if c.ids.fixed == 0 {
		preload.Note(guess(fmt.Sprintf("production has many, all equally busy, where the recording had %s", words.Count(len(c.docs)))))
	}
	fields := n.Get("fields")
	n.Delete("fields")
	if n.Set("preload", preload); fields != nil {
		n.Set("fields", fields)
	}
}

// thin keeps evenly spaced items.
func thin[T any](items []T) []T {
	if len(items) <= mostSamples {
		return items
	}
	kept := make([]T, mostSamples)
	for i := range kept {
		kept[i] = items[i*len(items)/mostSamples]
	}
	return kept
}

// roundUp returns the next of 1, 2, 5, 10, 20 and so on.
func roundUp[T int | int64](n T) T {
	const largest = 1e18
	for unit := T(1); float64(unit) < largest; unit *= 10 {
		for _, step := range []T{1, 2, 5} {
			if n <= step*unit {
				return step * unit
			}
		}
	}
	return n
}

// quantile returns the item that a share of the others lie below.
func quantile[T cmp.Ordered](items []T, share float64) T {
	return slices.Sorted(slices.Values(items))[int(share*float64(len(items)-1)+0.5)]
}

func guess(doubt string) string {
	if doubt == "" {
		return ""
	}
	return "guess: " + strings.TrimSuffix(doubt, ".")
}
