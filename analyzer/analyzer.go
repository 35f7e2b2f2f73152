// Package analyzer runs a scenario and judges it: it turns what happened into a
// summary, heatmaps, findings and the outcome of each gate.
package analyzer

import (
	"context"
	"time"

	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// Simulate runs s on the reference database, and tells progress how far the
// simulated clock has come. If ctx ends first, it returns the run so far.
func Simulate(ctx context.Context, s *scenario.Scenario, progress func(time.Duration)) (*record.Run, error) {
	var gates []gate.Gate
	for _, expr := range s.Gates {
		parsed, err := gate.Parse(expr, s.FlowNames())
		if err != nil {
			return nil, err
		}
		gates = append(gates, parsed)
	}
	recorder := newRecorder(s, progress)
	outcome, err := simulate.Run(ctx, s, recorder)
	if err != nil {
		return nil, err
	}
	run, err := recorder.finish(outcome)
	if err != nil {
		return nil, err
	}
	for _, g := range gates {
		run.Summary.Gates = append(run.Summary.Gates, g.Judge(&run.Summary))
	}
	return run, nil
}
