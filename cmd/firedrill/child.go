package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// childGrace is how long a command gets to end after it is asked to.
const childGrace = 10 * time.Second

// runChild runs a command on our terminal, with one more variable. If it fails, the error carries its status.
func runChild(cmd *cobra.Command, command []string, variable string) error {
	child := exec.CommandContext(cmd.Context(), command[0], command[1:]...)
	child.Env, child.Stdin, child.Stdout, child.Stderr = append(os.Environ(), variable), os.Stdin, cmd.OutOrStdout(), cmd.ErrOrStderr()
	child.Cancel, child.WaitDelay = func() error { return child.Process.Signal(syscall.SIGTERM) }, childGrace
	err := child.Run()
	switch exit, ran := errors.AsType[*exec.ExitError](err); {
	case cmd.Context().Err() != nil:
		return broken(errors.New("interrupted; what was seen is saved"))
	case ran && exit.ExitCode() > 0:
		return exitError{exit.ExitCode(), fmt.Errorf("%s exited with status %d", command[0], exit.ExitCode())}
	case err != nil:
		return broken(fmt.Errorf("%s: %w", command[0], err))
	}
	return nil
}
