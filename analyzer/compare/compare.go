// Package compare says whether a run is worse than an earlier one.
//
// A figure has regressed only if it is worse by more than its tolerance, and by
// more than chance would explain, given how many starts each run had.
package compare

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
)

// Tolerances is how much worse a run may be. The fractions are of the base's figure, except for Errors.
type Tolerances struct {
	Latency      float64
	LatencyFloor time.Duration
	// Errors is a fraction of the starts.
	Errors         float64
	Capacity, Bill float64
	// Findings is the mildest severity at which a new finding fails. Any other word lets all pass.
	Findings rules.Severity
}

// Defaults returns the tolerances for runs from a source. Real load has the noise of machines and networks.
func Defaults(source string) Tolerances {
	t := Tolerances{Latency: 0.1, LatencyFloor: 5 * time.Millisecond, Errors: 0.001, Capacity: 0.1, Bill: 0.05, Findings: rules.Warning}
	if source == record.Measured {
		t.Latency, t.LatencyFloor = 0.25, 10*time.Millisecond
	}
	return t
}

// Change is what became of a figure or a finding.
type Change string

// The changes.
const (
	Regressed Change = "regressed"
	Improved  Change = "improved"
	Steady    Change = "steady"   // within its tolerance, or the noise
	Unjudged  Change = "unjudged" // it is shown, but fails nothing
)

// Comparison is what changed from one run to another.
type Comparison struct {
	Format int    `json:"format"`
	Base   string `json:"base"`
	New    string `json:"new"`
	Source string `json:"source"`
	// Comparable is false if there are Differences, unless they were to be ignored. Nothing is judged then.
	Comparable bool `json:"comparable"`
	// Differences is how the runs' conditions differ.
	Differences []string  `json:"differences"`
	Regressions int       `json:"regressions"`
	Figures     []Figure  `json:"figures"`
	Findings    []Finding `json:"findings"`
	Notes       []string  `json:"notes"`
}

// Finding is one that has come, gone or changed its severity.
type Finding struct {
	rules.Finding
	// Was is its severity in the base, and Is in the new run. Either may be empty.
	Was    rules.Severity `json:"was"`
	Is     rules.Severity `json:"is"`
	Change Change         `json:"change"`
}

// Runs compares next with base. With force, it judges runs whose conditions differ.
func Runs(base, next *record.Run, tolerances Tolerances, force bool) (*Comparison, error) {
	c := &Comparison{
		Format: record.Format, Base: base.Summary.Name, New: next.Summary.Name, Source: next.Summary.Source,
		Differences: differences(&base.Summary, &next.Summary), Figures: []Figure{}, Notes: []string{},
		Findings: changedFindings(&base.Summary, &next.Summary, tolerances.Findings),
	}
	c.Comparable = force || len(c.Differences) == 0
	if err := (&judge{c, base, next, tolerances}).figures(); err != nil {
		return nil, err
	}
	settle := func(change *Change) {
		if !c.Comparable {
			*change = Unjudged
		} else if *change == Regressed {
			c.Regressions++
		}
	}
	for i := range c.Figures {
		settle(&c.Figures[i].Change)
	}
	for i := range c.Findings {
		settle(&c.Findings[i].Change)
	}
	return c, nil
}

// WorseFindings returns the findings that count as regressions.
func (c *Comparison) WorseFindings() []rules.Finding {
	var worse []rules.Finding
	for _, f := range c.Findings {
		if f.Change == Regressed {
			worse = append(worse, f.Finding)
		}
	}
	return worse
}

// Causes returns the WorseFindings, and the limits behind any fall in capacity.
func (c *Comparison) Causes() []rules.Finding {
	causes := c.WorseFindings()
	for _, f := range c.Figures {
		known := func(cause rules.Finding) bool { return cause.Fingerprint == f.Limit.Fingerprint }
		if f.Change == Regressed && f.Limit != nil && !slices.ContainsFunc(causes, known) {
			causes = append(causes, *f.Limit)
		}
	}
	return causes
}

// changedFindings matches by fingerprint. One that the new run sets aside has not gone, and one that the base set aside is not new.
func changedFindings(base, next *record.Summary, failOn rules.Severity) []Finding {
	was, is := severities(base), severities(next)
	changed := []Finding{}
	for _, f := range next.Findings {
		before := was[f.Fingerprint]
		switch {
		case weight(f.Severity) < weight(before):
			changed = append(changed, Finding{f, before, f.Severity, Improved})
		case f.Severity == before:
		case weight(failOn) > 0 && weight(f.Severity) >= weight(failOn) && !f.Guess:
			changed = append(changed, Finding{f, before, f.Severity, Regressed})
		default:
			changed = append(changed, Finding{f, before, f.Severity, Unjudged})
		}
	}
	for _, f := range base.Findings {
		if is[f.Fingerprint] == "" && !slices.Contains(next.SkippedRules, f.Rule) {
			changed = append(changed, Finding{f, f.Severity, "", Improved})
		}
	}
	return changed
}

func severities(s *record.Summary) map[string]rules.Severity {
	byFingerprint := map[string]rules.Severity{}
	for _, f := range s.Suppressed {
		byFingerprint[f.Fingerprint] = f.Severity
	}
	for _, f := range s.Findings {
		byFingerprint[f.Fingerprint] = f.Severity
	}
	return byFingerprint
}

// weight is higher for a worse severity, and 0 for none.
func weight(severity rules.Severity) int {
	if rank := slices.Index(rules.Severities, severity); rank >= 0 {
		return len(rules.Severities) - rank
	}
	return 0
}
