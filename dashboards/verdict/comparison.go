package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/compare"
	"github.com/firedrill/firedrill/analyzer/words"
)

// OfComparison judges a comparison.
func OfComparison(c *compare.Comparison) Verdict {
	if !c.Comparable {
		return Verdict{Caution, "Not comparable", "Nothing is judged, because " + differences(c) + "."}
	}
	var worse, better []string
	sort := func(change compare.Change, name string) {
		switch change {
		case compare.Regressed:
			worse = append(worse, name)
		case compare.Improved:
			better = append(better, name)
		}
	}
	for _, f := range c.Findings {
		sort(f.Change, ruleAndSubject(f.Finding))
	}
	for _, f := range c.Figures {
		sort(f.Change, FigureName(f))
	}
	switch {
	case len(worse) > 0:
		return Verdict{Bad, "Worse", fmt.Sprintf("%s: %s.", words.Plural(len(worse), "regression"), some(worse, ", "))}
	case len(better) > 0:
		return Verdict{Good, "Better", fmt.Sprintf("No regression, and %s: %s.", words.Plural(len(better), "improvement"), some(better, ", "))}
	default:
		return Verdict{Good, "No regression", "Nothing is worse by more than its tolerance and the noise."}
	}
}

func differences(c *compare.Comparison) string { return some(c.Differences, "; ") }

// ComparisonSetting names the two runs.
func ComparisonSetting(c *compare.Comparison) string {
	if c.New == c.Base {
		return c.New + " against its base: " + c.Source
	}
	return c.New + " against " + c.Base + ": " + c.Source
}

// ComparisonNotes says what was left unjudged, or judged in spite of what.
func ComparisonNotes(c *compare.Comparison) []string {
	if c.Comparable && len(c.Differences) > 0 {
		return append([]string{"The runs are not like for like: " + differences(c) + "."}, c.Notes...)
	}
	return c.Notes
}

var metricForms = map[compare.Metric]struct {
	name string
	text func(float64) string
}{
	compare.P50:       {"p50", words.Millis},
	compare.P90:       {"p90", words.Millis},
	compare.P99:       {"p99", words.Millis},
	compare.ErrorRate: {"error rate", words.Percent},
	compare.Failed:    {"failures to listen", words.Number},
	compare.Capacity:  {"capacity", perSecond},
	compare.MonthUSD:  {"bill a month", words.Dollars},
	compare.UnitUSD:   {"bill a million starts", words.Dollars},
}

func perSecond(rate float64) string { return words.Number(rate) + "/s" }

// FigureName is as in "checkout p99".
func FigureName(f compare.Figure) string {
	return cmp.Or(f.Subject, "total") + " " + metricForms[f.Metric].name
}

// FigureValues returns a figure in the base and in the new run, and the change between them.
func FigureValues(f compare.Figure) (before, after, change string) {
	text := metricForms[f.Metric].text
	if f.Base == nil {
		return "-", text(f.New), ""
	}
	before, after = text(*f.Base), text(f.New)
	switch {
	case before == after || *f.Base == 0:
	case f.Metric == compare.ErrorRate:
		change = fmt.Sprintf("%+.3g points", 100*(f.New-*f.Base))
	case f.New >= 2**f.Base:
		change = "×" + words.Number(f.New / *f.Base)
	default:
		change = fmt.Sprintf("%+.1f%%", 100*(f.New / *f.Base - 1))
	}
	return before, after, change
}

var (
	changeOrder = []compare.Change{compare.Regressed, compare.Improved, compare.Unjudged, compare.Steady}
	changeWords = map[compare.Change]string{
		compare.Regressed: "WORSE", compare.Improved: "better", compare.Unjudged: "not judged", compare.Steady: "in tolerance",
	}
)

// ComparisonTables returns the findings that changed and the figures, with up to most rows in each. What moved comes first.
func ComparisonTables(c *compare.Comparison, most int) []Table {
	findings := Table{{"finding", "base", "new", "outcome"}}
	figures := Table{{"figure", "base", "new", "change", "outcome"}}
	for _, wanted := range changeOrder {
		for _, f := range c.Findings {
			if f.Change == wanted {
				findings = append(findings, []string{ruleAndSubject(f.Finding), cmp.Or(string(f.Was), "-"), cmp.Or(string(f.Is), "-"), changeWords[wanted]})
			}
		}
		for _, f := range c.Figures {
			// Where there is no room for all, a flow that has not moved is shown by its errors and its p99.
			minor := f.Subject != "" && f.Change == compare.Steady && (f.Metric == compare.P50 || f.Metric == compare.P90)
			if f.Change == wanted && (!minor || len(c.Figures) <= most) {
				before, after, change := FigureValues(f)
				figures = append(figures, []string{FigureName(f), before, after, change, changeWords[wanted]})
			}
		}
	}
	tables := []Table{findings.cut(most, "compare.json"), figures.cut(most, "compare.json")}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t) == 1 })
}

// some joins the first few of a list, and counts the rest.
func some(items []string, separator string) string {
	const most = 3
	if more := len(items) - most; more > 1 {
		items = append(items[:most:most], "and "+words.Count(more)+" more")
	}
	return strings.Join(items, separator)
}
