package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/target/input"
)

func explainCommand() *cobra.Command {
	all, names := rules.All(), rules.Names()
	var rows [][]string
	for _, rule := range all {
		rows = append(rows, []string{rule.Name, rule.Summary})
	}
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Explain a rule, or list them all",
		Example:   "  firedrill explain sequential-index",
		Args:      arguments(0, 1),
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return terminal.List(cmd.OutOrStdout(), rows)
			}
			at := slices.Index(names, args[0])
			if at < 0 {
				return fmt.Errorf("there is no rule %q; %s", args[0], input.Suggest(args[0], names))
			}
			return terminal.Rule(cmd.OutOrStdout(), all[at])
		},
	}
}
