package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/target/remote"
	"github.com/firedrill/firedrill/workloads/drive"
)

type cleanFlags struct {
	databaseFlags
	runID  string
	dryRun bool
}

func cleanCommand() *cobra.Command {
	var flags cleanFlags
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Delete what real load wrote",
		Long: `Delete the roots that real load wrote under, in the collection ` + remote.RunsCollection + `,
with everything in them. A document there that firedrill did not mark as its
own is left alone, and so is every other collection.

Without --run-id that includes any run that is still going on. With --project it
lists the runs and asks first, and keeps its deletes to the 500/50/5 rule.`,
		Example: `  firedrill clean --endpoint localhost:8080
  firedrill clean --project my-shop --database loadtest --dry-run
  firedrill clean --project my-shop --database loadtest --run-id nightly-42 --yes`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.clean(cmd) },
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.runID, "run-id", "", "delete only the run of this `name`")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "list the runs, and delete nothing")
	return cmd
}

func (f *cleanFlags) clean(cmd *cobra.Command) error {
	address, err := f.address(cmd)
	if err == nil && cmd.Flags().Changed("run-id") { // an empty one must not come to mean all
		err = remote.CheckRunID(f.runID)
	}
	if err != nil {
		return err
	}
	service, err := remote.Connect(cmd.Context(), address)
	if err != nil {
		return broken(err)
	}
	defer service.Close()
	roots, err := service.Roots(cmd.Context())
	if err != nil {
		return broken(err)
	}
	place := fmt.Sprintf("%s at %s", address.Database, address.Host) // which an emulator in the environment may have changed
	roots = slices.DeleteFunc(roots, func(root remote.Root) bool { return f.runID != "" && root.RunID != f.runID })
	switch {
	case len(roots) == 0 && f.runID != "":
		fmt.Fprintf(cmd.OutOrStdout(), "There is no run %s in %s.\n", f.runID, place)
		return nil
	case len(roots) == 0:
		fmt.Fprintf(cmd.OutOrStdout(), "There are no runs in %s.\n", place)
		return nil
	case f.dryRun:
		listRoots(cmd.OutOrStdout(), roots)
		return nil
	case f.project != "":
		listRoots(cmd.ErrOrStderr(), roots)
		question := fmt.Sprintf("Delete %s from %s? Each document is billed as a read and a delete.", words.Plural(len(roots), "run"), place)
		if err := f.confirm(cmd.Context(), cmd.ErrOrStderr(), question); err != nil {
			return err
		}
	}
	for _, root := range roots {
		deleted, err := cleanRoot(cmd, service, root)
		if err != nil {
			return broken(fmt.Errorf("%w; run clean again to finish", err))
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Deleted %s, with %s.\n", remote.RootPath(root.RunID), words.Plural(deleted, "document"))
	}
	return nil
}

func listRoots(out io.Writer, roots []remote.Root) {
	for _, root := range roots {
		fmt.Fprintf(out, "%s  %s  %s\n", root.Created.UTC().Format(time.RFC3339), root.RunID, terminal.Clean(root.Scenario))
	}
}

func cleanRoot(cmd *cobra.Command, service *remote.Service, root remote.Root) (deleted int64, err error) {
	var pace remote.Pace
	if service.Secure {
		pace = drive.Gently(1)
	}
	view := terminal.NewLive(cmd.ErrOrStderr())
	defer view.Close()
	err = service.Clean(cmd.Context(), root, pace, func() {
		if deleted++; deleted%500 == 0 {
			view.Status(fmt.Sprintf("deleting %s: %s so far", root.RunID, words.Plural(deleted, "document")))
		}
	})
	return deleted, err
}
