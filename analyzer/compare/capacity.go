package compare

import (
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
)

// flowCeilingSlack is how far two searches for one flow's ceiling may differ: each is good to a tenth.
const flowCeilingSlack = 0.2

// capacity judges two searches. Each ran at the rate that it found, so their latencies and errors say nothing.
func (j *judge) capacity() {
	base, next := &j.base.Summary, &j.next.Summary
	before, after := base.Capacity, next.Capacity
	j.noteNames("flow", onlyIn(next.Flows, base.Flows), onlyIn(base.Flows, next.Flows))
	j.ceiling("", before.Ceiling, after.Ceiling, j.tolerances.Capacity)
	testMix := before.TestMix || after.TestMix
	if testMix {
		j.Figures[0].Change = Unjudged
		j.note("The mix of flows is a test suite's, and changes with every test that is added, so only each flow's own ceiling is judged. " +
			"To judge the total and the bill, commit a scenario with production's rates.")
	}
	for _, name := range sharedNames(before.Flows, after.Flows) {
		if testMix || len(before.Flows)+len(after.Flows) > 2 { // or it is the total again
			j.ceiling(name, before.Flows[name], after.Flows[name], max(j.tolerances.Capacity, flowCeilingSlack))
		}
	}
	if !testMix {
		for _, name := range sharedNames(base.Flows, next.Flows) {
			j.unitBill(name)
		}
	}
	// Findings that rest on a rate come and go with the rate that was found.
	for i, f := range j.Findings {
		if f.Change == Regressed && testMix && f.Is != rules.Error || restsOnRate(f.Rule) {
			j.Findings[i].Change = Unjudged
		}
	}
}

// ceiling knows that a rate which is not limited is only the highest that was tried.
func (j *judge) ceiling(subject string, before, after record.Ceiling, tolerance float64) {
	figure := Figure{Subject: subject, Metric: Capacity, Base: &before.Rate, New: after.Rate, Change: Steady}
	switch keep := 1 - tolerance; {
	case after.Limited && after.Rate < keep*before.Rate:
		figure.Change, figure.Limit = Regressed, after.Limit
		if after.Limit != nil && after.Limit.Guess {
			figure.Change = Unjudged
		}
	case before.Limited && before.Rate < keep*after.Rate:
		figure.Change = Improved
	}
	j.Figures = append(j.Figures, figure)
}

func restsOnRate(rule string) bool {
	return slices.ContainsFunc(rules.All(), func(r *rules.Rule) bool { return r.Name == rule && r.Needs&evidence.Pace != 0 })
}
