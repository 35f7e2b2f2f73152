package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/terminal"
)

func runCommand() *cobra.Command {
	var flags scenarioFlags
	var out string
	cmd := &cobra.Command{
		Use:   "run SCENARIO",
		Short: "Simulate a scenario file or a built-in workload",
		Long: `Simulate a scenario file or a built-in workload on the reference database, and
write summary.json and report.html. Nothing is sent anywhere.

The exit code is 0 if every gate passed, 1 if one failed, 2 for bad input, and 3
if the run broke or was interrupted.`,
		Example: `  firedrill run timestamp-index
  firedrill run shop.yaml --indexes firestore.indexes.json --scale 10
  firedrill run shop.yaml --gate 'p99 < 250ms' --gate 'findings.error == 0'`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeWorkloads(cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := flags.load(cmd, args[0])
			if err != nil {
				return err
			}
			folder, err := newFolder(out, s.Name)
			if err != nil {
				return err
			}
			progress := terminal.NewProgress(s.Duration)
			run, err := analyzer.Simulate(cmd.Context(), s, analyzer.Options{Progress: progress.Set, Memory: availableMemory()})
			progress.Clear()
			if err != nil {
				folder.abandon()
				return err
			}
			if err := folder.publish(cmd.OutOrStdout(), run); err != nil {
				return err
			}
			return outcome(&run.Summary)
		},
	}
	flags.register(cmd)
	registerOut(cmd, &out)
	return cmd
}

func outcome(s *record.Summary) error {
	if s.Interrupted {
		return broken(errors.New("interrupted; the run so far is saved"))
	}
	if failed := s.FailedGates(); failed > 0 {
		return exitError{exitGateFailed, fmt.Errorf("%s failed", words.Plural(failed, "gate"))}
	}
	return nil
}
