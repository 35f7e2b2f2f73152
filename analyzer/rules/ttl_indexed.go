package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
)

var ttlIndexed = Rule{
	Name:    "ttl-indexed",
	Summary: "A TTL field is indexed, though expiry does not need the index.",
	Why: "An expiry time is nearly always the present plus a constant, so its index is a sequential one that caps the collection at 500 writes a second. " +
		"TTL deletion works without the index.",
	When: "A field with a TTL policy has indexes of its own, and no observed query uses them. That is a warning, and an error once those entries rise at over 500 a second.",
	Fix:  "Keep the policy and empty the field's list of indexes.",

	Example: "ttl-index",
	given:   hasIndexes,
	check:   checkTTLIndexed,
	survey:  surveyTTLFields,
}

func checkTTLIndexed(s *subject) []Finding {
	field := s.indexes.TTLField(s.ID)
	f := Finding{Severity: Warning, Field: field.String()}
	var entries int64
	var unneeded []*evidence.Space
	for _, space := range s.Spaces {
		if field != nil && space.Index != nil && !space.Index.Composite && !space.Queried && slices.Equal(space.Index.MainField(), field) {
			entries, unneeded = entries+space.Rows, append(unneeded, space)
		}
	}
	if entries == 0 {
		return nil
	}
	f.Message = fmt.Sprintf("The TTL field %s is indexed, which cost %s that expiry does not need.", field, words.Plural(entries, "index write"))
	f.Ranges = labels(unneeded)
	var rising string
	for _, e := range s.Edges {
		if judged := s.judgeSequential(e.Writes); !e.Deleting && slices.Contains(unneeded, e.Space) && judged.Excess >= f.Excess {
			f.Excess, rising = judged.Excess, " Its values "+movement(e)+", so every new entry lands at one end of one split. "+judged.Message
			if judged.Severity == Error {
				f.Severity, f.overloads = Error, true
			}
		}
	}
	f.Message += rising
	f.exempt("Exempt the field and keep its policy. ", s.exemptions([]document.FieldPath{field}, nil)...)
	return []Finding{f}
}

func surveyTTLFields(p *project) (findings []Finding) {
	for _, o := range p.overrides() {
		needed := p.queried(o.Collection, func(d *index.Definition) bool { return !d.Composite && slices.Equal(d.MainField(), o.Path) })
		if p.Files == nil || !o.TTL || len(o.Indexes) == 0 || needed {
			continue
		}
		f := aboutOverride(Warning, o, fmt.Sprintf("The TTL field %s is indexed, though expiry does not need that. Expiry times nearly always rise. %s", o.Path, sequentialCeiling), "")
		o.Indexes = nil
		f.exempt("Unless a query filters or orders by it, exempt the field and keep its policy. ", o)
		findings = append(findings, f)
	}
	return findings
}
