package traffic

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
)

// content converts an access log's plain JSON.
func (p *parser) content(fields *fastjson.Value, kind target.WriteKind) (document.Fields, error) {
	if !isGiven(fields) || kind == target.Delete {
		return nil, nil
	}
	p.fields, p.members = p.fields[:0], p.members[:0]
	if fields.Type() != fastjson.TypeObject || !p.appendFields(fields.GetObject(), 0) {
		return nil, errFields
	}
	content := document.Fields(p.fields)
	if kind == target.Merge {
		content = nestDotted(content)
	}
	p.block.content = true
	return content, nil
}

// nestDotted reads a.b as the SDKs' update does: as b inside a.
func nestDotted(fields document.Fields) document.Fields {
	var edits []document.Edit
	for rest := fields; len(rest) > 0; {
		var name []byte
		var value document.Value
		if name, value, rest = rest.Next(); bytes.IndexByte(name, '.') < 0 {
			continue
		}
		if path, err := document.ParseFieldPath(string(name)); err == nil && len(path) > 1 {
			edits = append(edits, document.Edit{Path: document.FieldPath{string(name)}, Action: document.Remove}, document.Edit{Path: path, Operand: value})
		}
	}
	if edits == nil {
		return fields
	}
	slices.SortFunc(edits, func(a, b document.Edit) int { return slices.Compare(a.Path, b.Path) })
	edits = slices.CompactFunc(edits, func(a, b document.Edit) bool { return a.Path.HasPrefix(b.Path) || b.Path.HasPrefix(a.Path) })
	if nested := document.Fields(document.AppendEdited(nil, fields, edits)); nested.Valid() {
		return nested
	}
	return fields // it would be too deep
}

type member struct {
	name  []byte
	value *fastjson.Value
}

// appendFields reports whether the object is shallow enough. It leaves out names that no document can have.
func (p *parser) appendFields(object *fastjson.Object, depth int) bool {
	start := len(p.members)
	object.Visit(func(name []byte, v *fastjson.Value) {
		if len(name) > 0 && len(name) <= document.MaxFieldNameSize {
			p.members = append(p.members, member{name, v})
		}
	})
	members := p.members[start:]
	slices.SortStableFunc(members, func(a, b member) int { return bytes.Compare(a.name, b.name) })
	for i, m := range members {
		if i+1 < len(members) && bytes.Equal(m.name, members[i+1].name) {
			continue // as in JavaScript, the last one wins
		}
		if p.fields = document.AppendFieldName(p.fields, m.name); !p.appendValue(m.value, depth) {
			return false
		}
	}
	p.members = p.members[:start]
	return true
}

func (p *parser) appendValue(v *fastjson.Value, depth int) bool {
	start, ok := len(p.fields), true
	switch v.Type() {
	case fastjson.TypeString:
		p.fields = document.AppendPayload(p.fields, document.String, v.GetStringBytes())
	case fastjson.TypeNumber:
		if f := v.GetFloat64(); f == float64(int64(f)) {
			p.fields = document.AppendInt(p.fields, cmp.Or(v.GetInt64(), int64(f)))
		} else {
			p.fields = document.AppendDouble(p.fields, f)
		}
	case fastjson.TypeTrue, fastjson.TypeFalse:
		p.fields = document.AppendBool(p.fields, v.GetBool())
	case fastjson.TypeArray:
		p.fields, ok = document.Begin(p.fields, document.Array), depth < document.MaxNesting
		for _, element := range v.GetArray() {
			ok = ok && p.appendValue(element, depth+1)
		}
		p.fields = document.End(p.fields, start)
	case fastjson.TypeObject:
		p.fields = document.Begin(p.fields, document.Map)
		ok = depth < document.MaxNesting && p.appendFields(v.GetObject(), depth+1)
		p.fields = document.End(p.fields, start)
	default:
		p.fields = document.AppendNull(p.fields)
	}
	return ok
}
