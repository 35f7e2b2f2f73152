package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/ci"
	"github.com/firedrill/firedrill/dashboards/terminal"
)

func gateCommand() *cobra.Command {
	var exprs []string
	var only bool
	var format string
	cmd := &cobra.Command{
		Use:   "gate RUN",
		Short: "Judge a saved run by its gates, and by any more",
		Long: `Judge a saved run by the gates that it was run with, and by any given here. The
run's folder is left as it is.

The exit code is 0 if every gate passed, 1 if one failed, 2 for bad input, and 3
if the run was interrupted or is invalid as a measurement.`,
		Example: `  firedrill gate results --gate 'p99 < 250ms' --gate 'findings.error == 0'
  firedrill gate results --only --gate 'capacity >= 2000/s'
  firedrill gate results --format junit > gates.xml`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			if only && len(exprs) == 0 {
				return usageError(cmd, errors.New("--only needs a --gate"))
			}
			run, err := record.Open(args[0])
			if err != nil {
				return err
			}
			s := &run.Summary
			if s.Load != nil && s.Load.Shard != nil && s.Load.Shards > 1 {
				return fmt.Errorf("%s is one shard of %d, and gates are for the whole; use \"firedrill merge\" first", args[0], s.Load.Shards)
			}
			if !only {
				var saved []string
				for _, g := range s.Gates {
					saved = append(saved, g.Expr)
				}
				exprs = slices.Concat(saved, exprs)
			}
			if s.Gates, err = gate.JudgeAll(s, exprs); err != nil {
				return err
			}
			if err := errors.Join(printGates(cmd.OutOrStdout(), format, s), ci.AddToStepSummary(ci.GatesMarkdown(s))); err != nil {
				return broken(err)
			}
			return judged(s)
		},
	}
	cmd.Flags().StringArrayVar(&exprs, "gate", nil, "a `condition` such as 'p99 < 250ms'; may be repeated")
	cmd.Flags().BoolVar(&only, "only", false, "leave out the gates that the run was made with")
	choiceFlag(cmd, &format, "format", "the output", "text", "json", "markdown", "junit")
	return cmd
}

func printGates(out io.Writer, format string, s *record.Summary) (err error) {
	switch format {
	case "json":
		err = printJSON(out, map[string]any{"passed": judged(s) == nil, "gates": s.Gates})
	case "markdown":
		_, err = out.Write(ci.GatesMarkdown(s))
	case "junit":
		_, err = out.Write(ci.JUnit(s))
	default:
		err = terminal.Gates(out, s)
	}
	return err
}
