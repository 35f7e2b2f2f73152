package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/infer"
	"github.com/firedrill/firedrill/target/tracefile"
)

func inferCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "infer TRACE",
		Short: "Print a scenario that behaves like a recorded application",
		Long: `Print a scenario that behaves like the traffic in a trace from "serve --record".
It holds none of the recorded text values. Fixtures, seeding, clean-up and fake
timers are told from the application's own work, and each guess is marked in a
comment. Correct the guesses, and commit the file.

capacity, fix and run take a trace too, and infer from it in the same way.`,
		Example: `  firedrill serve --record app.trace -- npm test
  firedrill infer app.trace > app.yaml
  firedrill capacity app.yaml`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := inferFrom(args[0])
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(text)
			return broken(err)
		},
	}
}

// isTrace leaves a pipe unread, and an unreadable file for whoever opens it next to report.
func isTrace(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 64)
	n, _ := file.Read(head)
	return tracefile.IsTrace(head[:n])
}

func inferFrom(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := infer.Scenario(file, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}
