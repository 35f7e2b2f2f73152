package store

import (
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/tidwall/btree"
)

const pageEntries = 64

// tree is entries in key order: a B-tree of pages, each with its keys packed
// together. With an object for every key, a search would miss the cache at each
// comparison, and the garbage collector would visit millions of them.
type tree struct {
	pages *btree.BTreeG[pageRef]
}

// pageRef files a page under a key that is at most its lowest. The first page's is "".
type pageRef struct {
	from string
	*page
}

type page struct {
	// keys is only ever appended to, so a key handed out stays valid.
	keys  strings.Builder
	slots []slot
	// records has one for each slot, or is nil while they would all be nil.
	records []*Record
}

type slot struct {
	start, end   uint32
	added, until time.Duration
}

func newTree() tree {
	t := tree{btree.NewBTreeGOptions(func(a, b pageRef) bool { return a.from < b.from }, btree.Options{NoLocks: true})}
	t.pages.Set(pageRef{"", &page{}})
	return t
}

func (t tree) pageFor(key string) (found pageRef) {
	t.pages.Descend(pageRef{from: key}, func(ref pageRef) bool {
		found = ref
		return false
	})
	return found
}

func (p *page) key(i int) string { return p.keys.String()[p.slots[i].start:p.slots[i].end] }

// search returns the number of keys below key.
func (p *page) search(key string) int {
	return sort.Search(len(p.slots), func(i int) bool { return p.key(i) >= key })
}

func (p *page) entry(i int) Entry {
	entry := Entry{Key: p.key(i), Added: p.slots[i].added, Until: p.slots[i].until}
	if p.records != nil {
		entry.Record = p.records[i]
	}
	return entry
}

func (p *page) insert(at int, entry Entry) {
	if p.records != nil || entry.Record != nil {
		p.records = slices.Insert(append(p.records, make([]*Record, len(p.slots)-len(p.records))...), at, entry.Record)
	}
	start := uint32(p.keys.Len())
	p.keys.WriteString(entry.Key)
	p.slots = slices.Insert(p.slots, at, slot{start, uint32(p.keys.Len()), entry.Added, entry.Until})
}

// copyOf returns a page with some of p's entries, and none of its deleted keys.
func (p *page) copyOf(from, to int) *page {
	copied := &page{slots: make([]slot, 0, pageEntries)}
	size := 0
	for i := from; i < to; i++ {
		size += len(p.key(i))
	}
	copied.keys.Grow(size * pageEntries / max(to-from, 1))
	for i := from; i < to; i++ {
		copied.insert(i-from, p.entry(i))
	}
	return copied
}

// insert adds an entry whose key is not there.
func (t tree) insert(entry Entry) {
	ref := t.pageFor(entry.Key)
	if len(ref.slots) == pageEntries {
		upper := pageRef{strings.Clone(ref.key(pageEntries / 2)), ref.copyOf(pageEntries/2, pageEntries)}
		ref.page = ref.copyOf(0, pageEntries/2)
		t.pages.Set(ref)
		if t.pages.Set(upper); entry.Key >= upper.from {
			ref = upper
		}
	}
	ref.insert(ref.search(entry.Key), entry)
}

func (t tree) delete(key string) (entry Entry, found bool) {
	ref := t.pageFor(key)
	at := ref.search(key)
	if at == len(ref.slots) || ref.key(at) != key {
		return entry, false
	}
	if entry, ref.slots = ref.entry(at), slices.Delete(ref.slots, at, at+1); ref.records != nil {
		ref.records = slices.Delete(ref.records, at, at+1)
	}
	switch {
	case len(ref.slots) == 0 && ref.from != "":
		t.pages.Delete(ref)
	case ref.keys.Len() > 4*pageEntries*len(key): // mostly deleted keys, unless this one is unusually short
		if compact := ref.copyOf(0, len(ref.slots)); compact.keys.Len() < ref.keys.Len()/2 {
			t.pages.Set(pageRef{ref.from, compact})
		}
	}
	return entry, true
}

// position is a place in a tree, which must not change meanwhile.
type position struct {
	tree  tree
	pages btree.IterG[pageRef]
	page  *page // nil past the end
	at    int
}

func (p *position) seek(key string) {
	ref := p.tree.pageFor(key)
	p.pages.Init(p.tree.pages, false)
	p.pages.Seek(ref)
	p.page, p.at = ref.page, ref.search(key)
	p.settle()
}

func (p *position) settle() {
	for p.page != nil && p.at == len(p.page.slots) {
		if p.page, p.at = nil, 0; p.pages.Next() {
			p.page = p.pages.Item().page
		}
	}
}

func (p *position) next() {
	p.at++
	p.settle()
}

func (p *position) below(key string) bool { return p.page != nil && p.page.key(p.at) < key }

func (p *position) entry() Entry { return p.page.entry(p.at) }

// skip passes up to n entries whose keys are below end, a page at a time, and returns how many.
func (p *position) skip(n int, end string) (passed int) {
	// After a few whole pages it is quicker to look up the one in which end lies than to compare a key in each.
	const fewPages = 8
	var wholeUntil *page
	for pages, last := 1, !p.below(end); passed < n && p.page != nil && !last; pages++ {
		if p.page == wholeUntil {
			wholeUntil = nil
		}
		stop := len(p.page.slots)
		if last = wholeUntil == nil && p.page.key(stop-1) >= end; last {
			stop = p.page.search(end)
		} else if pages == fewPages {
			// An empty page would be stepped over unseen.
			if found := p.tree.pageFor(end).page; found != p.page && len(found.slots) > 0 {
				wholeUntil = found
			}
		}
		step := min(stop-p.at, n-passed)
		p.at, passed = p.at+step, passed+step
		p.settle()
	}
	return passed
}
