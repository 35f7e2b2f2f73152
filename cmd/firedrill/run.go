package main

import (
	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/workloads/scenario"
)

func runCommand() *cobra.Command {
	var flags scenarioFlags
	var sending loadFlags
	var results resultFlags
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Simulate a scenario or a built-in workload, or send it as real load",
		Long: `Simulate a scenario file or a built-in workload on the reference database, and
write summary.json and report.html. Nothing is sent anywhere.

With --endpoint or --project, send it as real load instead. That is written only
under a root of its own, which "firedrill clean" deletes. --project first shows
the expected bill and asks, and stops at --budget.

The exit code is 0 if every gate passed, 1 if one failed, 2 for bad input, and 3
if the run broke, was interrupted or is invalid as a measurement.`,
		Example: `  firedrill run timestamp-index
  firedrill run shop.yaml --indexes firestore.indexes.json --scale 10
  firedrill run shop.yaml --gate 'p99 < 250ms' --gate 'findings.error == 0'
  firedrill run shop.yaml --endpoint localhost:8080 --duration 30s
  firedrill run shop.yaml --project my-shop --database loadtest --budget 2`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeWorkloads(cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			sends, err := sending.wanted(cmd)
			if err != nil {
				return err
			}
			s, err := flags.load(cmd, args[0])
			if err != nil {
				return err
			}
			if !sends {
				return runSimulated(cmd, s, &results)
			}
			l, err := sending.check(cmd)
			if err != nil {
				return err
			}
			return l.send(cmd, s, &results)
		},
	}
	flags.register(cmd)
	sending.register(cmd)
	results.register(cmd)
	return cmd
}

func runSimulated(cmd *cobra.Command, s *scenario.Scenario, results *resultFlags) error {
	folder, err := results.newFolder(s.Name)
	if err != nil {
		return err
	}
	run, err := simulateWithProgress(cmd, s)
	if err != nil {
		folder.abandon()
		return err
	}
	return folder.conclude(cmd, run)
}

func simulateWithProgress(cmd *cobra.Command, s *scenario.Scenario) (*record.Run, error) {
	progress := terminal.NewProgress(s.Duration)
	defer progress.Clear()
	return analyzer.Simulate(cmd.Context(), s, analyzer.Options{Progress: progress.Set, Memory: availableMemory()})
}
