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
	p := newPage(out)
	p.heading(verdict.Of(s), s.Name+": "+verdict.Setting(s), verdict.Notes(s))
	steps, findings := verdict.Steps(s), verdict.Findings(s)
	for _, step := range steps {
		p.step(step)
	}
	if lead := verdict.FindingsLead(s); lead != "" {
		p.line("\n%s", bold.Render(lead))
	}
	for _, f := range findings[:min(len(findings), maxFindings)] {
		// Beside worse findings, a note is kept short.
		p.finding(f, f.Severity != rules.Note || findings[0].Severity == rules.Note)
	}
	if more := len(findings) - maxFindings; more > 0 {
		p.line("\nThe report has %s.", words.Plural(more, "more finding"))
	}

	p.tables(verdict.Tables(s, maxRows))
	p.line("")
	failures := verdict.Failures(s)
	for _, line := range failures[:min(len(failures), maxFailures)] {
		p.paragraph("", Clean(line))
	}
	p.paragraph("", verdict.Work(s))

	p.gates(s)
	if reportPath != "" {
		p.line("\nReport: %s", Clean(reportPath))
	}
	return p.flush()
}

// Gates prints only the outcome of a run's gates.
func Gates(out io.Writer, s *record.Summary) error {
	p := newPage(out)
	p.heading(verdict.OfGates(s), s.Name+": "+verdict.Setting(s), verdict.Notes(s))
	p.gates(s)
	return p.flush()
}

func (p *page) step(step verdict.Step) {
	p.line("\n%s", bold.Render(Clean(step.Title)))
	p.paragraph("  ", Clean(step.Effect))
	if len(step.Application) > 0 {
		p.paragraph("  ", bold.Render("In the application:")+" "+Clean(strings.Join(step.Application, " ")))
	}
	for _, line := range step.Indexes {
		p.line("    %s", cyan.Render(Clean(line)))
	}
}

func (p *page) heading(v verdict.Verdict, setting string, notes []string) {
	p.paragraph("", levelStyles[v.Level].Render(v.Word+".")+" "+Clean(v.Sentence))
	p.line("%s", faint.Render(Clean(setting)))
	for _, note := range notes {
		p.paragraph("", Clean(note))
	}
}

func (p *page) tables(tables []verdict.Table) {
	for _, table := range tables {
		p.line("")
		p.table(table, table.TextColumns(), true)
	}
}

func (p *page) gates(s *record.Summary) {
	if len(s.Gates) > 0 {
		p.line("")
	}
	for _, g := range verdict.Gates(s) {
		outcome := red.Render("FAIL")
		if g.Passed {
			outcome = green.Render("pass")
		}
		p.line("%s  %s %s", outcome, Clean(g.Expr), faint.Render("("+g.Was()+")"))
	}
}

func (p *page) finding(f rules.Finding, withFix bool) {
	title := severityStyles[f.Severity].Render(Clean(string(f.Severity))) + "  " + Clean(f.Rule)
	if f.Subject() != "" {
		title += "  " + bold.Render(Clean(f.Subject()))
	}
	p.line("\n%s", title)
	p.explanation(f, withFix)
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
