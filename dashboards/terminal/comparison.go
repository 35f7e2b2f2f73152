package terminal

import (
	"io"

	"github.com/firedrill/firedrill/analyzer/compare"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

// Comparison prints whether a run is worse than its base, the findings that make it so, and what changed.
func Comparison(out io.Writer, c *compare.Comparison, pagePath string) error {
	p := newPage(out)
	p.heading(verdict.OfComparison(c), verdict.ComparisonSetting(c), verdict.ComparisonNotes(c))
	worse := c.Causes()
	for _, f := range worse[:min(len(worse), maxFindings)] {
		p.finding(f, true)
	}
	p.tables(verdict.ComparisonTables(c, maxRows))
	if pagePath != "" {
		p.line("\nSide by side: %s", Clean(pagePath))
	}
	return p.flush()
}
