package rules

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

// exemption returns the override that removes a field's own indexes. It keeps
// a TTL policy, which a deploy would otherwise delete.
func (s *subject) exemption(path document.FieldPath) index.Override {
	return index.Override{Collection: s.ID, Path: path, TTL: len(path) > 0 && slices.Equal(path, s.run.Indexes.TTLField(s.ID))}
}

func addOverrides(overrides ...index.Override) string {
	return "In firestore.indexes.json, put this in \"fieldOverrides\", in place of any entry for the same field:\n" + overridesJSON(overrides, ",\n")
}

func overridesJSON(overrides []index.Override, separator string) string {
	lines := make([]string, len(overrides))
	for i, override := range overrides {
		lines[i] = override.JSON()
	}
	return strings.Join(lines, separator)
}

func pathText(path document.FieldPath) string {
	if len(path) == 0 {
		return "these fields"
	}
	return path.String()
}
