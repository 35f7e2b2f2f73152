package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
)

// ofCapacity judges a search. It is bad if the scenario's own peak is out of reach.
func ofCapacity(c *record.Capacity) Verdict {
	v := Verdict{Level: Good, Word: "Capacity " + ceilingText(c.Rate, c.Limited)}
	switch {
	case !c.Limited:
		v.Sentence = fmt.Sprintf("Nothing limits it up to %s starts a second, which is the most that was tried.", words.Number(c.Rate))
	case c.Rate == 0:
		return Verdict{Bad, "No capacity", "No rate is low enough, because of " + limitText(c.Ceiling) + "."}
	case c.TestMix:
		v.Level, v.Sentence = Caution, "The limit is "+limitText(c.Ceiling)+"."
	case c.Rate < c.Peak:
		v.Level = Bad
		v.Sentence = fmt.Sprintf("The limit is %s. The scenario asks for %s.", limitText(c.Ceiling), perSecond(c.Peak))
	default:
		v.Sentence = fmt.Sprintf("The limit is %s, at %s times the scenario's %s.", limitText(c.Ceiling), words.Number(c.Rate/c.Peak), perSecond(c.Peak))
	}
	if len(c.Remedies) > 0 {
		first := c.Remedies[0].Before
		v.Sentence += fmt.Sprintf(" It was %s before %s.", ceilingText(first.Rate, first.Limited), words.Plural(len(c.Remedies), "remedy"))
	}
	return v
}

func ceilingText(rate float64, limited bool) string {
	if limited {
		return perSecond(rate)
	}
	return perSecond(rate) + " or more"
}

// isGate reports that no rule explains a limit, but only a condition that stops holding.
func isGate(limit *rules.Finding) bool { return limit == nil || limit.Rule == "gate" }

func limitText(c record.Ceiling) string {
	if !isGate(c.Limit) {
		return ruleAndSubject(*c.Limit)
	}
	return strings.TrimSpace("the gate " + strings.Join(c.Broken, " and "))
}

func capacityNotes(c *record.Capacity) []string {
	var notes []string
	if c.TestMix {
		notes = append(notes, "The total rests on the tests' mix of requests, which is not production's. Each flow's own ceiling does not.")
	}
	if len(c.Assumed) > 0 {
		notes = append(notes, fmt.Sprintf("Google documents no figure for this limit. It rests on the model's assumed %s, so take it as rough.",
			strings.Join(c.Assumed, " and ")))
	}
	if c.Limit != nil && c.Limit.Guess {
		notes = append(notes, "The limit rests on a guess about the application. Check it in the inferred scenario.")
	}
	return notes
}

// ceilingTable has the lowest first. A lone flow's ceiling is the total, and needs none.
func ceilingTable(c *record.Capacity, most int) Table {
	table := Table{{"flow", limitColumn, "ceiling alone"}}
	if len(c.Flows) < 2 {
		return table
	}
	names := slices.Sorted(maps.Keys(c.Flows))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(c.Flows[a].Rate, c.Flows[b].Rate) })
	for _, name := range names {
		ceiling, limit := c.Flows[name], "-"
		if ceiling.Limited {
			limit = limitText(ceiling)
		}
		if ceiling.Limit != nil && ceiling.Limit.Guess {
			limit += " (a guess)"
		} else if len(ceiling.Assumed) > 0 {
			limit += " (assumed)"
		}
		table = append(table, []string{name, limit, ceilingText(ceiling.Rate, ceiling.Limited)})
	}
	return table.cut(most, "summary.json")
}

func capacityWork(c *record.Capacity) string {
	text := "Capacity is the highest steady rate of starts, on a warm database, at which no finding is an error"
	if len(c.Conditions) > 0 {
		text += " and these gates hold: " + strings.Join(c.Conditions, ", ")
	}
	if c.Rate == 0 {
		return text + "."
	}
	text += fmt.Sprintf(". Firestore would bill %s for a month at %s", words.Dollars(c.MonthUSD), perSecond(c.Rate))
	if !c.TestMix && c.Peak != c.Rate {
		text += fmt.Sprintf(", and %s at the scenario's %s", words.Dollars(c.PeakMonthUSD), perSecond(c.Peak))
	}
	return text + "."
}

// Step is one of fix's remedies, ready to show.
type Step struct {
	Title, Effect string
	// Application is what the code must do differently.
	Application []string
	// Indexes is the lines that leave and join firestore.indexes.json, marked - and +.
	Indexes []string
}

// Steps returns what fix did, in order.
func Steps(s *record.Summary) []Step {
	if s.Capacity == nil {
		return nil
	}
	var steps []Step
	for i, r := range s.Capacity.Remedies {
		step := Step{Title: fmt.Sprintf("Step %d: %s", i+1, r.Title), Application: r.Application}
		step.Effect = fmt.Sprintf("For %s. Capacity %s; bill a month %s.", ruleAndSubject(r.For),
			fromTo(ceilingText(r.Before.Rate, r.Before.Limited), ceilingText(r.After.Rate, r.After.Limited)),
			fromTo(words.Dollars(r.Before.MonthUSD), words.Dollars(r.After.MonthUSD)))
		for _, entry := range r.Removed {
			step.Indexes = append(step.Indexes, "- "+entry)
		}
		for _, entry := range r.Added {
			step.Indexes = append(step.Indexes, "+ "+entry)
		}
		steps = append(steps, step)
	}
	return steps
}

func fromTo(before, after string) string {
	if before == after {
		return "still " + after
	}
	return before + " → " + after
}

// FindingsLead introduces a search's Findings, whose first is of a rate that the scenario may never reach. It is empty for other runs.
func FindingsLead(s *record.Summary) string {
	switch c := s.Capacity; {
	case c == nil || len(Findings(s)) == 0:
		return ""
	case c.Limit != nil && c.Rate > 0:
		return "What goes wrong above " + perSecond(c.Rate) + ":"
	case len(c.Remedies) > 0:
		return "What remains:"
	}
	return ""
}

// Findings returns a run's findings. A search's limit comes first, in place of its milder form in the run at capacity.
func Findings(s *record.Summary) []rules.Finding {
	if s.Capacity == nil || s.Capacity.Limit == nil {
		return s.Findings
	}
	limit := *s.Capacity.Limit
	others := slices.DeleteFunc(slices.Clone(s.Findings), func(f rules.Finding) bool { return f.Fingerprint == limit.Fingerprint })
	return append([]rules.Finding{limit}, others...)
}
