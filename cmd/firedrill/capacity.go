package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/capacity"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/workloads/scenario"
)

func capacityCommand() *cobra.Command {
	var flags searchFlags
	cmd := &cobra.Command{
		Use:   "capacity SCENARIO|TRACE",
		Short: "Find the highest steady rate that a data model sustains, and what limits it",
		Long: `Find the highest total rate at which a scenario, a built-in workload or a trace
from "serve --record" holds its gates and has no error finding. Every flow runs
at its peak rate times one factor, on a warm simulated database. Without gates
of its own, under 0.1% of starts may fail and p99 must stay under 1 s.`,
		Example: `  firedrill capacity timestamp-index
  firedrill serve --record app.trace -- npm test
  firedrill capacity app.trace --gate 'capacity >= 2000/s'`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeWorkloads(cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			return flags.search(cmd, args[0], func(s *scenario.Scenario, options capacity.Options) (func(*folder) error, error) {
				result, err := capacity.Find(cmd.Context(), s, options)
				return func(f *folder) error { return f.conclude(cmd, result.Run) }, err
			})
		},
	}
	flags.register(cmd)
	return cmd
}

// searchFlags are those of the commands that search for a capacity.
type searchFlags struct {
	scenarioFlags
	maxRate float64
	results resultFlags
}

func (f *searchFlags) register(cmd *cobra.Command) {
	f.registerModel(cmd)
	cmd.Flags().Float64Var(&f.maxRate, "max-rate", capacity.DefaultMaxRate, "the highest total `rate` to try, in starts a second")
	f.results.register(cmd)
}

// search loads a scenario and has work done on it, under a line of progress. work returns what shows and saves its result.
func (f *searchFlags) search(cmd *cobra.Command, name string, work func(*scenario.Scenario, capacity.Options) (func(*folder) error, error)) error {
	if err := checkRate("--max-rate", f.maxRate); err != nil {
		return err
	}
	s, err := f.load(cmd, name)
	if err != nil {
		return err
	}
	folder, err := f.results.newFolder(s.Name)
	if err != nil {
		return err
	}
	defer folder.abandon()
	memory := availableMemory()
	// Probes are small and short-lived, so collecting as seldom as memory allows nearly halves a search's time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(int64(min(memory, math.MaxInt64)))
	}
	status := terminal.NewStatus()
	publish, err := work(s, capacity.Options{MaxRate: f.maxRate, Memory: memory, Progress: func(flow string, rate float64) {
		if flow == "" {
			flow = "all flows"
		}
		status.Set(fmt.Sprintf("trying %s at %s/s", flow, words.Number(rate)))
	}})
	status.Clear()
	if errors.Is(err, context.Canceled) {
		return broken(errors.New("interrupted before the search had an answer"))
	} else if err != nil {
		return err
	}
	return publish(folder)
}
