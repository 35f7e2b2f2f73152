package verdict

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
)

// Notes returns what a reader must know before trusting the run's findings and figures.
func Notes(s *record.Summary) []string {
	notes := slices.Clone(s.Notes)
	if s.Capacity != nil {
		notes = append(notes, capacityNotes(s.Capacity)...)
	}
	if len(s.Suppressed) == 0 {
		return notes
	}
	var named []string
	for _, f := range s.Suppressed {
		named = append(named, fmt.Sprintf("%s (%s)", ruleAndSubject(f.Finding), words.Short(f.Reason)))
	}
	return append(notes, fmt.Sprintf("%s set aside: %s.", words.Plural(len(s.Suppressed), "finding"), some(named, "; ")))
}

// Title names a finding, as in "error: sequential-index on orders.createdAt".
func Title(f rules.Finding) string { return string(f.Severity) + ": " + ruleAndSubject(f) }

func ruleAndSubject(f rules.Finding) string {
	if f.Subject() == "" {
		return f.Rule
	}
	return f.Rule + " on " + f.Subject()
}

// Unsound says why nothing can be concluded from a run, whatever its gates say. It is empty for a sound one.
func Unsound(s *record.Summary) string {
	if s.Load != nil && s.Load.Invalid != "" {
		return "the run is invalid as a measurement: " + s.Load.Invalid
	}
	if s.Interrupted {
		return "the run was interrupted at " + words.Time(s.Duration.Duration())
	}
	return ""
}
