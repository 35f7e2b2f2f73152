package main

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/server"
)

type serveFlags struct {
	host, indexes, record, importFrom, export        string
	results                                          resultFlags
	failOn                                           failOn
	port                                             uint16
	retention                                        time.Duration
	realistic, allowMissing, ignoreRules, showValues bool
}

func (f *serveFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Uint16Var(&f.port, "port", 8080, "the `port`; with a command, any free one unless this is given")
	flags.StringVar(&f.host, "host", "127.0.0.1", "the `address` to listen on; anyone who can reach it can read and change everything")
	flags.StringVar(&f.indexes, "indexes", "", "fail queries that lack an index in this `file` (default: those that "+index.ProjectFile+" names, if any)")
	flags.BoolVar(&f.allowMissing, "allow-missing-indexes", false, "let such queries through, so that one run finds them all")
	flags.BoolVar(&f.realistic, "realistic", false, "wait and throttle as the model says, instead of answering at once")
	flags.StringVar(&f.record, "record", "", "write every request, with its data, to this trace `file`")
	flags.StringVar(&f.importFrom, "import", "", "fill each new database from the export in this `folder`")
	flags.StringVar(&f.export, "export", "", "export all data to this `folder` on the way out")
	f.failOn.register(cmd, "never", "error", "warning", "note")
	flags.BoolVar(&f.ignoreRules, "ignore-rules", false, "accept requests to load security rules, and go on allowing everything")
	registerShowValues(cmd, &f.showValues)
	flags.DurationVar(&f.retention, "retention", time.Hour, "how long old versions are kept for reads in the past and for resuming listeners")
	f.results.register(cmd)
}

func (f *serveFlags) options() (options server.Options, err error) {
	options = server.Options{
		Realistic: f.realistic, AllowMissingIndexes: f.allowMissing, Retention: f.retention,
		IgnoreRules: f.ignoreRules, ShowValues: f.showValues, Import: f.importFrom,
	}
	if f.retention < time.Second || f.retention > 7*24*time.Hour {
		return options, errors.New("--retention must be from 1s to 168h")
	}
	options.Indexes, err = readIndexes(f.indexes)
	return options, err
}

func (f *serveFlags) listen(cmd *cobra.Command, anyPort bool) (net.Listener, error) {
	if anyPort && !cmd.Flags().Changed("port") {
		f.port = 0
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(f.host, strconv.Itoa(int(f.port))))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another with --port", err)
	}
	return listener, nil
}

// clientAddress is where a client on this machine reaches a listener.
func clientAddress(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return address.String()
}
