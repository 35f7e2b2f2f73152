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
	// Fingerprint is the same in every run that has this rule, collection and field.
	Fingerprint string `json:"fingerprint"`
	// Ranges is the labels of the heatmap's bands in which it shows.
	Ranges []string `json:"ranges,omitempty"`

	// excess orders findings of one severity: how many times its limit the figure is.
	excess float64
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

	check func(*subject) []Finding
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

// subject is what a rule looks at.
type subject struct {
	*evidence.Collection
	run *evidence.Evidence
	// found is this collection's findings from earlier rules.
	found []Finding
}

func (s *subject) has(match func(Finding) bool) bool { return slices.ContainsFunc(s.found, match) }

// unexplainedOverloads reports whether requests failed in a queue at this
// collection, and no error so far accounts for that.
func (s *subject) unexplainedOverloads() bool {
	return s.Overloads > 0 && !s.has(func(f Finding) bool { return f.Severity == Error })
}

// all is in the order of checking. One cause gives one finding, so a rule
// stays silent on what a more specific one before it has explained.
var all = []*Rule{&ttlIndexed, &sequentialID, &sequentialIndex, &rampTooFast, &indexEntryLimit, &indexFanout, &hotRange}

// All returns every rule, by name.
func All() []*Rule {
	return slices.SortedFunc(slices.Values(all), func(a, b *Rule) int { return cmp.Compare(a.Name, b.Name) })
}

// Check returns the findings on a run, the worst first.
func Check(run *evidence.Evidence) []Finding {
	findings := []Finding{}
	for _, collection := range run.Collections {
		s := &subject{Collection: collection, run: run}
		for _, rule := range all {
			for _, f := range rule.check(s) {
				sum := sha256.Sum256([]byte(rule.Name + "\x00" + s.ID + "\x00" + f.Field))
				f.Rule, f.Collection, f.Fingerprint = rule.Name, s.ID, hex.EncodeToString(sum[:8])
				s.found = append(s.found, f)
			}
		}
		findings = append(findings, s.found...)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity.rank(), b.Severity.rank()), cmp.Compare(b.excess, a.excess))
	})
	return findings
}
