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
	"github.com/firedrill/firedrill/dashboards/ci"
	"github.com/firedrill/firedrill/dashboards/report"
	"github.com/firedrill/firedrill/dashboards/terminal"
)

const runsFolder = "firedrill-runs"

// folder is where a run's files go.
type folder string

func registerOut(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVar(out, "out", "", "the `folder` for the results (default: a new one under "+runsFolder+")")
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_]+`)

// newFolder makes the folder before the run, so that a bad path costs no time.
// Without a path it makes one that no other run has.
func newFolder(path, name string) (folder, error) {
	if path != "" {
		return folder(path), folderError(os.MkdirAll(path, 0o755))
	}
	if err := os.MkdirAll(runsFolder, 0o755); err != nil {
		return "", folderError(err)
	}
	base := filepath.Join(runsFolder, fmt.Sprintf("%s-%.50s", time.Now().Format("20060102-150405"), unsafeInName.ReplaceAllString(name, "-")))
	for n, path := 2, base; ; n, path = n+1, fmt.Sprintf("%s-%d", base, n) {
		if err := os.Mkdir(path, 0o755); !errors.Is(err, fs.ErrExist) {
			return folder(path), folderError(err)
		}
	}
}

func folderError(err error) error {
	if err != nil {
		return fmt.Errorf("cannot make a folder for the results: %w", err)
	}
	return nil
}

// abandon removes the folder if it is empty.
func (f folder) abandon() { _ = os.Remove(string(f)) }

// publish saves a run with its report, and prints its summary even if saving fails.
func (f folder) publish(out io.Writer, run *record.Run) error {
	if err := run.Save(string(f)); err != nil {
		return broken(errors.Join(terminal.Summary(out, &run.Summary, ""), err))
	}
	return errors.Join(f.show(out, run), broken(ci.Publish(string(f), &run.Summary)))
}

// show writes a run's report and prints its summary.
func (f folder) show(out io.Writer, run *record.Run) error {
	path := filepath.Join(string(f), record.ReportFile)
	page, err := report.Render(run)
	if err == nil {
		err = record.WriteFile(path, page)
	}
	if err != nil {
		path = ""
	}
	return broken(errors.Join(terminal.Summary(out, &run.Summary, path), err))
}
