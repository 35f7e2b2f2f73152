package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
)

const maxSuppressedNamed = 3

// Notes returns what a reader must know before trusting the run's findings and figures.
func Notes(s *record.Summary) []string {
	notes := slices.Clone(s.Notes)
	if len(s.Suppressed) == 0 {
		return notes
	}
	var named []string
	for _, f := range s.Suppressed[:min(len(s.Suppressed), maxSuppressedNamed)] {
		named = append(named, fmt.Sprintf("%s on %s (%s)", f.Rule, f.Subject(), words.Short(f.Reason)))
	}
	if more := len(s.Suppressed) - len(named); more > 0 {
		named = append(named, "and "+words.Count(more)+" more in summary.json")
	}
	return append(notes, fmt.Sprintf("%s set aside: %s.", words.Plural(len(s.Suppressed), "finding"), strings.Join(named, "; ")))
}

// Title names a finding, as in "error: sequential-index on orders.createdAt".
func Title(f rules.Finding) string {
	title := fmt.Sprintf("%s: %s", f.Severity, f.Rule)
	if f.Subject() != "" {
		title += " on " + f.Subject()
	}
	return title
}

// Unsound says why nothing can be concluded from a run, whatever its gates say. It is empty for a sound one.
func Unsound(s *record.Summary) string {
	if s.Interrupted {
		return "the run was interrupted at " + words.Time(s.Duration.Duration())
	}
	return ""
}
