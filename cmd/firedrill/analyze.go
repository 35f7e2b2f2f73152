package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/traffic"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/model"
)

type analyzeFlags struct {
	analyzer.Analysis
	indexes string
	results resultFlags
	failOn  failOn
}

func analyzeCommand() *cobra.Command {
	var f analyzeFlags
	cmd := &cobra.Command{
		Use:   "analyze FILE...",
		Short: "Make heatmaps, findings and a bill from a trace, Cloud Audit Logs or an access log",
		Long: `Make heatmaps, findings and a bill from traffic that has already happened: a trace
from "firedrill serve --record", Cloud Audit Logs, or an access log. Logs may be a
JSON array or JSON Lines, gzipped or not, in any order.

The report shows no string values, and masks IDs that look personal.`,
		Example: `  firedrill analyze app.trace
  gcloud logging read 'protoPayload.serviceName="firestore.googleapis.com"' --freshness 1h --format json > audit.json
  firedrill analyze audit.json --indexes firestore.indexes.json
  firedrill analyze access-*.jsonl.gz --fail-on error`,
		Args: arguments(1, math.MaxInt),
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.indexes, "indexes", "", "the index `file` (default: a trace's own, or else those that "+index.ProjectFile+" names, if any)")
	choiceFlag(cmd, &f.Location, "location", "the prices to use", model.Regional, model.MultiRegion)
	f.failOn.register(cmd, "never", "error", "warning", "note")
	registerShowValues(cmd, &f.ShowValues)
	f.results.register(cmd)
	return cmd
}

func (f *analyzeFlags) run(cmd *cobra.Command, paths []string) error {
	f.Name, _, _ = strings.Cut(filepath.Base(paths[0]), ".")
	folder, err := f.results.newFolder(f.Name)
	if err != nil {
		return err
	}
	defer folder.abandon()
	t, err := traffic.Open(cmd.Context(), paths)
	if cmd.Context().Err() != nil {
		return broken(fmt.Errorf("interrupted: %w", cmd.Context().Err()))
	} else if err != nil {
		return err
	}
	defer t.Close()
	if f.indexes != "" || len(t.Indexes) == 0 {
		if f.Indexes, err = readIndexes(f.indexes); err != nil {
			return err
		}
	}
	run, err := analyzer.Analyze(cmd.Context(), t, f.Analysis)
	if err != nil {
		return err
	}
	if err := folder.publish(cmd, run); err != nil {
		return err
	}
	return errors.Join(judged(&run.Summary), f.failOn.judge(run.Summary.Findings))
}

// readIndexes returns those in a file, for every database, or without one those of any project in this folder.
func readIndexes(path string) (map[string]*index.Config, error) {
	if path != "" {
		config, err := index.ReadFile(path)
		return map[string]*index.Config{"": config}, err
	}
	if _, err := os.Stat(index.ProjectFile); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return index.ReadProject(index.ProjectFile)
}

func registerShowValues(cmd *cobra.Command, show *bool) {
	cmd.Flags().BoolVar(show, "show-values", false, "show string values, and IDs that look personal")
}
