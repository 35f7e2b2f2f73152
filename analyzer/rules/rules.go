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

	// given, if set, says whether the files that it needs are there.
	given func(*evidence.Evidence) bool
	// check looks at one collection's traffic or data.
	check func(*subject) []Finding
	// survey looks at the index file, the rules or the project, whatever the source shows.
	survey func(*project) []Finding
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

// Names returns every rule's name, in order.
func Names() []string {
	var names []string
	for _, rule := range All() {
		names = append(names, rule.Name)
	}
	return names
}

func (r *Rule) isGiven(run *evidence.Evidence) bool { return r.given == nil || r.given(run) }

func (r *Rule) canRun(run *evidence.Evidence) bool { return run.Shows(r.Needs) && r.isGiven(run) }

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
	p := newProject(run, findings)
	for _, rule := range all {
		if rule.survey != nil && rule.isGiven(run) {
			findings = append(findings, p.file(rule, rule.survey(p))...)
		}
	}
	Sort(findings)
	return findings
}

// add files a rule's findings. A fallback's replaces the rule's earlier, milder one.
func (s *subject) add(rule *Rule, findings []Finding) {
	for _, f := range findings {
		f.Collection = cmp.Or(f.Collection, s.ID)
		f.sign(rule)
		s.found = append(slices.DeleteFunc(s.found, func(other Finding) bool { return other.Fingerprint == f.Fingerprint }), f)
		if f.Severity == Error {
			*s.errors++
		}
	}
}

func (f *Finding) sign(rule *Rule) {
	sum := sha256.Sum256([]byte(strings.Join([]string{rule.Name, f.Collection, f.Field, f.identity}, "\x00")))
	f.Rule, f.Fingerprint = rule.Name, hex.EncodeToString(sum[:8])
}
