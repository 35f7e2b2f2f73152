package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

var largeIndexedValue = Rule{
	Name:    "large-indexed-value",
	Summary: "Long strings are indexed, and never queried.",
	Why:     "The first 1,500 bytes of a value are stored again in each of its field's two indexes, and billed. Prose and blobs are hardly ever filtered or ordered by.",
	When:    "A field holds strings or bytes of 1,000 bytes or more, has indexes of its own, and no observed query uses them. That is a warning if a tenth of the documents are so, and otherwise a note.",
	Fix:     "Exempt the field.",
	Needs:   evidence.Content,
	check:   checkLargeIndexedValue,
}

func checkLargeIndexedValue(s *subject) []Finding {
	fields := slices.DeleteFunc(slices.Clone(s.Long), func(field *evidence.Field) bool {
		ordered := slices.ContainsFunc(s.indexes.Singles(s.ID, field.Path), func(single index.Single) bool { return single.Mode != index.Contains })
		return !ordered || s.queriesOwnIndex(field.Path)
	})
	commonest, count := maxBy(fields, func(field *evidence.Field) float64 { return float64(field.Count) })
	if commonest == nil || s.has(&indexFanout) || s.has(&indexEntryLimit) {
		return nil
	}
	var paths []document.FieldPath
	var others []string
	for _, field := range fields {
		if paths = append(paths, field.Path); field != commonest {
			others = append(others, field.Path.String())
		}
	}
	share := count / float64(s.Inspected)
	f := Finding{Severity: Note, Field: commonest.Path.String(), Excess: share}
	if share >= 0.1 {
		f.Severity = Warning
	}
	f.Message = fmt.Sprintf("In %s of the documents looked at, %s has %s to %s bytes, of which up to %s are stored again in each of its indexes.",
		words.Percent(share), f.Field, words.Count(evidence.LongValue), words.Count(commonest.Longest), words.Count(document.MaxIndexedSize))
	if len(others) > 0 {
		f.Message += " It is the same with " + words.Short(strings.Join(others, ", ")) + "."
	}
	f.exempt("Exempt it, unless a query filters or orders by it. ", s.exemptions(paths, nil)...)
	return []Finding{f}
}

func (s *subject) queriesOwnIndex(path document.FieldPath) bool {
	return slices.ContainsFunc(s.Spaces, func(space *evidence.Space) bool {
		return space.Queried && !space.Index.Composite && slices.Equal(space.Index.MainField(), path)
	})
}
