package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/heatmap"
	"github.com/firedrill/firedrill/dashboards/report"
	"github.com/firedrill/firedrill/dashboards/terminal"
)

func reportCommand() *cobra.Command {
	var picture, metric string
	cmd := &cobra.Command{
		Use:   "report RUN",
		Short: "Print a saved run's summary and draw its report.html again, or save its heatmap as a PNG",
		Long: `Print a saved run's summary and draw its report.html again. With --png, save
one heatmap as a picture instead: the one that shows the worst finding, or
that of --metric.`,
		Example: `  firedrill report firedrill-runs/20260501-100000-shop
  firedrill report my-run --png heatmap.png
  firedrill report my-run --png load.png --metric index-load`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if metric != "" && picture == "" {
				return usageError(cmd, errors.New("--metric needs --png; the page has every metric"))
			}
			run, err := record.Open(args[0])
			if err != nil {
				return err
			}
			if picture == "" {
				return redraw(cmd.OutOrStdout(), args[0], run)
			}
			content, err := report.PNG(run, metric)
			if err != nil {
				return err
			}
			if err := record.WriteFile(picture, content); err != nil {
				return broken(err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Heatmap:", terminal.Clean(picture))
			return nil
		},
	}
	cmd.Flags().StringVar(&picture, "png", "", "save a heatmap in this `file`")
	cmd.Flags().StringVar(&metric, "metric", "", "the `metric` for --png: "+strings.Join(heatmap.MetricIDs(), ", "))
	complete := cobra.FixedCompletions(heatmap.MetricIDs(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("metric", complete) // the flag exists
	return cmd
}

// redraw spares the page of a fix, whose first run is kept nowhere else.
func redraw(out io.Writer, dir string, run *record.Run) error {
	path := filepath.Join(dir, record.ReportFile)
	if exists(path) && run.Summary.Capacity != nil && len(run.Summary.Capacity.Remedies) > 0 {
		return broken(terminal.Summary(out, &run.Summary, path))
	}
	return show(out, dir, run)
}
