package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/remote"
)

func mergeCommand() *cobra.Command {
	var results resultFlags
	var gates []string
	var wait time.Duration
	cmd := &cobra.Command{
		Use:   "merge RUN...",
		Short: "Add up the shards of a distributed run",
		Long: `Add up the shards of real load into one run. Histograms and heatmaps are added,
never averaged, and findings and gates are worked out afresh from the whole.

Each RUN is a shard's folder, or a folder that holds shard-0, shard-1 and so on.
A shard that is missing, given twice or part of another run is refused.

The exit code is that of "firedrill run".`,
		Example: `  firedrill merge a b c d --out merged
  firedrill merge /results/nightly-42 --wait 40m --gate 'p99 < 250ms'`,
		Args:              arguments(1, math.MaxInt),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			if out := results.out; out != "" && exists(filepath.Join(out, record.ShardFile)) {
				return fmt.Errorf("%s holds a shard, which the merged run would replace; give another --out", out)
			}
			merger, err := gatherShards(cmd.Context(), args, wait)
			if err != nil {
				return err
			}
			run, err := merger.Finish(gates)
			if err != nil {
				return err
			}
			folder, err := results.newFolder(run.Summary.Name)
			if err != nil {
				return err
			}
			return folder.conclude(cmd, run)
		},
	}
	cmd.Flags().StringArrayVar(&gates, "gate", nil, "a `condition` such as 'p99 < 250ms', besides those that the shards were given; may be repeated")
	cmd.Flags().DurationVar(&wait, "wait", 0, "wait up to this `time` for shards that have not finished")
	results.register(cmd)
	return cmd
}

func gatherShards(ctx context.Context, runs []string, wait time.Duration) (*analyzer.Merger, error) {
	type source struct {
		run    int
		folder string
	}
	merger, added := &analyzer.Merger{}, map[source]bool{}
	for deadline := time.Now().Add(wait); ; {
		for i, run := range runs {
			folders := finishedShards(run)
			if len(folders) == 0 && wait <= 0 {
				folders = []string{run} // which says what is wrong with it
			}
			for _, folder := range folders {
				if added[source{i, folder}] {
					continue
				}
				if err := merger.Add(folder); err != nil {
					return nil, err
				}
				added[source{i, folder}] = true
			}
		}
		missing := merger.Missing()
		if missing == nil || wait <= 0 {
			return merger, missing
		}
		if time.Now().After(deadline) || remote.Sleep(ctx, min(wait, time.Second)) != nil {
			return nil, broken(fmt.Errorf("stopped waiting: %w", missing))
		}
	}
}

// finishedShards returns the folders of the shards within a folder or, if there are none, the folder itself.
// A summary is written last, so a folder that has one is complete.
func finishedShards(dir string) (folders []string) {
	finished := func(dir string) bool { return exists(filepath.Join(dir, record.SummaryFile)) }
	entries, _ := os.ReadDir(dir) // it may not be there yet
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), shardPrefix) && finished(path) {
			folders = append(folders, path)
		}
	}
	if len(folders) == 0 && finished(dir) {
		return []string{dir}
	}
	return folders
}
