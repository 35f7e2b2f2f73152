package terminal

import (
	"io"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

// The report has the rest.
const maxFindings, maxRows, maxFailures = 6, 20, 6

var (
	levelStyles    = map[verdict.Level]lipgloss.Style{verdict.Good: green, verdict.Caution: yellow, verdict.Bad: red}
	severityStyles = map[rules.Severity]lipgloss.Style{rules.Error: red, rules.Warning: yellow, rules.Note: bold}
)

// Summary prints the verdict on a run, then its causes and their fixes, then its figures.
func Summary(out io.Writer, s *record.Summary, reportPath string) error {
	p, v := newPage(out), verdict.Of(s)
	p.paragraph("", levelStyles[v.Level].Render(v.Word+".")+" "+v.Sentence)
	p.line("%s", faint.Render(Clean(s.Name+": "+verdict.Setting(s))))
	for _, note := range verdict.Notes(s) {
		p.paragraph("", Clean(note))
	}

	for _, f := range s.Findings[:min(len(s.Findings), maxFindings)] {
		// Beside worse findings, a note is kept short.
		p.finding(f, f.Severity != rules.Note || s.Findings[0].Severity == rules.Note)
	}
	if more := len(s.Findings) - maxFindings; more > 0 {
		p.line("\nThe report has %s.", words.Plural(more, "more finding"))
	}

	for _, table := range verdict.Tables(s, maxRows) {
		p.line("")
		p.table(table, 1, true)
	}
	p.line("")
	failures := verdict.Failures(s)
	for _, line := range failures[:min(len(failures), maxFailures)] {
		p.paragraph("", Clean(line))
	}
	p.paragraph("", verdict.Work(s))

	if len(s.Gates) > 0 {
		p.line("")
	}
	for _, g := range verdict.Gates(s) {
		outcome := red.Render("FAIL")
		if g.Passed {
			outcome = green.Render("pass")
		}
		p.line("%s  %s %s", outcome, Clean(g.Expr), faint.Render("(was "+g.Value+")"))
	}
	if reportPath != "" {
		p.line("\nReport: %s", Clean(reportPath))
	}
	return p.flush()
}

func (p *page) finding(f rules.Finding, withFix bool) {
	p.line("\n%s  %s  %s", severityStyles[f.Severity].Render(Clean(string(f.Severity))), Clean(f.Rule), bold.Render(Clean(f.Subject())))
	p.paragraph("  ", Clean(f.Message))
	if !withFix {
		return
	}
	p.paragraph("  ", bold.Render("Fix:")+" "+Clean(f.Advice()))
	for line := range strings.Lines(f.Snippet()) {
		p.line("    %s", cyan.Render(Clean(strings.TrimSuffix(line, "\n"))))
	}
}

// Rule prints a rule's explanation.
func Rule(out io.Writer, rule *rules.Rule) error {
	p := newPage(out)
	p.paragraph("", bold.Render(rule.Name+":")+" "+rule.Summary)
	for _, section := range rule.Sections() {
		p.line("\n%s", bold.Render(section.Title))
		p.paragraph("  ", section.Text)
	}
	return p.flush()
}
