package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/lint"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/suppress"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/findings"
	"github.com/firedrill/firedrill/dashboards/terminal"
)

type lintFlags struct {
	lint.Options
	policy policyFlags
	format string
	failOn failOn
	fix    bool
}

func lintCommand() *cobra.Command {
	var f lintFlags
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check a Firebase project, or index files, security rules, scenarios, traces and exports",
		Long: `Check the index files and security rules that firebase.json names, or the given
files: indexes, rules, scenarios, traces, logs and data exports, alone or together.
Indexes with a trace give missing and unused indexes.

The exit code is 1 if --fail-on is met, and 2 if a file cannot be read.`,
		Example: `  firedrill lint
  firedrill lint firestore.indexes.json app.trace --fix
  firebase firestore:indexes > live.json && firedrill lint --against live.json
  firedrill lint --format sarif > firedrill.sarif`,
		RunE: f.run,
	}
	choiceFlag(cmd, &f.format, "format", "the output", "text", "json", "sarif", "github")
	f.failOn.register(cmd, "error", "warning", "note", "never")
	cmd.Flags().BoolVar(&f.fix, "fix", false, "add missing indexes and remove duplicates, and show riskier changes as a diff")
	cmd.Flags().StringArrayVar(&f.Against, "against", nil, "say what a deploy would delete of the live indexes listed in this `file`; may be repeated")
	registerShowValues(cmd, &f.ShowValues)
	f.policy.register(cmd)
	return cmd
}

func (f *lintFlags) run(cmd *cobra.Command, paths []string) error {
	inputs, err := lint.Find(paths)
	if err != nil {
		return err
	}
	f.policy.Folder, f.Now, f.Memory = inputs.Folder(), time.Now(), availableMemory()
	policy, err := suppress.Read(f.policy.Files)
	if err != nil {
		return err
	}
	result, err := f.check(cmd, inputs, policy)
	if cmd.Context().Err() != nil {
		return broken(fmt.Errorf("interrupted: %w", cmd.Context().Err()))
	} else if err != nil {
		return err
	}
	if err := f.policy.update(cmd, policy, inputs.Name(), result.Findings); err != nil {
		return err
	}
	report := &findings.Report{Checked: result.Checked, SkippedRules: result.Skipped, Notes: result.Notes}
	report.Findings, report.Suppressed = policy.Apply(result.Findings)
	for _, unused := range policy.Unused(result.Findings, result.Skipped) {
		lint.Place(&unused)
		report.Findings = append(report.Findings, unused)
	}
	if err := f.print(cmd.OutOrStdout(), report); err != nil {
		return broken(err)
	}
	if f.fix {
		if err := f.showRisky(cmd, result, policy); err != nil {
			return err
		}
	}
	return f.failOn.judge(report.Findings)
}

// check returns what is left after any fixes.
func (f *lintFlags) check(cmd *cobra.Command, inputs *lint.Inputs, policy *suppress.Policy) (*lint.Result, error) {
	result, err := lint.Check(cmd.Context(), inputs, f.Options)
	if err != nil || !f.fix {
		return result, err
	}
	changes, err := result.Changes(func(finding rules.Finding) bool { return finding.Safe && policy.Excuse(finding) == "" })
	if err != nil || len(changes) == 0 {
		return result, err
	}
	for _, change := range changes {
		if err := change.Write(); err != nil {
			return nil, broken(err)
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Fixed %s in %s:\n", words.Plural(len(change.Findings), "finding"), terminal.Clean(change.Path))
		for _, fixed := range change.Findings {
			fmt.Fprintf(cmd.ErrOrStderr(), "  %s\n", terminal.Clean(fixed.Rule+": "+fixed.Message))
		}
	}
	return lint.Check(cmd.Context(), inputs, f.Options)
}

func (f *lintFlags) showRisky(cmd *cobra.Command, result *lint.Result, policy *suppress.Policy) error {
	out := cmd.OutOrStdout()
	if f.format != "text" {
		out = cmd.ErrOrStderr()
	}
	changes, err := result.Changes(func(finding rules.Finding) bool { return !finding.Safe && policy.Excuse(finding) == "" })
	for _, change := range changes {
		fmt.Fprintf(out, "\nNot applied, since it could break a query that was not seen, or undo what was meant:\n%s", terminal.CleanDiff(change.Diff()))
	}
	return err
}

func (f *lintFlags) print(out io.Writer, report *findings.Report) error {
	switch f.format {
	case "json":
		return printJSON(out, report)
	case "sarif":
		return printJSON(out, report.SARIF(version()))
	case "github":
		_, err := io.WriteString(out, terminal.CleanLines(report.Annotations()))
		return err
	}
	return terminal.Findings(out, report)
}
