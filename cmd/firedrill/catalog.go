package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/scenario"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the built-in workloads",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var rows [][]string
			for _, name := range catalog.Names() {
				workload, err := catalog.Get(name)
				if err != nil {
					return err
				}
				rows = append(rows, []string{name, workload.Summary})
			}
			return terminal.List(cmd.OutOrStdout(), rows)
		},
	}
}

func initCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "init [WORKLOAD]",
		Short: "Write a built-in workload as a commented file to edit",
		Example: `  firedrill init                    write scenario.yaml, a small shop
  firedrill init timestamp-index    write timestamp-index.yaml
  firedrill init spike --out -      print it`,
		Args:              arguments(0, 1),
		ValidArgsFunction: completeWorkloads(cobra.ShellCompDirectiveNoFileComp),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, path := catalog.Starter, cmp.Or(out, "scenario.yaml")
			if len(args) > 0 {
				name, path = args[0], cmp.Or(out, args[0]+".yaml")
			}
			workload, err := catalog.Get(name)
			if err != nil {
				return err
			}
			if path == "-" {
				_, err := cmd.OutOrStdout().Write(workload.Text)
				return err
			}
			if strings.EqualFold(filepath.Ext(path), ".json") {
				return fmt.Errorf("the workloads are YAML, so %s would not be read back; end the name in .yaml", path)
			}
			if _, err := os.Lstat(path); err == nil {
				return fmt.Errorf("%s exists already; name another file with --out", path)
			}
			if err := record.WriteFile(path, workload.Text); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Edit it, then: firedrill run %[1]s\n", terminal.Clean(path))
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `file` to write, or - for standard output")
	return cmd
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of scenario files, for editors",
		Example: "  firedrill schema > firedrill.schema.json",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(scenario.Schema)
			return err
		},
	}
}
