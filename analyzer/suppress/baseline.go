package suppress

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/input"
)

const baselineFormat = 1

// baseline is the findings that a project had when it was written.
type baseline struct {
	Format   int     `json:"format"`
	Findings []known `json:"findings"`
}

// known has a finding's rule and subject only so that people can review the file.
type known struct {
	// Source is the check that found it.
	Source      string         `json:"source"`
	Rule        string         `json:"rule"`
	Subject     string         `json:"subject"`
	Severity    rules.Severity `json:"severity"`
	Fingerprint string         `json:"fingerprint"`
}

func (p *Policy) parseBaseline(path string, text []byte) error {
	root, err := input.ParseJSON(path, text)
	if err != nil {
		return err
	}
	var check input.Checker
	check.Expect(root, input.Map, "a baseline")
	if format := check.Int(check.Require(root, "format"), 1, math.MaxInt, 1); format > baselineFormat {
		check.Problem(root.Position, "the baseline has format %d, and this firedrill reads up to %d; use a newer one", format, baselineFormat)
		return check.Err()
	}
	for _, node := range check.List(root.Get("findings")) {
		check.Expect(node, input.Map, "a finding")
		p.baseline.Findings = append(p.baseline.Findings, known{
			Source: check.Text(node.Get("source")), Rule: check.Text(node.Get("rule")), Subject: check.Text(node.Get("subject")),
			Severity:    rules.Severities[check.Choice(node.Get("severity"), "severity", "error", "warning", "note")],
			Fingerprint: check.Text(check.Require(node, "fingerprint")),
		})
	}
	return check.Err()
}

func (b baseline) severities() map[string]rules.Severity {
	worst := map[string]rules.Severity{}
	for _, k := range b.Findings {
		if was, ok := worst[k.Fingerprint]; !ok || k.Severity.AtLeast(was) {
			worst[k.Fingerprint] = k.Severity
		}
	}
	return worst
}

// UpdateBaseline replaces what the baseline has from one source, and leaves other sources' findings.
// It returns the file's path.
func (p *Policy) UpdateBaseline(source string, findings []rules.Finding) (string, error) {
	all := slices.DeleteFunc(append([]known{}, p.baseline.Findings...), func(k known) bool { return k.Source == source })
	for _, f := range findings {
		if p.Excuse(f) == "" {
			all = append(all, known{source, f.Rule, f.Subject(), f.Severity, f.Fingerprint})
		}
	}
	slices.SortFunc(all, func(a, b known) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	p.baseline = baseline{baselineFormat, slices.Compact(all)}
	text, err := json.MarshalIndent(p.baseline, "", "  ")
	if err != nil {
		return "", err
	}
	return p.baselinePath, record.WriteFile(p.baselinePath, append(text, '\n'))
}
