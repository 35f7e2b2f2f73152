package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/suppress"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/terminal"
)

// policyFlags say which findings a project has chosen to live with.
type policyFlags struct{ suppress.Files }

func (f *policyFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Config, "config", "", "the `file` of suppressions (default: "+suppress.ConfigFile+", if there is one)")
	flags.StringVar(&f.Baseline, "baseline", "", "the `file` of known findings, which fail nothing (default: "+suppress.BaselineFile+", if there is one)")
	flags.BoolVar(&f.Updating, "update-baseline", false, "put the findings in the baseline, so that only new ones fail from now on")
}

// update rewrites the baseline, if that was asked for.
func (f *policyFlags) update(cmd *cobra.Command, policy *suppress.Policy, source string, findings []rules.Finding) error {
	if !f.Updating {
		return nil
	}
	path, err := policy.UpdateBaseline(source, findings)
	if err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s. Commit it.\n", terminal.Clean(path))
	}
	return broken(err)
}

// failOn is the least severity that fails a command.
type failOn string

func (f *failOn) register(cmd *cobra.Command, choices ...failOn) {
	choiceFlag(cmd, f, "fail-on", "exit 1 on a finding of this severity or worse", choices...)
}

func (f failOn) judge(findings []rules.Finding) error {
	count := 0
	for _, finding := range findings {
		if finding.Severity.AtLeast(rules.Severity(f)) {
			count++
		}
	}
	if count > 0 {
		return exitError{exitGateFailed, fmt.Errorf("--fail-on %s: %s", f, words.Plural(count, "finding"))}
	}
	return nil
}
