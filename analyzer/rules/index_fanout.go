package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
)

var indexFanout = Rule{
	Name:    "index-fanout",
	Summary: "Each write changes many index entries that no query uses.",
	Why: "Every field is indexed in both directions, along with every field of a map and every element of an array. Each entry is a row to write and store, " +
		"and once the indexes have split, each split involved joins the two-phase commit and slows it.",
	When: "Writes to a collection average 100 or more entries in automatic indexes that no observed query uses. That is a warning, and an error if requests failed in a queue there with no other cause. " +
		"Where queries cannot be seen, as in an export, it is a note.",
	Fix:     "Exempt the large fields, or exempt the whole collection with the field path * and switch back on the indexes that queries need.",
	Example: "index-fanout",
	Needs:   evidence.Content,
	check:   checkIndexFanout,
}

// fanoutLimit is the entries of fifty scalar fields. Ordinary documents have fewer.
const fanoutLimit = 100

func checkIndexFanout(s *subject) []Finding {
	if s.Writes == 0 || s.Widest != nil {
		return nil
	}
	perWrite, byField := 0.0, map[string]float64{}
	for _, space := range s.Spaces {
		if space.Index != nil && !space.Index.Composite && !space.Queried {
			entries, name := float64(space.Rows)/float64(s.Writes), ""
			if path := space.Index.MainField(); len(path) > 0 {
				name = path[0]
			}
			perWrite, byField[name] = perWrite+entries, byField[name]+entries
		}
	}
	if perWrite < fanoutLimit {
		return nil
	}
	f := Finding{Severity: Warning, Excess: perWrite / fanoutLimit}
	f.Message = fmt.Sprintf("Each write to %s changes %s entries in automatic indexes that no query used", s.ID, words.Number(perWrite))

	if !s.run.Shows(evidence.Queries) {
		f.Severity, f.Message = Note, fmt.Sprintf("Writing a document to %s makes %s entries in automatic indexes", s.ID, words.Number(perWrite))
	}

	// A field is worth naming if it has a twentieth of the entries.
	var shares []string
	var large []document.FieldPath
	rest := perWrite
	for _, name := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(byField))), func(a, b string) int { return cmp.Compare(byField[b], byField[a]) }) {
		if path := (document.FieldPath{name}); name != "" && byField[name] >= perWrite/20 {
			shares, large = append(shares, words.Number(byField[name])+" for "+path.String()), append(large, path)
			rest -= byField[name]
		}
	}
	if len(shares) > 0 {
		f.Message += ": " + strings.Join(shares, ", ")
	}
	f.Message += "."
	s.blame(&f)

	if rest < fanoutLimit/2 {
		f.exempt("Exempt the large fields, unless a query that was not seen filters by them. ", s.exemptions(large, nil)...)
	} else {
		f.exempt("Exempt the whole collection, and switch back on each index that a query needs; any that was seen in use is kept here. ", s.exemptions([]document.FieldPath{nil}, nil)...)
	}
	return []Finding{f}
}
