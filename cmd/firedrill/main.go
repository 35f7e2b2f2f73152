// Firedrill load-tests a Cloud Firestore data model, finds its hotspots and
// says how to fix them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/target/input"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal lets a run save what it has. A second one kills it.
	context.AfterFunc(ctx, stop)
	tuneCollector()
	err := rootCommand().ExecuteContext(ctx)
	printError(os.Stderr, err)
	os.Exit(exitCode(err))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "firedrill",
		Short: "Find the rate at which a Firestore data model breaks, why, and the fix",
		Example: `  firedrill run timestamp-index    watch an indexed timestamp cap a collection
  firedrill init                   write a scenario of your own to edit
  firedrill run scenario.yaml
  firedrill serve -- npm test      run your own tests against it`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Version = version()
	root.SetFlagErrorFunc(usageError)
	addGroup(root, "Rehearse a data model:", runCommand(), capacityCommand(), fixCommand(), planCommand())
	addGroup(root, "Check an application:", lintCommand(), serveCommand(), analyzeCommand(), inferCommand())
	addGroup(root, "Work on saved runs:", reportCommand(), gateCommand(), compareCommand(), mergeCommand())
	addGroup(root, "Manage real load:", jobCommand(), cleanCommand())
	addGroup(root, "Get started:", listCommand(), initCommand(), explainCommand(), schemaCommand())
	root.AddCommand(unpackCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see \"%s --help\")", err, cmd.CommandPath())
}

// arguments accepts from least to most positional arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return usageError(cmd, fmt.Errorf("usage: %s", cmd.UseLine()))
		}
		return nil
	}
}

func printError(out io.Writer, err error) {
	if problems, ok := errors.AsType[input.Problems](err); ok {
		for _, line := range problems.Lines() {
			fmt.Fprintln(out, terminal.Clean(line))
		}
	} else if err != nil {
		fmt.Fprintln(out, "firedrill:", terminal.CleanLines(err.Error()))
	}
}
