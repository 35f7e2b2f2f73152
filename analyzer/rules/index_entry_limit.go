package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
)

var indexEntryLimit = Rule{
	Name:    "index-entry-limit",
	Summary: "A document is near or over the limit of 40,000 index entries.",
	Why: "Each array element has an entry, and each field of a map has two, at every level. A map or an array that keeps growing reaches the limit " +
		"long before the document reaches 1 MiB. From then on every write that adds to it fails.",
	When:  "A write leaves a document with over 20,000 entries (a warning: production has been reported to count array elements twice), or would leave it with over 40,000 (an error). The finding names the field with most.",
	Fix:   "Exempt the field, which covers everything inside it, and drop any composite index on its elements. If it must be queried, move its items to a subcollection.",
	check: checkIndexEntryLimit,
}

func checkIndexEntryLimit(s *subject) []Finding {
	if s.Widest == nil {
		return nil
	}
	f := Finding{Severity: Warning, Field: s.Widest.String(), excess: float64(s.MostEntries) / document.MaxEntries}
	outcome := "has"
	if s.MostEntries > document.MaxEntries {
		f.Severity, outcome = Error, "was refused because it would have"
	}
	f.Message = fmt.Sprintf("A document in %s %s %s index entries, and the limit is %s. The field %s accounts for %s.",
		s.ID, outcome, words.Count(s.MostEntries), words.Count(document.MaxEntries), s.Widest, words.Count(s.WidestEntries))
	f.Fix = "If no query filters by " + f.Field + ", exempt it, and drop any composite index on it. Otherwise move its items to a subcollection. " + addOverrides(s.exemption(s.Widest))
	return []Finding{f}
}
