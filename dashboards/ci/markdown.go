package ci

import (
	"fmt"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

// The report has the rest.
const maxFindings, maxRows = 10, 20

var marks = map[verdict.Level]string{verdict.Good: "✅", verdict.Caution: "⚠️", verdict.Bad: "❌"}

// Markdown returns the verdict on a run, its gates, its findings with their fixes, and its figures.
func Markdown(s *record.Summary) []byte {
	var p page
	p.heading(s.Name, verdict.Of(s), verdict.Setting(s), verdict.Notes(s))
	p.gates(s)
	for _, step := range verdict.Steps(s) {
		p.block("#### %s\n\n%s", text(step.Title), text(step.Effect))
		p.list(step.Application)
		if len(step.Indexes) > 0 {
			p.block("%s", fenced("diff", strings.Join(step.Indexes, "\n")))
		}
	}
	if lead := verdict.FindingsLead(s); lead != "" {
		p.block("### %s", strings.TrimSuffix(lead, ":"))
	}
	p.findings(verdict.Findings(s))
	for _, table := range verdict.Tables(s, maxRows) {
		p.table(table, table.TextColumns())
	}
	failures := verdict.Failures(s)
	p.list(failures[:min(len(failures), maxRows)])
	p.block("%s", text(verdict.Work(s)))
	return p.bytes()
}

// GatesMarkdown returns only the outcome of a run's gates.
func GatesMarkdown(s *record.Summary) []byte {
	var p page
	p.heading(s.Name, verdict.OfGates(s), verdict.Setting(s), verdict.Notes(s))
	p.gates(s)
	return p.bytes()
}

func (p *page) heading(subject string, v verdict.Verdict, setting string, notes []string) {
	p.block("## %s %s: %s", marks[v.Level], text(words.Short(subject)), v.Word)
	p.block("%s", text(v.Sentence))
	p.block("<sub>firedrill: %s</sub>", text(setting))
	p.list(notes)
}

func (p *page) gates(s *record.Summary) {
	table := verdict.Table{{"outcome", "gate", "was"}}
	for _, g := range verdict.Gates(s) {
		outcome := marks[verdict.Bad] + " FAIL"
		if g.Passed {
			outcome = marks[verdict.Good] + " pass"
		}
		table = append(table, []string{outcome, g.Expr, g.Value})
	}
	if len(table) > 1 {
		p.table(table, 2)
	}
}

func (p *page) findings(findings []rules.Finding) {
	for _, f := range findings[:min(len(findings), maxFindings)] {
		body := fmt.Sprintf("%s\n\n**Fix:** %s", text(f.Message), text(f.Advice()))
		if f.Snippet() != "" {
			body += "\n\n" + fenced("text", f.Snippet())
		}
		if f.Severity != rules.Error {
			body = "<details><summary>Why, and the fix</summary>\n\n" + body + "\n\n</details>"
		}
		p.block("#### %s\n\n%s", text(verdict.Title(f)), body)
	}
	if more := len(findings) - maxFindings; more > 0 {
		p.block("The report has %s.", words.Plural(more, "more finding"))
	}
}
