package main

import (
	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/record"
)

func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "report RUN",
		Short:   "Print a saved run's summary and draw its report.html again",
		Example: "  firedrill report firedrill-runs/20260501-100000-shop",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := record.Open(args[0])
			if err != nil {
				return err
			}
			return folder(args[0]).show(cmd.OutOrStdout(), run)
		},
	}
}
