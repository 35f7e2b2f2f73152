package rules

import (
	"fmt"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
)

var indexEntryLimit = Rule{
	Name:    "index-entry-limit",
	Summary: "A document is near or over the limit of 40,000 index entries.",
	Why: "Each array element has an entry, and each field of a map has two, at every level. A map or an array that keeps growing reaches the limit " +
		"long before the document reaches 1 MiB. From then on every write that adds to it fails.",
	When:  "A write leaves a document with over 20,000 entries (a warning: production has been reported to count array elements twice), or would leave it with over 40,000 (an error). The finding names the fields with most.",
	Fix:   "Exempt the field, which covers everything inside it, and drop any composite index on its elements. If it must be queried, move its items to a subcollection.",
	Needs: evidence.Content,
	check: checkIndexEntryLimit,
}

func checkIndexEntryLimit(s *subject) []Finding {
	if s.Widest == nil {
		return nil
	}
	f := Finding{Severity: Warning, Field: s.Widest[0].Path.String(), Excess: float64(s.MostEntries) / document.MaxEntries}
	if s.MostEntries > document.MaxEntries {
		f.Severity = Error
	}
	var shares []string
	var paths []document.FieldPath
	for _, field := range s.Widest {
		shares, paths = append(shares, words.Count(field.Entries)+" for "+pathText(field.Path)), append(paths, field.Path)
	}
	f.Message = fmt.Sprintf("%s %s index entries in one document, and over %s are refused. It had %s.",
		s.holds(), words.Count(s.MostEntries), words.Count(document.MaxEntries), strings.Join(shares, ", "))
	// A log may not know what the document held before.
	if gained := s.EntriesGained; gained > 0 && gained < s.MostEntries {
		f.Message += fmt.Sprintf(" It is growing: that write added %s.", words.Count(gained))
		if left := document.MaxEntries - s.MostEntries; left >= 0 {
			f.Message += fmt.Sprintf(" There is room for %s more like it.", words.Count(left/gained))
		}
	}
	f.exempt("Exempt what no query filters by, and drop any composite index on it. Move the items of a field that is queried to a subcollection. ", s.exemptions(paths, nil)...)
	return []Finding{f}
}
