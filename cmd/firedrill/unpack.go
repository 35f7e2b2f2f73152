package main

import (
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/workloads/job"
)

// unpackCommand is what a Cloud Run task runs. Its image has no shell to do this.
func unpackCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "unpack COMMAND...",
		Short:              "Run a firedrill command among the files in $" + job.FilesVariable,
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := os.MkdirTemp("", "firedrill")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			if err := job.Unpack(os.Getenv(job.FilesVariable), dir); err != nil {
				return fmt.Errorf("$%s does not hold the files that \"firedrill job\" packed: %w", job.FilesVariable, err)
			}
			if err := os.Chdir(dir); err != nil {
				return err
			}
			inner := rootCommand()
			inner.SetArgs(args)
			return inner.ExecuteContext(cmd.Context())
		},
	}
}
