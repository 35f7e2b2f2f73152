package keyviz

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Key is a key in words.
type Key struct {
	// Parts is its pieces in the order in which they sort, less those that its whole space shares.
	Parts []string `json:"parts"`
	// Values is an index entry's, and Document the path of the document.
	Values   string `json:"values,omitempty"`
	Document string `json:"document,omitempty"`
}

func keyOf(space *keyspace.Space, key []byte) Key {
	parts := space.Parts(key)
	// Masking knows an address only when it sees it whole, and a long key may stop in the middle of one.
	if n := len(key); space.Private && n > 0 && len(parts) > 0 && key[n-1] != 0 && key[n-1] != 0xff {
		parts[len(parts)-1].Text = "…"
	}
	text := Key{Parts: []string{}}
	var values, path []string
	for _, part := range parts {
		if text.Parts = append(text.Parts, part.Text); part.Role == keyspace.Name {
			path = append(path, part.Text)
		} else {
			values = append(values, part.Text)
		}
	}
	switch {
	case space.Index == nil:
		text.Parts = text.Parts[1:]
	case space.Index.Scope == index.Collection && len(path)%2 == 1: // a parent's path and an ID
		path = slices.Insert(path, len(path)-1, space.Masked().Collection)
	}
	text.Values, text.Document = strings.Join(values, ", "), strings.Join(path, "/")
	return text
}

// ends returns a bucket's first and last key.
func (b *Bucket) ends(space *keyspace.Space) [2]Key {
	if b.Masked != nil {
		return *b.Masked
	}
	return [2]Key{keyOf(space, b.First), keyOf(space, b.Last)}
}

// Redact replaces the keys of private spaces, which hold real data, by their masked text.
func (h *Heat) Redact(spaces []*keyspace.Space) {
	for _, layer := range h.Layers {
		for i := 0; spaces[layer.Space].Private && i < len(layer.Buckets); i++ {
			layer.Buckets[i] = Bucket{Masked: new(layer.Buckets[i].ends(spaces[layer.Space]))}
		}
	}
}
