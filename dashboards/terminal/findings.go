package terminal

import (
	"io"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/findings"
	"github.com/firedrill/firedrill/target/input"
)

// Findings prints each under a line that editors can follow, and then a count.
func Findings(out io.Writer, r *findings.Report) error {
	p := newPage(out)
	for _, f := range r.Findings {
		heading := []string{severityStyles[f.Severity].Render(string(f.Severity)), f.Rule}
		if f.File != "" {
			heading[0] = Clean(input.Position{File: f.File, Line: f.Line, Column: f.Column}.String()) + ": " + heading[0]
		}
		if f.Subject() != "" {
			heading = append(heading, bold.Render(Clean(f.Subject())))
		}
		p.line("%s", strings.Join(heading, "  "))
		p.explanation(f, true)
		p.line("")
	}
	for _, note := range r.Notes {
		p.paragraph("", Clean(note))
	}
	var counts []string
	for _, severity := range rules.Severities {
		if count := (&record.Summary{Findings: r.Findings}).Count(severity); count > 0 {
			counts = append(counts, severityStyles[severity].Render(words.Plural(count, string(severity))))
		}
	}
	if counts == nil {
		counts = []string{green.Render("No findings")}
	}
	checked := words.Plural(len(r.Checked), "file")
	if len(r.Checked) <= 4 {
		checked = Clean(strings.Join(r.Checked, ", "))
	}
	if len(r.Suppressed) > 0 {
		checked += "; " + words.Count(len(r.Suppressed)) + " more suppressed or in the baseline"
	}
	p.paragraph("", strings.Join(counts, ", ")+" in "+checked+".")
	if len(r.SkippedRules) > 0 {
		hint := ", such as a trace from firedrill serve --record."
		if !slices.Contains(r.SkippedRules, "missing-index") { // it had one
			hint = "; --format json names them."
		}
		p.paragraph("", faint.Render(words.Count(len(r.SkippedRules))+" of "+words.Plural(len(rules.Names()), "rule")+" need other input"+hint))
	}
	return p.flush()
}

func (p *page) explanation(f rules.Finding, withFix bool) {
	p.paragraph("  ", Clean(f.Message))
	if !withFix {
		return
	}
	p.paragraph("  ", bold.Render("Fix:")+" "+Clean(f.Advice()))
	for line := range strings.Lines(f.Snippet()) {
		p.line("    %s", cyan.Render(Clean(strings.TrimSuffix(line, "\n"))))
	}
}

// CleanDiff is Clean for a diff. It keeps tabs and line endings, so that the diff still applies.
func CleanDiff(diff string) string {
	var clean strings.Builder
	for line := range strings.Lines(diff) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		parts := strings.Split(text, "\t")
		for i := range parts {
			parts[i] = Clean(parts[i])
		}
		clean.WriteString(strings.Join(parts, "\t") + line[len(text):])
	}
	return clean.String()
}
