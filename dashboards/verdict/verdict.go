// Package verdict decides what every view of a run says first, and how its
// figures read, so that the views agree.
package verdict

import (
	"fmt"
	"maps"
	"slices"

	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
)

// Level is how a run went.
type Level string

// The levels.
const (
	Good    Level = "good"
	Caution Level = "caution"
	Bad     Level = "bad"
)

// Verdict is a run in a word and a sentence.
type Verdict struct {
	Level    Level
	Word     string
	Sentence string
}

// Of judges a run.
func Of(s *record.Summary) Verdict {
	v := outcome(s)
	if failed := s.FailedGates(); failed > 0 {
		v.Sentence += fmt.Sprintf(" %d of %s failed.", failed, words.Plural(len(s.Gates), "gate"))
		if v.Level != Bad {
			v.Level, v.Word = Bad, "Fails its gates"
		}
	}
	if s.Interrupted {
		v.Word, v.Sentence = "Interrupted", fmt.Sprintf("The run was stopped at %s. Until then: %s", words.Time(s.Duration.Duration()), v.Sentence)
		if v.Level == Good {
			v.Level = Caution
		}
	}
	return v
}

func outcome(s *record.Summary) Verdict {
	peak := 0.0
	for _, bucket := range s.Timeline {
		if bucket.End > s.MeasureAfter {
			peak = max(peak, bucket.Rate(bucket.OK+bucket.Failed))
		}
	}
	held := fmt.Sprintf("No start failed, at up to %s a second", words.Number(peak))
	switch errors, warnings := s.Count(rules.Error), s.Count(rules.Warning); {
	case s.Total.Scheduled == 0:
		return Verdict{Caution, "No data", "No start was due in the measured time."}
	case s.Total.Failed > 0:
		return Verdict{Bad, "Breaks", failures(s)}
	case errors > 0:
		return Verdict{Bad, "At risk", fmt.Sprintf("%s, but there is trouble ahead: %s.", held, words.Plural(errors, "error"))}
	case warnings > 0:
		return Verdict{Caution, "Holds", fmt.Sprintf("%s, with %s.", held, words.Plural(warnings, "warning"))}
	default:
		return Verdict{Good, "Holds", held + "."}
	}
}

func failures(s *record.Summary) string {
	sentence := fmt.Sprintf("%s of %s failed", words.Percent(*s.Total.ErrorRate), words.Plural(s.Total.Scheduled, "start"))
	failing := slices.DeleteFunc(slices.Clone(s.Timeline), func(b record.Bucket) bool { return b.Failed == 0 || b.End <= s.MeasureAfter })
	if len(failing) == 0 {
		return sentence + "."
	}
	first, last, until := failing[0], failing[len(failing)-1], "the end"
	if last.End < s.Duration {
		until = words.Time(last.End.Duration())
	}
	return fmt.Sprintf("%s, from %s (at %s a second) until %s.", sentence, words.Time(first.Start.Duration()), words.Number(first.Rate(first.OK+first.Failed)), until)
}

// Setting says what kind of run it was, as in "simulated, 20m, seed 1".
func Setting(s *record.Summary) string {
	text := fmt.Sprintf("%s, %s, seed %d", s.Source, words.Time(s.Duration.Duration()), s.Seed)
	if s.Warm {
		text += ", warm start"
	}
	if s.MeasureAfter > 0 {
		text += ", measured after " + words.Time(s.MeasureAfter.Duration())
	}
	return text
}

// FlowTable returns a header, a row for each flow and, if there are several, their total.
func FlowTable(s *record.Summary) [][]string {
	rows := [][]string{{"flow", "starts", "ok", "failed", "p50", "p90", "p99", "max"}}
	add := func(name string, stats record.Stats) {
		row := []string{name, words.Count(stats.Scheduled), words.Count(stats.OK), words.Count(stats.Failed)}
		for _, ms := range []*float64{stats.Latency.P50, stats.Latency.P90, stats.Latency.P99, stats.Latency.Max} {
			if row = append(row, "-"); ms != nil {
				row[len(row)-1] = words.Millis(*ms)
			}
		}
		rows = append(rows, row)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Flows)) {
		add(name, s.Flows[name])
	}
	if len(s.Flows) > 1 {
		add("total", s.Total)
	}
	return rows
}

// Failures returns a line for each kind of failure in each flow.
func Failures(s *record.Summary) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(s.Flows)) {
		stats := s.Flows[name]
		for _, code := range slices.Sorted(maps.Keys(stats.Errors)) {
			lines = append(lines, fmt.Sprintf("%s: %s × %s: %s", name, words.Count(stats.Errors[code]), code, stats.Messages[code]))
		}
	}
	return lines
}

// Gate is a judged gate, ready to show.
type Gate struct {
	Expr, Value string
	Passed      bool
}

// Gates returns a run's gates.
func Gates(s *record.Summary) []Gate {
	var gates []Gate
	for _, g := range s.Gates {
		gates = append(gates, Gate{g.Expr, gate.ValueText(s, g), g.Passed})
	}
	return gates
}

// Work says what the database did, and what that would cost.
func Work(s *record.Summary) string {
	text := fmt.Sprintf("%s and %s", words.Plural(s.Rows.DocumentWrites, "document write"), words.Plural(s.Rows.IndexWrites, "index write"))
	if len(s.Timeline) > 0 {
		text += ", ending with " + words.Plural(s.Timeline[len(s.Timeline)-1].Splits, "split")
	}
	return text + ". Firestore would bill " + words.Dollars(s.Billing.USD) + "."
}
