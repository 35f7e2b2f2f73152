// Package rules judges evidence. Each rule has a file that holds its check and
// its explanation.
package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the run failed because of it, or a limit or a documented rate is passed
	Warning Severity = "warning" // it wastes money now, or will fail with growth
	Note    Severity = "note"    // worth knowing
)

// Severities is all of them, the worst first.
var Severities = []Severity{Error, Warning, Note}

func (s Severity) rank() int { return slices.Index(Severities, s) }

// Finding is one cause of trouble.
type Finding struct {
	Rule       string   `json:"rule"`
	Severity   Severity `json:"severity"`
	Collection string   `json:"collection"`
	Field      string   `json:"field"`
	Message    string   `json:"message"`
	// Fix is advice on its first line. Any further lines are text to paste.
	Fix string `json:"fix"`
	// Fingerprint is the same in every run that has this fault.
	Fingerprint string `json:"fingerprint"`
	// Ranges is the labels of the heatmap's bands in which it shows.
	Ranges []string `json:"ranges,omitempty"`
	// File, Line and Column say where it is, if that is in a file.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Guess marks one that rests on a guess in an inferred scenario.
	Guess bool `json:"guess,omitempty"`
	// Excess is how many times its limit the figure is. It orders findings of one severity.
	Excess float64 `json:"-"`

	// overloads marks a cause of requests failing in queues.
	overloads bool
	// identity tells apart findings that have the same rule, collection and field.
	identity string
}

// forLater turns a fix into advice for a rate that has not been reached.
func (f *Finding) forLater() {
	if f.Severity == Note {
		f.Fix = "This needs no change until the rate nears the ceiling. " + f.Fix
	}
}

// Subject is what the finding is about, as in "orders.createdAt".
func (f Finding) Subject() string {
	if f.Field == "" {
		return f.Collection
	}
	return f.Collection + "." + f.Field
}

// Advice is the prose of the fix.
func (f Finding) Advice() string {
	advice, _, _ := strings.Cut(f.Fix, "\n")
	return advice
}

// Snippet is the part of the fix to paste, if there is one.
func (f Finding) Snippet() string {
	_, snippet, _ := strings.Cut(f.Fix, "\n")
	return snippet
}

// Rule is one kind of fault.
type Rule struct {
	Name    string
	Summary string
	// Why it hurts, When it fires and how severely, and the Fix: a paragraph each.
	Why, When, Fix string
	// Example is a built-in workload that shows it.
	Example string
	// Needs is what a source must show for the rule to run.
	Needs evidence.Sight

	check func(*subject) []Finding
	// fallback runs after every check, for failures that are still without a cause.
	fallback func(*subject) []Finding
}

// Section is one part of a rule's explanation.
type Section struct{ Title, Text string }

// Sections returns the explanation that both the command and the manual show.
func (r *Rule) Sections() []Section {
	sections := []Section{{"Why it hurts", r.Why}, {"When it fires", r.When}, {"The fix", r.Fix}}
	if r.Example != "" {
		sections = append(sections, Section{"To see it", "Run the built-in workloads " + r.Example + " and " + r.Example + "-fixed."})
	}
	return sections
}

// All returns every rule, by name.
func All() []*Rule {
	return slices.SortedFunc(slices.Values(all), func(a, b *Rule) int { return cmp.Compare(a.Name, b.Name) })
}

func (r *Rule) canRun(run *evidence.Evidence) bool { return run.Shows(r.Needs) }

// Skipped returns the names of the rules that a run has no evidence for.
func Skipped(run *evidence.Evidence) []string {
	names := []string{}
	for _, rule := range All() {
		if !rule.canRun(run) {
			names = append(names, rule.Name)
		}
	}
	return names
}

// Check returns the findings on a run, the worst first.
func Check(run *evidence.Evidence) []Finding {
	subjects := subjectsOf(run)
	for _, lastResort := range []bool{false, true} {
		for _, rule := range all {
			check := rule.check
			if lastResort {
				check = rule.fallback
			}
			for i := 0; check != nil && rule.canRun(run) && i < len(subjects); i++ {
				subjects[i].add(rule, check(subjects[i]))
			}
		}
	}
	findings := []Finding{}
	for _, s := range subjects {
		findings = append(findings, s.found...)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity.rank(), b.Severity.rank()), cmp.Compare(b.Excess, a.Excess))
	})
	return findings
}

// add files a rule's findings. A fallback's replaces the rule's earlier, milder one.
func (s *subject) add(rule *Rule, findings []Finding) {
	for _, f := range findings {
		f.Rule, f.Collection = rule.Name, cmp.Or(f.Collection, s.ID)
		sum := sha256.Sum256([]byte(strings.Join([]string{f.Rule, f.Collection, f.Field, f.identity}, "\x00")))
		f.Fingerprint = hex.EncodeToString(sum[:8])
		s.found = append(slices.DeleteFunc(s.found, func(other Finding) bool { return other.Fingerprint == f.Fingerprint }), f)
		if f.Severity == Error {
			*s.errors++
		}
	}
}
