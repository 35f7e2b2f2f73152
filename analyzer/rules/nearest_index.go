package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/index"
)

// nearMiss says why the composite index most like a missing one does not serve, or is "" if none is like it.
func (s *subject) nearMiss(needed index.Definition) (text string) {
	fewest := len(needed.Fields) + 1
	for _, d := range s.indexes.Composites {
		if d.Collection != needed.Collection {
			continue
		}
		if found := differences(d, needed); len(found) < fewest {
			fewest, text = len(found), fmt.Sprintf(" The nearest, %s, %s.", d, strings.Join(found, ", and "))
		}
	}
	return text
}

var modeWords = map[index.Mode]string{index.Ascending: "ascending", index.Descending: "descending", index.Contains: "as an array", index.Vector: "as a vector"}

func differences(has, needed index.Definition) (found []string) {
	find := func(d index.Definition, field index.Field) int {
		return slices.IndexFunc(d.Fields, func(other index.Field) bool { return slices.Equal(other.Path, field.Path) })
	}
	if has.Scope != needed.Scope {
		found = append(found, "has the scope "+string(has.Scope))
	}
	for _, field := range needed.Fields {
		switch at := find(has, field); {
		case at < 0:
			found = append(found, "lacks "+field.Path.String())
		case has.Fields[at].Mode == field.Mode:
		// An equality takes either direction, and equalities come first.
		case has.Fields[at].Mode == index.Contains || field.Mode != index.Ascending || find(needed, field) == len(needed.Fields)-1:
			found = append(found, fmt.Sprintf("has %s %s where the query needs it %s", field.Path, modeWords[has.Fields[at].Mode], modeWords[field.Mode]))
		}
	}
	for _, field := range has.Fields {
		if find(needed, field) < 0 {
			found = append(found, "also has "+field.Path.String()+", which the query does not use")
		}
	}
	switch {
	case len(found) > 0:
		return found
	case has.NameDescending != needed.NameDescending:
		return []string{"ends in __name__ in the other direction"}
	}
	return []string{"has its fields in another order or direction"}
}
