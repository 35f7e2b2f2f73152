package keyspace

import (
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

// Role is what a part of a key holds.
type Role uint8

// The roles.
const (
	Name  Role = iota // a segment of a document's name
	Value             // the value of an indexed field
	Field             // the path of a pooled field
)

// Part is one decoded piece of a key.
type Part struct {
	Role Role
	// Of is the field that a Value belongs to, or the collection in which a
	// Name is a document's ID. It is empty for a collection's ID.
	Of   string
	Text string
	End  int // the offset in the key just past this part
	// Descending reports that the part's bytes sort against its value.
	Descending bool
}

// Parts decodes a key of this space, or the start of one.
func (s *Space) Parts(key []byte) []Part {
	parts := s.parts(key)
	for i := 0; s.Private && i < len(parts); i++ {
		if parts[i].Role == Value {
			parts[i].Text = maskValue(parts[i].Text)
		} else {
			parts[i].Text = MaskNames(parts[i].Text)
		}
	}
	return parts
}

func (s *Space) parts(key []byte) []Part {
	d := decoder{key: key}
	if s.Index == nil {
		root, _, _ := strings.Cut(s.Pattern, "/")
		d.parts = []Part{{Text: root}}
		d.name(key, root, false)
		return d.parts
	}
	if s.Pooled {
		field, _ := document.Name(key).Cut()
		d.name(field, "", false)
		for i := range d.parts {
			d.parts[i].Role = Field
		}
	}
	if s.Index.Scope == index.Collection {
		parent, _ := document.CutName(d.rest(false))
		d.name(parent, "", false)
		d.offset = min(d.offset+1, len(key))
	}
	for _, field := range s.Index.Fields {
		if rest := d.rest(field.Mode == index.Descending); len(rest) > 0 && field.Mode != index.Vector {
			text, after := document.KeyText(rest)
			d.offset += len(rest) - len(after)
			d.parts = append(d.parts, Part{Value, field.Path.String(), text, d.offset, field.Mode == index.Descending})
		}
	}
	name, _ := document.CutName(d.rest(s.Index.NameDescending))
	if s.Index.Scope == index.Collection {
		d.name(name, s.Collection, s.Index.NameDescending)
	} else {
		d.name(name, "", s.Index.NameDescending)
	}
	return d.parts
}

// KeyText renders a key, as in "users/jeff" or `"paid", 250, aB3x`.
func (s *Space) KeyText(key []byte) string { return PartsText(s.Parts(key)) }

// PartsText renders the parts of a key.
func PartsText(parts []Part) string {
	var text strings.Builder
	for i, part := range parts {
		switch {
		case i == 0:
		case part.Role == Name && parts[i-1].Role == Name:
			text.WriteString("/")
		default:
			text.WriteString(", ")
		}
		text.WriteString(part.Text)
	}
	return text.String()
}

type decoder struct {
	key    []byte
	offset int
	parts  []Part
}

func (d *decoder) rest(descending bool) []byte {
	if descending {
		return document.AppendInverted(nil, d.key[d.offset:])
	}
	return d.key[d.offset:]
}

// name decodes segments that begin with a document's ID in collection, or with
// a collection's ID if collection is empty.
func (d *decoder) name(name document.Name, collection string, descending bool) {
	for len(name) > 0 {
		var segment document.Name
		segment, name = name.Cut()
		d.offset += len(segment)
		part := Part{Name, collection, segment.String(), d.offset, descending}
		if d.parts = append(d.parts, part); collection == "" {
			collection = part.Text
		} else {
			collection = ""
		}
	}
}
