package analyzer

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// restsOn is the aspects of a collection that each rule's findings depend on. The
// rest, such as a missing index or an offset, follow from what was recorded.
var restsOn = map[string][]scenario.Aspect{
	"sequential-id":          {scenario.OfID, scenario.OfWrite},
	"sequential-index":       {scenario.OfField, scenario.OfWrite},
	"ttl-indexed":            {scenario.OfField, scenario.OfWrite},
	"hot-document":           {scenario.OfPopulation, scenario.OfID, scenario.OfRead},
	"hot-range":              {scenario.OfPopulation, scenario.OfID, scenario.OfField, scenario.OfRead},
	"deleted-data-scan":      {scenario.OfRead},
	"large-batch":            {scenario.OfWrite},
	"large-result":           {scenario.OfRead},
	"large-transaction-read": {scenario.OfRead},
	"missing-document-reads": {scenario.OfPopulation},
	"broad-listener":         {scenario.OfRead},
	"busy-listener":          {scenario.OfRead},
	"slow-listener-query":    {scenario.OfRead},
}

// onlyTheGuess is the rules whose warnings would say nothing but what was guessed.
var onlyTheGuess = []string{"missing-document-reads", "broad-listener", "busy-listener"}

// softenGuesses makes a finding that rests on one of a scenario's guesses say so, and be at most a warning.
func softenGuesses(run *record.Run, s *scenario.Scenario) {
	findings := run.Summary.Findings
	for i := range findings {
		findings[i] = Soften(findings[i], s.Guesses)
	}
	slices.SortStableFunc(findings, func(a, b rules.Finding) int {
		return slices.Index(rules.Severities, a.Severity) - slices.Index(rules.Severities, b.Severity)
	})
}

// Soften returns f as it should read, given a scenario's guesses.
func Soften(f rules.Finding, guesses []scenario.Guess) rules.Finding {
	at := slices.IndexFunc(guesses, func(g scenario.Guess) bool {
		return g.Collection == f.Collection && slices.Contains(restsOn[f.Rule], g.Aspect) && (g.Aspect != scenario.OfField || sameField(g.Field, f.Field))
	})
	if at < 0 || f.Guess {
		return f
	}
	f.Guess = true
	f.Message += " This rests on a guess in the scenario: " + strings.TrimSuffix(guesses[at].Text, ".") + "."
	if f.Severity == rules.Error {
		f.Severity = rules.Warning
	} else if slices.Contains(onlyTheGuess, f.Rule) {
		f.Severity = rules.Note
	}
	return f
}

// sameField reports whether a finding's field is, or lies in, one that a scenario names by a bare name or a path.
func sameField(guessed, found string) bool {
	path, err := document.ParseFieldPath(found)
	if err != nil {
		return false
	}
	outer, err := document.ParseFieldPath(guessed)
	return path[0] == guessed || err == nil && path.HasPrefix(outer)
}
