package rules

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
)

var invalidIndex = Rule{
	Name:    "invalid-index",
	Summary: "An index file would not deploy, or passes a quota.",
	Why:     "A deploy stops at the first entry that is refused, and leaves the later ones unbuilt. Google's emulator does not read the file, so no test shows it.",
	When: "An entry lacks a key, has a value or a trailing comma that the Firebase CLI or Firestore refuses, or is a collection group's second TTL field: an error. " +
		"Two overrides disagree about one field: a warning. There are over 1,000 composite indexes or overrides (an error), or over the 200 that a project without billing may have (a note).",
	Fix:    "Correct the entry that the finding points at.",
	given:  hasIndexes,
	survey: surveyInvalidIndexes,
}

const quotaWithoutBilling, quotaWithBilling = 200, 1000

func surveyInvalidIndexes(p *project) (findings []Finding) {
	var top input.Position
	if p.Files != nil && p.Files.Indexes != nil {
		top = p.Files.Indexes.At
		for _, fault := range p.Files.Indexes.Faults {
			findings = append(findings, Finding{
				Severity: Error, At: fault.Position, identity: fault.Message,
				Message: sentence(fault.Message), Fix: "Correct this, or the file will not deploy as it is meant to.",
			})
		}
	}
	distinct := map[string]bool{}
	for _, d := range p.Indexes.Composites {
		distinct[d.String()] = true
		if single, ok := d.AsSingle(); ok && !slices.Contains(p.Indexes.Singles(d.Collection, d.MainField()), single) {
			f := aboutIndex(Error, d, fmt.Sprintf("The index %s has only one field, and %s.", d, refusesSingles), "")
			d.Composite = false
			f.exempt("Remove it, and give the field that index of its own. ", *p.Indexes.With([]index.Definition{d}).Override(d.Collection, d.MainField()))
			f.Edit.Remove = []input.Position{d.At}
			findings = append(findings, f)
		}
	}
	return slices.Concat(findings, p.clashingOverrides(),
		overQuota(len(distinct), "composite indexes", top), overQuota(len(p.overrides()), "field overrides", top))
}

const refusesSingles = `a deploy fails on such an index with "this index is not necessary"`

func (p *project) clashingOverrides() (findings []Finding) {
	for _, o := range p.Indexes.Overrides {
		if last := p.Indexes.Override(o.Collection, o.Path); last.TTL != o.TTL || !index.Same(last.Indexes, o.Indexes) {
			message := fmt.Sprintf("A later override of %s.%s differs from this one, and a deploy keeps only one of them.", o.Collection, overridden(o))
			findings = append(findings, aboutOverride(Warning, o, message, "Join the two into one entry that lists every index that the field needs."))
		}
		if first := p.Indexes.TTLField(o.Collection); o.TTL && !slices.Equal(first, o.Path) {
			message := fmt.Sprintf("%s already expires by %s, and a collection group has at most one TTL field.", o.Collection, first)
			findings = append(findings, aboutOverride(Error, o, message, "Keep one policy, and write the earlier of the two times to its field."))
		}
	}
	return findings
}

func overQuota(count int, what string, at input.Position) []Finding {
	if count <= quotaWithoutBilling {
		return nil
	}
	f := Finding{Severity: Note, At: at, identity: what, Excess: float64(count) / quotaWithBilling}
	if count > quotaWithBilling {
		f.Severity = Error
	}
	f.Message = fmt.Sprintf("The file has %s %s. A database may have %d without billing, and %s with it.", words.Count(count), what, quotaWithoutBilling, words.Count(quotaWithBilling))
	f.Fix = "Lint the file with a trace to find those that no query uses. Equalities on several fields can share indexes that end in the same order, and * exempts a whole collection."
	return []Finding{f}
}

// sentence makes one of an error's text.
func sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if text[len(text)-1] != '?' {
		text += "."
	}
	return string(unicode.ToUpper(first)) + text[size:]
}
