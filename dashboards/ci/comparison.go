package ci

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/compare"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

// ComparisonMarkdown returns whether a run is worse than its base, what changed, and the fixes for new findings.
func ComparisonMarkdown(c *compare.Comparison) []byte {
	var p page
	p.heading("Compared with the base", verdict.OfComparison(c), verdict.ComparisonSetting(c), verdict.ComparisonNotes(c))
	for _, table := range verdict.ComparisonTables(c, maxRows) {
		p.table(table, 1)
	}
	p.findings(c.Causes())
	return p.bytes()
}

// ComparisonJUnit returns a test suite with a case for each figure that was judged, and one for the findings.
func ComparisonJUnit(c *compare.Comparison) []byte {
	cases := []testCase{{Name: "the runs are comparable"}}
	if !c.Comparable {
		cases[0].Error = &problem{Message: verdict.OfComparison(c).Sentence}
		return encodeSuite("compare."+c.New, cases)
	}
	findings := testCase{Name: "no finding is new or worse"}
	if worse := c.WorseFindings(); len(worse) > 0 {
		findings.Failure = &problem{verdict.Title(worse[0]), findingsText(worse)}
	}
	cases = append(cases, findings)
	for _, f := range c.Figures {
		if f.Change == compare.Unjudged {
			continue
		}
		before, after, _ := verdict.FigureValues(f)
		figure := testCase{Name: verdict.FigureName(f), Output: fmt.Sprintf("was %s, and is now %s", before, after)}
		if f.Change == compare.Regressed {
			figure.Failure = &problem{Message: figure.Name + " " + figure.Output}
		}
		cases = append(cases, figure)
	}
	return encodeSuite("compare."+c.New, cases)
}
