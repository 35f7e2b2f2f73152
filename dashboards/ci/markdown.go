package ci

import (
	"fmt"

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
	v := verdict.Of(s)
	p.block("## %s %s: %s", marks[v.Level], text(words.Short(s.Name)), v.Word)
	p.block("%s", text(v.Sentence))
	p.block("<sub>firedrill: %s</sub>", text(verdict.Setting(s)))
	p.list(verdict.Notes(s))

	if gates := verdict.Gates(s); len(gates) > 0 {
		table := verdict.Table{{"outcome", "gate", "was"}}
		for _, g := range gates {
			table = append(table, []string{outcome(g.Passed), g.Expr, g.Value})
		}
		p.table(table, 2)
	}
	p.findings(s.Findings)
	for _, table := range verdict.Tables(s, maxRows) {
		p.table(table, 1)
	}
	failures := verdict.Failures(s)
	p.list(failures[:min(len(failures), maxRows)])
	if work := verdict.Work(s); work != "" {
		p.block("%s", text(work))
	}
	return p.bytes()
}

func outcome(passed bool) string {
	if passed {
		return marks[verdict.Good] + " pass"
	}
	return marks[verdict.Bad] + " FAIL"
}

func (p *page) findings(findings []rules.Finding) {
	for _, f := range findings[:min(len(findings), maxFindings)] {
		body := fmt.Sprintf("%s\n\n**Fix:** %s", text(f.Message), text(f.Advice()))
		if f.Snippet() != "" {
			body += "\n\n" + fenced(f.Snippet())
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
