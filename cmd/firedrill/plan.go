package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/plan"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/model"
)

func planCommand() *cobra.Command {
	var job plan.Job
	var documents, size, format string
	var latency time.Duration
	cmd := &cobra.Command{
		Use:   "plan --documents N",
		Short: "Give a bulk job's 500/50/5 schedule, its duration and its cost",
		Long: `Give the fastest schedule that Firestore's 500/50/5 rule allows a bulk job on one
collection: 500 documents a second at first, and 50% more every 5 minutes. Each
stage has its rate, each worker's share, the requests to keep in flight and the
bytes a second. This is arithmetic on documented limits; nothing is sent.`,
		Example: `  firedrill plan --documents 6M
  firedrill plan --documents 6M --op update --reads 1 --workers 8 --max-rate 5000
  firedrill plan --documents 750000 --size 20KiB --sequential --format json`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if documents == "" {
				return usageError(cmd, errors.New("say how many documents the job has, as in --documents 6M"))
			}
			job.Latency = record.Seconds(latency.Seconds())
			if err := completeJob(&job, documents, size); err != nil {
				return err
			}
			p, err := plan.For(job)
			if err != nil {
				return err
			}
			if format == "json" {
				return printJSON(cmd.OutOrStdout(), p)
			}
			return terminal.Plan(cmd.OutOrStdout(), p)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&documents, "documents", "", "the `number` of documents, such as 250000, 1e7 or 6M")
	choiceFlag(cmd, &job.Op, "op", "what is done to each", plan.Ops...)
	flags.Int64Var(&job.Reads, "reads", 0, "the `number` of documents read for each, besides; billed, but not paced")
	flags.StringVar(&size, "size", "1KiB", "the `bytes` written or read for each")
	flags.Int64Var(&job.Batch, "batch", 20, "the `number` of documents in a request")
	flags.Int64Var(&job.Workers, "workers", 1, "the `number` of processes that share the job")
	flags.DurationVar(&latency, "latency", 200*time.Millisecond, "the `time` that a request takes, which decides how many are in flight")
	flags.Float64Var(&job.FirstRate, "first-rate", plan.FirstRate, "the `rate` to begin at, for a collection that already carries more")
	flags.Float64Var(&job.MaxRate, "max-rate", 0, "the `rate` at which the ramp ends (default: none)")
	flags.BoolVar(&job.Sequential, "sequential", false, "the job's IDs, or an indexed field, only rise or only fall")
	choiceFlag(cmd, &job.Location, "location", "whose prices to use", model.Regional, model.MultiRegion)
	choiceFlag(cmd, &format, "format", "the output", "text", "json")
	return cmd
}

// completeJob reads the flags that are text, and checks them all.
func completeJob(job *plan.Job, documents, size string) error {
	count, err := parseCount(documents)
	if err != nil {
		return err
	}
	bytes, err := humanize.ParseBytes(size)
	if err != nil || bytes < 1 || bytes > document.MaxDocumentSize {
		return fmt.Errorf("--size must be from 1 byte to Firestore's limit of 1MiB, as in 300 or 20KiB, not %q", size)
	}
	job.Documents, job.Size = int64(min(count, math.MaxInt64/2)), int64(bytes)
	if job.Sequential && job.Op == plan.Read {
		return errors.New("--sequential is a limit on writes, and --op is read")
	}
	for _, flag := range []struct {
		name             string
		value, low, high float64
	}{
		{"documents", count, 1, 1e12},
		{"reads", float64(job.Reads), 0, 1e6},
		{"batch", float64(job.Batch), 1, 1e5},
		{"workers", float64(job.Workers), 1, 1e5},
		{"first-rate", job.FirstRate, 1, 1e6},
		{"max-rate", job.MaxRate, 0, 1e9},
	} {
		if !(flag.value >= flag.low && flag.value <= flag.high) {
			return fmt.Errorf("--%s must be from %s to %s", flag.name, words.Number(flag.low), words.Number(flag.high))
		}
	}
	if job.Latency < 0.001 || job.Latency > 60 {
		return errors.New("--latency must be from 1ms to 1m")
	}
	return nil
}

var countForms = strings.NewReplacer("_", "", "k", "e3", "K", "e3", "M", "e6", "m", "e6", "B", "e9")

func parseCount(text string) (float64, error) {
	count, err := strconv.ParseFloat(countForms.Replace(text), 64)
	if whole, commaErr := strconv.ParseInt(strings.ReplaceAll(text, ",", ""), 10, 64); commaErr == nil && words.Count(whole) == text {
		count, err = float64(whole), nil
	}
	if err != nil || count != math.Trunc(count) {
		return 0, fmt.Errorf("--documents must be a whole number, such as 250000, 1e7 or 6M, not %q", text)
	}
	return count, nil
}
