package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/target/export"
	"github.com/firedrill/firedrill/target/server"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/target/wire"
)

func serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve [-- COMMAND...]",
		Short: "Serve the Firestore API on the reference database, in place of Google's emulator",
		Long: `Serve the Firestore API, over gRPC and REST, on the reference database. With a
COMMAND, run that with FIRESTORE_EMULATOR_HOST set, and stop when it ends. Then
report what was seen. Security rules are not evaluated, and browsers are not served.

The exit code is COMMAND's if that is not 0, 3 if it sent nothing, and 1 if
--fail-on is met.`,
		Example: `  firedrill serve -- npm test
  firedrill serve --indexes firestore.indexes.json --record app.trace --fail-on error -- go test ./...
  firedrill serve --port 8080 --import ./seed`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return usageError(cmd, errors.New("put -- before the command to run"))
			}
			return serve(cmd, &flags, args)
		},
	}
	flags.register(cmd)
	return cmd
}

func serve(cmd *cobra.Command, flags *serveFlags, command []string) error {
	options, err := flags.options()
	if err != nil {
		return err
	}
	if len(command) > 0 {
		if _, err := exec.LookPath(command[0]); err != nil {
			return err
		}
	}
	listener, err := flags.listen(cmd, len(command) > 0)
	if err != nil {
		return err
	}
	defer listener.Close()
	// Made now, because a bad path that showed only on the way out would lose the data.
	if flags.export != "" {
		if err := os.MkdirAll(flags.export, 0o755); err != nil {
			return fmt.Errorf("cannot make a folder for the export: %w", err)
		}
	}
	folder, err := flags.results.newFolder("serve")
	if err != nil {
		return err
	}
	defer folder.abandon()

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	var s *server.Server
	recording := observe(&options, func() *server.Server { return s })
	options.Shutdown = stop
	s, closeTrace, err := newServer(options, flags.record)
	if err != nil {
		return err
	}

	commandErr, serveErr := serveUntilDone(ctx, cmd, s, listener, command)
	problems := []error{serveErr, closeTrace()}
	if flags.export != "" {
		problems = append(problems, s.Export(flags.export, export.DefaultName, func(wire.Database) bool { return true }))
	}
	run, err := recording.Finish(s.Finish())
	if err == nil {
		err = folder.publish(cmd, run)
	}
	// The first code in the list wins.
	if err := errors.Join(commandErr, broken(errors.Join(append(problems, err)...))); err != nil {
		return err
	}
	if len(command) > 0 && !s.Used() {
		return broken(errors.New("the command sent no request; does it read FIRESTORE_EMULATOR_HOST?"))
	}
	return flags.failOn.judge(run.Summary.Findings)
}

// newServer loads any import, and begins any trace. That holds the application's data, so only its owner may read it.
func newServer(options server.Options, tracePath string) (s *server.Server, closeTrace func() error, err error) {
	var first wire.Database
	if options.Import != "" {
		if first, err = export.Database(options.Import); err != nil {
			return nil, nil, err
		}
	}
	var file *os.File
	if tracePath != "" {
		if file, err = createPrivate(tracePath); err != nil {
			return nil, nil, err
		}
		options.Trace = tracefile.NewWriter(file)
	}
	if s = server.New(options); file != nil {
		err = options.Trace.Begin(tracefile.Header{Epoch: s.Epoch(), Realistic: options.Realistic, Indexes: options.Indexes})
	}
	if err == nil && first != "" {
		err = s.Open(first)
	}
	return s, func() error {
		if file == nil {
			return nil
		}
		return errors.Join(options.Trace.Err(), file.Close())
	}, err
}

func createPrivate(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return file, file.Chmod(0o600) // in case it was there already
	}
	return file, nil
}

func serveUntilDone(ctx context.Context, cmd *cobra.Command, s *server.Server, listener net.Listener, command []string) (commandErr, serveErr error) {
	address := clientAddress(listener)
	if len(command) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Serving Firestore until Ctrl-C. Point clients at it with:\n  export FIRESTORE_EMULATOR_HOST=%s\nThe live report is at http://%[1]s%s\n", address, livePath)
		return nil, s.Serve(ctx, listener)
	}
	// The server outlasts a signal, so that the command can clean up.
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error)
	go func() { served <- s.Serve(serving, listener) }()
	commandErr = runChild(cmd, command, "FIRESTORE_EMULATOR_HOST="+address)
	stop()
	return commandErr, <-served
}
