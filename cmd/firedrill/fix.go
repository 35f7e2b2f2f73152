package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/capacity"
	"github.com/firedrill/firedrill/analyzer/fix"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/report"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/workloads/scenario"
)

func fixCommand() *cobra.Command {
	var flags searchFlags
	var target float64
	cmd := &cobra.Command{
		Use:   "fix SCENARIO|TRACE",
		Short: "Apply the remedy for each limit, and show capacity and cost before and after",
		Long: `Find what limits a scenario, a built-in workload or a trace, apply the remedy,
measure again, and repeat. Each step says what the application must change.

Your files are never changed. The results folder gets the fixed scenario.yaml and
firestore.indexes.json, and a report of before and after. No index that one of
the scenario's queries needs is removed.`,
		Example: `  firedrill fix timestamp-query
  firedrill fix app.trace --out fixed
  firedrill fix shop.yaml --target 5000`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeWorkloads(cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkRate("--target", target); err != nil && cmd.Flags().Changed("target") {
				return err
			}
			return flags.search(cmd, args[0], func(s *scenario.Scenario, options capacity.Options) (func(*folder) error, error) {
				if err := checkUnowned(flags.results.out, args[0], flags.indexes, s.IndexFile); err != nil {
					return nil, err
				}
				result, err := fix.Apply(cmd.Context(), s, fix.Options{Options: options, Target: target})
				return func(f *folder) error { return publishFix(cmd, f, result) }, err
			})
		},
	}
	flags.register(cmd)
	cmd.Flags().Float64Var(&target, "target", 0,
		"the total `rate` to size shards for (default: the scenario's peak and a quarter, or 2,000 writes a second if that is more)")
	return cmd
}

// checkUnowned refuses a folder in which the results would replace an input, or a file that no run wrote.
func checkUnowned(out string, inputs ...string) error {
	_, notARun := os.Stat(filepath.Join(out, record.SummaryFile))
	for _, name := range []string{fix.ScenarioFile, record.IndexesFile} {
		present, err := os.Stat(filepath.Join(out, name))
		if out == "" || err != nil {
			continue
		}
		owned := notARun != nil
		for _, path := range inputs {
			given, err := os.Stat(path)
			owned = owned || err == nil && os.SameFile(given, present)
		}
		if owned {
			return errWouldReplace(filepath.Join(out, name))
		}
	}
	return nil
}

func publishFix(cmd *cobra.Command, f *folder, result *fix.Result) error {
	path := f.file(fix.ScenarioFile)
	saveErr := record.WriteFile(path, result.Scenario)
	if err := errors.Join(f.publish(cmd, result.After), broken(saveErr)); err != nil {
		return err
	}
	if result.Before != result.After {
		page, err := report.RenderPair(result.Before, result.After)
		if err == nil {
			err = record.WriteFile(f.file(record.ReportFile), page)
		}
		if err != nil {
			return broken(err)
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Fixed: %s and %s\n", terminal.Clean(path), record.IndexesFile)
	return judged(&result.After.Summary)
}
