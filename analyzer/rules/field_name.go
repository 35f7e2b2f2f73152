package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var fieldName = Rule{
	Name:    "field-name",
	Summary: "A field's name has a character that needs escaping.",
	Why: "A name with a dot, a square bracket, an asterisk or a backtick must be escaped in every query, update and index. " +
		"A dot is often a slip: set takes a.b as one name, where update takes it as b inside a.",
	When:  "A document has such a field, at any depth of maps. It is a note.",
	Fix:   "Use a nested map if that was meant. Otherwise encode the name, or keep it as a value.",
	Needs: evidence.Content,
	check: checkFieldName,
}

func checkFieldName(s *subject) []Finding {
	if s.OddField == nil {
		return nil
	}
	return []Finding{{
		Severity: Note,
		// The map that holds it, since the name itself may be data.
		Field:   s.OddField[:len(s.OddField)-1].String(),
		Message: fmt.Sprintf("Documents in %s have the field %s, whose name must be escaped wherever it is used.", s.ID, words.Short(s.OddField.String())),
		Fix:     "Use a nested map if that was meant. Otherwise encode the name, or keep it as a value.",
	}}
}
