package ci

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
)

func TestTextStaysText(t *testing.T) {
	for plain, want := range map[string]string{
		"<img src=x> &lt;":       "&lt;img src=x&gt; &amp;lt;",
		"a|b\n# c":               `a\|b\\n\#&#8203; c`,
		"![x](https://e.test)":   `!\[x\](https\://e.test)`,
		"users/*/e/*/__name__":   `users/\*/e/\*/\_\_name\_\_`,
		"@team, $1 and $2, `id`": "@&#8203;team, \\$1 and \\$2, \\`id\\`",
		"1. first":               `1\. first`,
		"    - item":             `\- item`,
		"-71.3%":                 "-71.3%",
	} {
		if got := text(plain); got != want {
			t.Errorf("%q gives %q, want %q", plain, got, want)
		}
	}
	if got, want := fenced("text", "```\n<b>"), "````text\n```\n<b>\n````"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestALongPageFitsInACommentAndClosesItsBlocks(t *testing.T) {
	s := &record.Summary{Gates: []record.Gate{{Expr: "failed == 0"}}}
	for range 50 {
		s.Findings = append(s.Findings, rules.Finding{Severity: rules.Warning, Fix: "Paste:\n" + strings.Repeat("x", 9000)})
	}
	page := string(Markdown(s))
	if len(page) > maxPage+100 || strings.Count(page, "<details>") != 3 || strings.Count(page, "</details>") != 3 ||
		!strings.Contains(page, "left out for length") || !strings.Contains(page, "FAIL") {
		t.Errorf("%d bytes: %s", len(page), strings.ReplaceAll(page, "xx", ""))
	}
}

func TestJUnitFailsWhenTheCommandDoes(t *testing.T) {
	s := &record.Summary{
		Name:     "a\"<b>\x00\xff",
		Findings: []rules.Finding{{Severity: rules.Error, Message: "]]></testsuite>\x1b"}},
		Gates:    []record.Gate{{Expr: "p99 < 1s", Passed: true}},
	}
	check := func(tests, failures, errors int) {
		t.Helper()
		var got testSuites
		if err := xml.Unmarshal(JUnit(s), &got); err != nil {
			t.Fatal(err)
		}
		if suite := got.Suite; len(suite.Cases) != tests || suite.Tests != tests || suite.Failures != failures || suite.Errors != errors {
			t.Errorf("%s", JUnit(s))
		}
	}
	check(2, 0, 0)
	s.Gates = append(s.Gates, record.Gate{Expr: "findings.error == 0"})
	check(3, 1, 0)
	s.Load = &record.Load{Invalid: "the generator fell behind"}
	check(3, 1, 1)
}
