package main

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/compare"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/ci"
	"github.com/firedrill/firedrill/dashboards/report"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

type compareFlags struct {
	tolerances  compare.Tolerances
	force       bool
	format, out string
}

func compareCommand() *cobra.Command {
	f := compareFlags{tolerances: compare.Defaults(record.Simulated)}
	cmd := &cobra.Command{
		Use:   "compare BASE NEW",
		Short: "Say whether a run is worse than an earlier one",
		Long: `Compare two saved runs' latency, errors, capacity, bill and findings. A figure has
regressed only if it is worse by more than its tolerance, and by more than chance
would explain. Of recorded traffic, only the findings are judged.

The exit code is 0 if nothing regressed, 1 if something did, 2 if the runs are not
comparable, and 3 if either was interrupted or is invalid as a measurement.`,
		Example: `  firedrill compare results/main results/branch
  firedrill compare results/main results/branch --latency-tolerance 20% --fail-on error
  firedrill compare results/main results/branch --format markdown > comment.md`,
		Args:              arguments(2, 2),
		ValidArgsFunction: completeFolders,
		RunE:              func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1]) },
	}
	flags, t := cmd.Flags(), &f.tolerances
	flags.Var((*percentValue)(&t.Latency), "latency-tolerance", "how much p50, p90 and p99 may rise; 25% for real load")
	flags.DurationVar(&t.LatencyFloor, "latency-floor", t.LatencyFloor, "a rise in latency under this `time` is none; 10ms for real load")
	flags.Var((*percentValue)(&t.Errors), "error-tolerance", "how many more of the starts may fail")
	flags.Var((*percentValue)(&t.Capacity), "capacity-tolerance", "how much capacity may fall")
	flags.Var((*percentValue)(&t.Bill), "bill-tolerance", "how much the bill may rise")
	choiceFlag(cmd, &t.Findings, "fail-on", "the mildest new finding that fails", rules.Warning, rules.Error, rules.Note, "never")
	flags.BoolVar(&f.force, "force", false, "judge runs that differ in load, duration or kind")
	choiceFlag(cmd, &f.format, "format", "the output", "text", "json", "markdown", "junit")
	registerOut(cmd, &f.out)
	return cmd
}

func (f *compareFlags) run(cmd *cobra.Command, baseDir, nextDir string) error {
	if f.tolerances.LatencyFloor < 0 {
		return errors.New("--latency-floor must not be negative")
	}
	base, err := openSound(baseDir)
	if err != nil {
		return err
	}
	next, err := openSound(nextDir)
	if err != nil {
		return err
	}
	defaults := compare.Defaults(next.Summary.Source)
	if !cmd.Flags().Changed("latency-tolerance") {
		f.tolerances.Latency = defaults.Latency
	}
	if !cmd.Flags().Changed("latency-floor") {
		f.tolerances.LatencyFloor = defaults.LatencyFloor
	}
	c, err := compare.Runs(base, next, f.tolerances, f.force)
	if err != nil {
		return err
	}
	folder, err := makeFolder(f.out, "compare")
	if err != nil {
		return err
	}
	switch err := f.publish(cmd, folder, c, base, next); {
	case err != nil:
		return broken(err)
	case !c.Comparable:
		return errors.New("the runs are not comparable; run both the same way, or judge them anyway with --force")
	case c.Regressions > 0:
		return exitError{exitGateFailed, errors.New(words.Plural(c.Regressions, "regression"))}
	}
	return nil
}

func openSound(dir string) (*record.Run, error) {
	run, err := record.Open(dir)
	if err != nil {
		return nil, err
	}
	if reason := verdict.Unsound(&run.Summary); reason != "" {
		return nil, broken(fmt.Errorf("%s is not comparable: %s", dir, reason))
	}
	return run, nil
}

// publish saves the comparison in every format, and prints it even if saving fails.
func (f *compareFlags) publish(cmd *cobra.Command, dir string, c *compare.Comparison, base, next *record.Run) error {
	var asJSON bytes.Buffer
	if err := printJSON(&asJSON, c); err != nil {
		return err
	}
	outputs := map[string][]byte{"json": asJSON.Bytes(), "markdown": ci.ComparisonMarkdown(c), "junit": ci.ComparisonJUnit(c)}
	pagePath := filepath.Join(dir, "compare.html")
	page, saveErr := report.RenderComparison(base, next, c)
	if saveErr == nil {
		saveErr = record.WriteFile(pagePath, page)
	}
	if saveErr != nil {
		pagePath = ""
	}
	saveErr = errors.Join(saveErr,
		record.WriteFile(filepath.Join(dir, "compare.json"), outputs["json"]),
		record.WriteFile(filepath.Join(dir, "compare.md"), outputs["markdown"]),
		record.WriteFile(filepath.Join(dir, "compare.xml"), outputs["junit"]),
		ci.AddToStepSummary(outputs["markdown"]))
	if f.format == "text" {
		return errors.Join(terminal.Comparison(cmd.OutOrStdout(), c, pagePath), saveErr)
	}
	_, err := cmd.OutOrStdout().Write(outputs[f.format])
	return errors.Join(err, saveErr)
}
