package report

import (
	"math"
	"slices"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/heatmap"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

// page is what the templates are given.
type page struct {
	*shell
	Live, Pair bool
	Sides      []*side
	Overlays   []heatmap.Metric
	Data       data
	// Comparison is set if the pair has been judged.
	Comparison *comparison
}

type comparison struct {
	Verdict verdict.Verdict
	Notes   []string
	Tables  []verdict.Table
}

// side is one run on a page.
type side struct {
	*record.Summary
	Index int
	// Role is "Before" or "After" in a pair.
	Role    string
	Verdict verdict.Verdict
	Setting string
	Tiles   []tile
	Caveats []string
	Steps   []verdict.Step
	// Cards is the worst findings, and Folded any beyond what a reader would scroll through.
	Cards, Folded []card

	Work     string
	Tables   []verdict.Table
	Failures []string
	Judged   []verdict.Gate
	Basis    string
}

// tile is a headline figure.
type tile struct {
	Name, Value string
	Bad         bool
}

const openCards = 9

// card is a finding, with its number on the map.
type card struct {
	rules.Finding
	Run, Number int
	Placed      bool
	// Limit marks the one that ends a search for capacity. It is from a higher rate than the run's.
	Limit bool
}

func newPage(live bool, runs ...*record.Run) *page {
	p := &page{shell: loadShell(), Live: live, Pair: len(runs) == 2, Overlays: heatmap.Overlays}
	var sheets []*heatmap.Sheet
	for i, run := range runs {
		sheets = append(sheets, heatmap.New(run))
		p.Sides = append(p.Sides, newSide(i, &run.Summary, sheets[i]))
	}
	if p.Pair {
		p.Sides[0].Role, p.Sides[1].Role = "Before", "After"
	}
	p.Data = newData(p.Sides, sheets)
	return p
}

// Last is the run that the page is named after.
func (p *page) Last() *side { return p.Sides[len(p.Sides)-1] }

func newSide(index int, s *record.Summary, sheet *heatmap.Sheet) *side {
	made := &side{
		Summary: s, Index: index, Verdict: verdict.Of(s), Setting: verdict.Setting(s), Tiles: tiles(s), Caveats: verdict.Notes(s),
		Work: verdict.Work(s), Tables: verdict.Tables(s, math.MaxInt), Failures: verdict.Failures(s), Judged: verdict.Gates(s),
		Steps: verdict.Steps(s), Basis: basis(s),
	}
	for i, finding := range verdict.Findings(s) {
		placed := slices.ContainsFunc(sheet.Places, func(p heatmap.Place) bool { return p.Number == i+1 })
		limit := i == 0 && s.Capacity != nil && s.Capacity.Limit != nil
		made.Cards = append(made.Cards, card{Finding: finding, Run: index, Number: i + 1, Placed: placed, Limit: limit})
	}
	if len(made.Cards) > openCards {
		made.Cards, made.Folded = made.Cards[:openCards], made.Cards[openCards:]
	}
	return made
}

// tiles leaves out any figure that the run has no data for.
func tiles(s *record.Summary) []tile {
	var all []tile
	if s.Capacity == nil { // a search's count is only that of its last trial
		all = append(all, tile{Name: startsName(s), Value: words.Count(s.Total.Scheduled)})
	}
	if rate := s.Total.ErrorRate; rate != nil {
		all = append(all, tile{"Failed", words.Percent(*rate), *rate > 0 && verdict.Of(s).Level == verdict.Bad})
	}
	if !s.Paced {
		return append(all, tile{Name: "Collections", Value: words.Count(len(s.Collections))})
	}
	if latency := s.Total.Latency; latency.P50 != nil && latency.P99 != nil {
		all = append(all, tile{Name: "p50", Value: words.Millis(*latency.P50)}, tile{Name: "p99", Value: words.Millis(*latency.P99)})
	}
	if s.Billing.Month.USD > 0 {
		all = append(all, tile{Name: "Bill a month", Value: words.Dollars(s.Billing.Month.USD)})
	}
	return all
}

func startsName(s *record.Summary) string {
	if s.Source == record.Recorded {
		return "Requests"
	}
	return "Starts"
}

// basis says where a run's figures come from.
func basis(s *record.Summary) string {
	const model = "firedrill's model of Firestore, not from Firestore. " +
		"The model shows which limit is hit and roughly where, and its latencies are not a forecast."
	switch {
	case s.Source == record.Simulated:
		return "These figures are simulated. They come from " + model
	case s.Source == record.Measured:
		return "These figures were measured at the client, so latencies include the network. A client cannot see the server's splits or locks."
	case s.Input != nil:
		return "These requests were read from files. What the files do not hold is left out."
	case !s.Paced:
		return "These requests were recorded, and answered at once. For latencies and splits from the model, serve with --realistic."
	default:
		return "These requests were recorded. Their splits and latencies come from " + model
	}
}
