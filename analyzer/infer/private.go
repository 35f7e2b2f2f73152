package infer

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

// Applications put data where names go, as in "chats/maria/omar" and "conditions.asthma". Such a name gives itself
// away when the trace also has it as a value or an ID. One that the index file has is part of the design.

// foldDataCollections gives one name to the subcollections that are named after some other document.
func (t *recording) foldDataCollections() {
	for _, f := range t.ordered {
		record := slices.ContainsFunc(t.byID[f.id], func(d *doc) bool { return !endsIn(d.family.id, globalCollections) })
		if f.parent != nil && record && (t.mentioned[f.id] || !strings.HasSuffix(f.id, "s")) && !t.inIndexFile(f.id, nil) {
			t.collectionIDs[f.id], f.id = anyCollection, anyCollection
		}
	}
}

// isKey reports whether a name in a map is data. sparse says that many of the maps lack it.
func (c *collection) isKey(path document.FieldPath, name string, sparse bool) bool {
	if c.inIndexFile(c.id, append(slices.Clip(path), name)) {
		return false
	}
	f := formOf(name)
	return c.isData(name) || c.mentioned[name] || len(c.byID[name]) > 0 && !c.byID[name][0].shared || hasWord(name, testWords) ||
		reads(lastName(path), keyedName) || f.scheme == numbered && (sparse || f.prefix == "" || endsIn(f.prefix, personWords))
}

// inIndexFile reports whether the index file names a collection, and in it a path or something under that.
func (t *recording) inIndexFile(collection string, path document.FieldPath) bool {
	if t.indexes == nil {
		return false
	}
	return slices.ContainsFunc(t.indexes.Overrides, func(o index.Override) bool { return o.Collection == collection && o.Path.HasPrefix(path) }) ||
		slices.ContainsFunc(t.indexes.Composites, func(d index.Definition) bool {
			return d.Collection == collection && slices.ContainsFunc(d.Fields, func(f index.Field) bool { return f.Path.HasPrefix(path) })
		})
}

// isAddress reports whether an ID is a network address, or has no letters and so is nobody's choice of a name.
func isAddress(id string) bool {
	_, err := netip.ParseAddr(id)
	return err == nil || !strings.ContainsFunc(id, unicode.IsLetter)
}
