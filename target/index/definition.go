// Package index describes a database's indexes: the automatic ones, and the
// composite indexes and field overrides of a firestore.indexes.json file.
package index

import (
	"strconv"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
)

// Scope says which queries an index serves.
type Scope string

// The scopes, as index files spell them.
const (
	Collection      Scope = "COLLECTION"
	CollectionGroup Scope = "COLLECTION_GROUP"
)

// Mode says how an index holds a field.
type Mode string

// The modes.
const (
	Ascending  Mode = "ASCENDING"
	Descending Mode = "DESCENDING"
	Contains   Mode = "CONTAINS"
	Vector     Mode = "VECTOR"
)

var modeAbbreviations = map[Mode]string{Ascending: "asc", Descending: "desc", Contains: "contains", Vector: "vector"}

// Field is one part of an index.
type Field struct {
	Path      document.FieldPath `json:"path"`
	Mode      Mode               `json:"mode"`
	Dimension int                `json:"dimension,omitempty"` // of a Vector
}

// Definition is one index, automatic or composite. The document's name is
// always its last sort key, and is not among Fields.
type Definition struct {
	Collection     string  `json:"collection"` // the collection group's ID
	Scope          Scope   `json:"scope"`
	Fields         []Field `json:"fields"`
	NameDescending bool    `json:"name_descending,omitempty"`
	Composite      bool    `json:"composite,omitempty"`
	// At is where a file has it.
	At input.Position `json:"-"`
}

// impliedNameDescending is the direction of the name where a file gives none.
func (d Definition) impliedNameDescending() bool {
	descending := false
	for _, field := range d.Fields {
		if field.Mode == Ascending || field.Mode == Descending {
			descending = field.Mode == Descending
		}
	}
	return descending
}

// AsSingle returns the field's own index that is the same as d, if there is such a one.
func (d Definition) AsSingle() (single Single, ok bool) {
	if len(d.Fields) != 1 || d.Fields[0].Mode == Vector || d.NameDescending != d.impliedNameDescending() {
		return single, false
	}
	return Single{d.Scope, d.Fields[0].Mode}, true
}

// String names the index, as in "orders (status asc, createdAt desc)". Two indexes with one name are the same.
func (d Definition) String() string {
	var parts []string
	for _, field := range d.explicitFields() {
		part := field.Path.String() + " " + modeAbbreviations[field.Mode]
		if field.Mode == Vector {
			part += " " + strconv.Itoa(field.Dimension)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		parts = []string{document.NameField + " asc"}
	}
	text := d.Collection + " (" + strings.Join(parts, ", ") + ")"
	if d.Scope == CollectionGroup {
		text += " group"
	}
	return text
}

// explicitFields is Fields, and the name if its direction is not the implied one.
func (d Definition) explicitFields() []Field {
	if d.NameDescending == d.impliedNameDescending() {
		return d.Fields
	}
	name := Field{Path: document.FieldPath{document.NameField}, Mode: Ascending}
	if d.NameDescending {
		name.Mode = Descending
	}
	return append(d.Fields[:len(d.Fields):len(d.Fields)], name)
}

// MainField is the field that decides how many entries a document has in the
// index: its array if it has one, or else its first field.
func (d Definition) MainField() document.FieldPath {
	for _, field := range d.Fields {
		if field.Mode == Contains {
			return field.Path
		}
	}
	if len(d.Fields) == 0 {
		return nil
	}
	return d.Fields[0].Path
}
