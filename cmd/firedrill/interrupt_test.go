package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/firedrill/firedrill/analyzer/record"
)

func TestAnInterruptedRunIsSavedAndExitsWith3(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir, root := t.TempDir(), rootCommand()
	root.SetArgs([]string{"run", "starter", "--out", dir})
	root.SetOut(io.Discard)
	if err := root.ExecuteContext(ctx); exitCode(err) != exitBroken {
		t.Errorf("exit code %d, for %v", exitCode(err), err)
	}
	if run, err := record.Open(dir); err != nil || !run.Summary.Interrupted {
		t.Errorf("saved %+v, %v", run, err)
	}
	if _, err := os.Stat(filepath.Join(dir, record.ReportFile)); err != nil {
		t.Error(err)
	}
}
