package index

import (
	"encoding/json"
	"fmt"
	"strings"
)

// The forms that index files use.
type (
	fileField struct {
		FieldPath    string      `json:"fieldPath,omitempty"`
		Order        Mode        `json:"order,omitempty"`
		ArrayConfig  Mode        `json:"arrayConfig,omitempty"`
		VectorConfig *fileVector `json:"vectorConfig,omitempty"`
		QueryScope   Scope       `json:"queryScope,omitempty"`
	}
	fileVector struct {
		Dimension int      `json:"dimension"`
		Flat      struct{} `json:"flat"`
	}
	fileIndex struct {
		CollectionGroup string      `json:"collectionGroup"`
		QueryScope      Scope       `json:"queryScope"`
		Fields          []fileField `json:"fields"`
	}
	fileOverride struct {
		CollectionGroup string      `json:"collectionGroup"`
		FieldPath       string      `json:"fieldPath"`
		TTL             bool        `json:"ttl,omitempty"`
		Indexes         []fileField `json:"indexes"`
	}
)

func fileFieldOf(field Field) fileField {
	out := fileField{FieldPath: field.Path.String()}
	switch field.Mode {
	case Contains:
		out.ArrayConfig = Contains
	case Vector:
		out.VectorConfig = &fileVector{Dimension: field.Dimension}
	default:
		out.Order = field.Mode
	}
	return out
}

// JSON returns the entry for a file's "indexes" list, on one line.
func (d Definition) JSON() string {
	out := fileIndex{CollectionGroup: d.Collection, QueryScope: d.Scope}
	for _, field := range d.explicitFields() {
		out.Fields = append(out.Fields, fileFieldOf(field))
	}
	return oneLine(out)
}

// JSON returns the entry for a file's "fieldOverrides" list, on one line.
func (o Override) JSON() string {
	out := fileOverride{CollectionGroup: o.Collection, FieldPath: o.Path.String(), TTL: o.TTL, Indexes: []fileField{}}
	if len(o.Path) == 0 {
		out.FieldPath = "*"
	}
	for _, single := range o.Indexes {
		out.Indexes = append(out.Indexes, single.fileField())
	}
	return oneLine(out)
}

func (s Single) fileField() fileField {
	entry := fileFieldOf(Field{Mode: s.Mode})
	entry.QueryScope = s.Scope
	return entry
}

// oneLine spaces JSON as people type it. Strings cannot hold a raw newline, so
// every newline is the indenter's.
func oneLine(value any) string {
	text, _ := json.MarshalIndent(value, "", "") // these types always encode
	return strings.NewReplacer(",\n", ", ", "\n", "").Replace(string(text))
}

// File returns c as a firestore.indexes.json file, with an entry on each line.
func (c *Config) File() []byte {
	return fmt.Appendf(nil, "{\n  \"indexes\": %s,\n  \"fieldOverrides\": %s\n}\n", list(c.Composites), list(c.Overrides))
}

func list[T interface{ JSON() string }](entries []T) string {
	if len(entries) == 0 {
		return "[]"
	}
	lines := make([]string, len(entries))
	for i, entry := range entries {
		lines[i] = entry.JSON()
	}
	return "[\n    " + strings.Join(lines, ",\n    ") + "\n  ]"
}
