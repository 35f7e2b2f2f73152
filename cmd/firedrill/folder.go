package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/suppress"
	"github.com/firedrill/firedrill/dashboards/ci"
	"github.com/firedrill/firedrill/dashboards/report"
	"github.com/firedrill/firedrill/dashboards/terminal"
)

const runsFolder = "firedrill-runs"

// resultFlags are those of every command that makes a run.
type resultFlags struct {
	out    string
	policy policyFlags
}

func (f *resultFlags) register(cmd *cobra.Command) {
	registerOut(cmd, &f.out)
	f.policy.register(cmd)
}

func registerOut(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVar(out, "out", "", "the `folder` for the results (default: a new one under "+runsFolder+")")
}

// folder is where a run's files go, and what is done to the run on its way there.
type folder struct {
	path   string
	flags  *policyFlags
	policy *suppress.Policy
}

// newFolder comes before the run, so that a bad path or a bad suppression costs no time.
func (f *resultFlags) newFolder(name string) (*folder, error) {
	policy, err := suppress.Read(f.policy.Files)
	if err != nil {
		return nil, err
	}
	if indexes := filepath.Join(f.out, record.IndexesFile); f.out != "" && exists(indexes) && !exists(filepath.Join(f.out, record.DetailFile)) {
		return nil, errWouldReplace(indexes)
	}
	path, err := makeFolder(f.out, name)
	return &folder{path, &f.policy, policy}, err
}

func errWouldReplace(path string) error {
	return fmt.Errorf("the results would replace %s; give --out another folder", path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_]+`)

// makeFolder makes the one at path or, without a path, one that no other run has.
func makeFolder(path, name string) (string, error) {
	if path != "" {
		return path, folderError(os.MkdirAll(path, 0o755))
	}
	if err := os.MkdirAll(runsFolder, 0o755); err != nil {
		return "", folderError(err)
	}
	base := filepath.Join(runsFolder, fmt.Sprintf("%s-%.50s", time.Now().Format("20060102-150405"), unsafeInName.ReplaceAllString(name, "-")))
	for n, path := 2, base; ; n, path = n+1, fmt.Sprintf("%s-%d", base, n) {
		if err := os.Mkdir(path, 0o755); !errors.Is(err, fs.ErrExist) {
			return path, folderError(err)
		}
	}
}

func folderError(err error) error {
	if err != nil {
		return fmt.Errorf("cannot make a folder for the results: %w", err)
	}
	return nil
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

// abandon removes the folder if it is empty.
func (f *folder) abandon() { _ = os.Remove(f.path) }

// publish saves a run with its report, and prints its summary even if saving fails.
func (f *folder) publish(cmd *cobra.Command, run *record.Run) error {
	s := &run.Summary
	var policyErr error
	if !s.Interrupted { // what it did not get to would be dropped from the baseline
		policyErr = f.flags.update(cmd, f.policy, cmd.Name()+" "+s.Name, s.Findings)
	}
	policyErr = errors.Join(policyErr, broken(f.policy.ApplyToRun(s)))
	if err := run.Save(f.path); err != nil {
		return broken(errors.Join(terminal.Summary(cmd.OutOrStdout(), s, ""), err))
	}
	return errors.Join(policyErr, show(cmd.OutOrStdout(), f.path, run), broken(ci.Publish(f.path, s)))
}

// conclude publishes a run, and ends the command by its gates.
func (f *folder) conclude(cmd *cobra.Command, run *record.Run) error {
	if err := f.publish(cmd, run); err != nil {
		return err
	}
	return judged(&run.Summary)
}

// show writes a run's report and prints its summary.
func show(out io.Writer, dir string, run *record.Run) error {
	path := filepath.Join(dir, record.ReportFile)
	page, err := report.Render(run)
	if err == nil {
		err = record.WriteFile(path, page)
	}
	if err != nil {
		path = ""
	}
	return broken(errors.Join(terminal.Summary(out, &run.Summary, path), err))
}
