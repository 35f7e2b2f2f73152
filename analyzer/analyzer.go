// Package analyzer runs a scenario and judges it: it turns what happened into a
// summary, heatmaps, findings and the outcome of each gate.
package analyzer

import (
	"context"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// Options is how to run, rather than what.
type Options struct {
	// Progress, if set, is told how far the simulated clock has come.
	Progress func(time.Duration)
	// Memory is the bytes available. A scenario that needs more is refused; 0 refuses none.
	Memory uint64
}

func settingOf(s *scenario.Scenario) setting {
	return setting{
		summary: record.Summary{Source: record.Simulated, Name: s.Name, Seed: s.Seed, Warm: s.Warm, Location: s.Location, Paced: true},
		flows:   s.FlowNames(), listeners: s.ListenerNames(), length: s.Duration, measureAfter: s.MeasureAfter, prices: s.Prices,
		evidence: evidence.Setting{Indexes: s.Indexes, IndexesGiven: !s.AssumeIndexes},
	}
}

// Simulate runs s on the reference database. If ctx ends first, it returns the run so far.
func Simulate(ctx context.Context, s *scenario.Scenario, options Options) (*record.Run, error) {
	var gates []gate.Gate
	for _, expr := range s.Gates {
		parsed, err := gate.Parse(expr, s.FlowNames(), s.ListenerNames())
		if err != nil {
			return nil, err
		}
		gates = append(gates, parsed)
	}
	recorder := newRecorder(settingOf(s))
	recorder.progress = options.Progress
	outcome, err := simulate.Run(ctx, s, options.Memory, recorder)
	if err != nil {
		return nil, err
	}
	run, err := recorder.finish(outcome)
	if err != nil {
		return nil, err
	}
	softenGuesses(run, s)
	for _, g := range gates {
		run.Summary.Gates = append(run.Summary.Gates, g.Judge(&run.Summary))
	}
	return run, nil
}
