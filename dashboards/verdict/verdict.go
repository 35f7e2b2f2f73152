// Package verdict decides what every view of a run says first, and how its
// figures read, so that the views agree.
package verdict

import (
	"fmt"
	"maps"
	"slices"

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
	if s.Load != nil && s.Load.Invalid != "" && !s.Interrupted {
		v.Level, v.Word, v.Sentence = Bad, "Invalid", "The figures do not measure the database. "+v.Sentence
	}
	if s.DrainedUntil > 0 && s.Capacity == nil {
		v.Sentence += fmt.Sprintf(" Its work went on until %s, which the charts do not show; lengthen the run to see it.",
			words.Time(s.DrainedUntil.Duration()))
	}
	if s.Interrupted {
		v.Word, v.Sentence = "Interrupted", fmt.Sprintf("The run was stopped at %s, and this is up to then. %s", words.Time(s.Duration.Duration()), v.Sentence)
		if v.Level == Good {
			v.Level = Caution
		}
	}
	return v
}

func outcome(s *record.Summary) Verdict {
	if s.Capacity != nil {
		return ofCapacity(s.Capacity)
	}
	if !s.Paced {
		return unpaced(s)
	}
	peak := 0.0
	for i, bucket := range s.Timeline {
		if bucket.End > s.MeasureAfter {
			peak = max(peak, rateAt(s, i))
		}
	}
	held := fmt.Sprintf("No %s failed, at up to %s a second", unit(s), words.Number(peak))
	if s.Source == record.Recorded && s.Total.Failed > 0 && !overloaded(s.Total) {
		held = fmt.Sprintf("No request failed for load, at up to %s a second", words.Number(peak))
	}
	switch errors, warnings := s.Count(rules.Error), s.Count(rules.Warning); {
	case s.Total.Scheduled == 0:
		return Verdict{Caution, "No data", "There was no " + unit(s) + " in the measured time."}
	case s.Total.Dropped > 0, overloaded(s.Total), s.Total.Failed > 0 && s.Source != record.Recorded:
		return Verdict{Bad, "Breaks", failures(s)}
	case errors > 0:
		return Verdict{Bad, "At risk", fmt.Sprintf("%s, but there is trouble ahead: %s.", held, words.Plural(errors, "error"))}
	case warnings > 0:
		return Verdict{Caution, "Holds", fmt.Sprintf("%s, with %s.", held, words.Plural(warnings, "warning"))}
	case len(s.Findings) > 0:
		return Verdict{Good, "Holds", fmt.Sprintf("%s, with %s.", held, words.Plural(len(s.Findings), "note"))}
	default:
		return Verdict{Good, "Holds", held + "."}
	}
}

// unit is what a run counts.
func unit(s *record.Summary) string {
	if s.Source == record.Recorded {
		return "request"
	}
	return "start"
}

// overloaded tells the database's failures from those that an application causes and expects, such as NOT_FOUND.
func overloaded(stats record.Stats) bool {
	return slices.ContainsFunc([]string{"ABORTED", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED", "UNAVAILABLE", "INTERNAL"},
		func(code string) bool { return stats.Errors[code] > 0 })
}

// unpaced judges a test suite's traffic, in which failed requests are often what was being tested.
func unpaced(s *record.Summary) Verdict {
	seen := fmt.Sprintf("%s to %s", words.Plural(s.Total.Scheduled, "request"), words.Plural(len(s.Collections), "collection"))
	switch errors, warnings := s.Count(rules.Error), s.Count(rules.Warning); {
	case s.Total.Scheduled == 0:
		return Verdict{Caution, "No data", "No request arrived."}
	case errors > 0:
		return Verdict{Bad, "At risk", fmt.Sprintf("%s showed %s.", seen, words.Plural(errors, "error"))}
	case warnings > 0:
		return Verdict{Caution, "Recorded", fmt.Sprintf("%s showed %s.", seen, words.Plural(warnings, "warning"))}
	default:
		return Verdict{Good, "Recorded", seen + " showed no error or warning."}
	}
}

func failures(s *record.Summary) string {
	share := float64(s.Total.Failed+s.Total.Dropped) / float64(s.Total.Scheduled)
	sentence := fmt.Sprintf("%s of %s failed", words.Percent(share), words.Plural(s.Total.Scheduled, unit(s)))
	if s.Total.Dropped > 0 {
		sentence += " or were dropped"
	}
	first, last, recovered := -1, 0, false
	for i, bucket := range s.Timeline {
		if bucket.Failed+bucket.Dropped > 0 && bucket.End > s.MeasureAfter {
			if last, recovered = i, false; first < 0 {
				first = i
			}
		} else if bucket.OK > 0 {
			recovered = true
		}
	}
	if first < 0 || len(s.Timeline) == 1 {
		return sentence + "."
	}
	until := "the end"
	if recovered {
		until = words.Time(s.Timeline[last].End.Duration())
	}
	return fmt.Sprintf("%s, from %s (at %s a second) until %s.",
		sentence, words.Time(s.Timeline[first].Start.Duration()), words.Number(rateAt(s, first)), until)
}

// rateAt is the starts a second in a bucket. Where it has too few to tell, it is the run's average.
func rateAt(s *record.Summary, bucket int) float64 {
	const enough = 10
	if b := s.Timeline[bucket]; b.OK+b.Failed+b.Dropped >= enough {
		return b.Rate(b.OK + b.Failed + b.Dropped)
	}
	return float64(s.Total.Scheduled) / float64(s.Duration-s.MeasureAfter)
}

// Failures returns a line for each kind of failure in each flow.
func Failures(s *record.Summary) []string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(s.Flows)) {
		stats := s.Flows[name]
		if stats.Dropped > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s dropped unsent, and left out of the latencies", name, words.Count(stats.Dropped)))
		}
		for _, code := range slices.Sorted(maps.Keys(stats.Errors)) {
			line := fmt.Sprintf("%s: %s × %s", name, words.Count(stats.Errors[code]), code)
			switch message := stats.Messages[code]; {
			case message == "":
			case stats.Errors[code] > 1 && s.Source == record.Recorded: // a flow's failures are alike, but an application's need not be
				line += ", the first: " + message
			default:
				line += ": " + message
			}
			lines = append(lines, line)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Listeners)) {
		if l := s.Listeners[name]; l.Failed > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s could not listen: %s", name, words.Count(l.Failed), l.Message))
		}
	}
	return lines
}
