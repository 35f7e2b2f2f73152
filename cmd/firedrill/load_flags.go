package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/remote"
	"github.com/firedrill/firedrill/target/wire"
)

const (
	// emulatorProject is the project that --endpoint uses. Firebase's tools take a "demo-" project to have no real resources.
	emulatorProject = "demo-firedrill"
	emulatorHost    = "FIRESTORE_EMULATOR_HOST"
)

// databaseFlags say which database to connect to.
type databaseFlags struct {
	endpoint, project, database, apiHost string
	yes                                  bool
}

func (f *databaseFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.endpoint, "endpoint", "", "the `host:port` of firedrill serve or Google's emulator, in plaintext")
	flags.StringVar(&f.project, "project", "", "the `ID` of a Google Cloud project, reached with Application Default Credentials")
	flags.StringVar(&f.database, "database", index.DefaultDatabase, "the database's `ID`")
	flags.StringVar(&f.apiHost, "api-host", remote.ProductionHost, "with --project, the `host:port` to reach by TLS, such as a regional endpoint")
	flags.BoolVar(&f.yes, "yes", false, "with --project, go ahead without asking")
}

var resourceID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.:_-]{0,127}$`)

// address checks the flags. As in the SDKs, an emulator named in the environment takes the place of a project's real database.
func (f *databaseFlags) address(cmd *cobra.Command) (remote.Address, error) {
	project, given := cmp.Or(f.project, emulatorProject), cmd.Flags().Changed
	address, flag := remote.Address{Host: f.apiHost, Database: wire.DatabaseOf(project, f.database), Secure: true}, "--api-host"
	switch emulator := os.Getenv(emulatorHost); {
	case f.endpoint == "" && f.project == "":
		return address, usageError(cmd, errors.New("give an --endpoint or a --project"))
	case f.endpoint != "" && given("api-host"):
		return address, errors.New("--endpoint is plaintext and --api-host is TLS; give only one")
	case !resourceID.MatchString(project):
		return address, fmt.Errorf("--project takes a project's ID, such as my-shop, not %q", project)
	case !resourceID.MatchString(f.database) && f.database != index.DefaultDatabase:
		return address, fmt.Errorf("--database takes a database's ID, such as loadtest, not %q", f.database)
	case f.endpoint != "":
		address.Host, address.Secure, flag = f.endpoint, false, "--endpoint"
	case emulator != "" && !given("api-host"):
		address.Host, address.Secure, flag = strings.TrimPrefix(emulator, "http://"), false, emulatorHost
	}
	host, port, err := net.SplitHostPort(address.Host)
	if number, _ := strconv.ParseUint(port, 10, 32); err != nil || number == 0 || number > math.MaxUint16 || strings.ContainsAny(host, "/?#@ ") {
		return address, fmt.Errorf("%s must be a host and a port, such as localhost:8080, not %q", flag, address.Host)
	}
	return address, nil
}

// loadFlags say how to send real load.
type loadFlags struct {
	databaseFlags
	budget            float64
	allowExistingData bool
	shard             string
	runID, startAt    string
	metricsAddr       string
	maxInFlight       int
	maxLag, timeout   time.Duration

	names []string
}

func (f *loadFlags) register(cmd *cobra.Command) {
	own := &cobra.Command{}
	f.databaseFlags.register(own)
	flags := own.Flags()
	flags.Float64Var(&f.budget, "budget", 5, "stop at this many US `dollars`, over all shards; with --endpoint, only if given")
	flags.BoolVar(&f.allowExistingData, "allow-existing-data", false,
		"with --project, load a database that holds other data, whose triggers and collection-group queries will see the load")
	flags.StringVar(&f.shard, "shard", "", "send share `I/N` of the load, with I from 0 (default: from a Kubernetes or Cloud Run job's variables)")
	flags.StringVar(&f.runID, "run-id", "", "the `name` of the root that the load is written under; the same for all shards (default: a new one)")
	flags.StringVar(&f.startAt, "start-at", "", "start at this `time`, such as 2030-01-02T15:04:05Z (default: when every shard is ready)")
	flags.StringVar(&f.metricsAddr, "metrics-addr", "", "serve Prometheus metrics at this `address`, such as :9464 (loopback) or 0.0.0.0:9464")
	flags.IntVar(&f.maxInFlight, "max-in-flight", 20_000, "drop starts while this `many` requests await answers")
	flags.DurationVar(&f.maxLag, "max-lag", 100*time.Millisecond, "the run is invalid if over 1% of requests leave this `time` late")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "the `time` after which a request fails with DEADLINE_EXCEEDED")
	flags.VisitAll(func(flag *pflag.Flag) { f.names = append(f.names, flag.Name) })
	cmd.Flags().AddFlagSet(flags)
}

// wanted reports whether real load is asked for. An empty --project, as from a variable that is not set, is not a request to simulate.
func (f *loadFlags) wanted(cmd *cobra.Command) (bool, error) {
	if cmd.Flags().Changed("endpoint") || cmd.Flags().Changed("project") {
		return true, nil
	}
	for _, name := range f.names {
		if cmd.Flags().Changed(name) {
			return false, fmt.Errorf("--%s is for real load, which needs an --endpoint or a --project", name)
		}
	}
	return false, nil
}

// load is what the flags and the environment come to.
type load struct {
	*loadFlags
	address remote.Address
	remote.Part
	// sharded is set if a shard was named, and inJob if that was by a platform's variables.
	sharded, inJob bool
	start          time.Time
}

// check opens no connection.
func (f *loadFlags) check(cmd *cobra.Command) (l *load, err error) {
	l = &load{loadFlags: f}
	if l.address, err = f.address(cmd); err != nil {
		return nil, err
	}
	switch {
	case !(f.budget > 0) || math.IsInf(f.budget, 0):
		return nil, errors.New("--budget must be a number of dollars above 0")
	case f.maxInFlight < 1 || f.maxInFlight > 1_000_000:
		return nil, errors.New("--max-in-flight must be from 1 to 1000000")
	case f.maxLag < time.Millisecond || f.maxLag > time.Hour || f.timeout < time.Millisecond || f.timeout > time.Hour:
		return nil, errors.New("--max-lag and --timeout must be from 1ms to 1h")
	case f.project == "" && !cmd.Flags().Changed("budget"):
		f.budget = 0
	}
	if f.startAt != "" {
		if l.start, err = time.Parse(time.RFC3339, f.startAt); err != nil {
			return nil, fmt.Errorf("--start-at must be a date and time with its zone, such as 2030-01-02T15:04:05Z, not %q", f.startAt)
		}
		if wait := time.Until(l.start); wait < 0 {
			return nil, fmt.Errorf("--start-at passed %s ago", -wait.Round(time.Millisecond))
		} else if wait > 7*24*time.Hour {
			return nil, errors.New("--start-at is over a week away")
		}
	}
	if err := l.findShard(); err != nil {
		return nil, err
	}
	if l.RunID = cmp.Or(f.runID, l.RunID); l.RunID == "" && l.Shards > 1 {
		return nil, errors.New("shards need a --run-id, the same for all")
	}
	l.RunID = cmp.Or(l.RunID, time.Now().UTC().Format("20060102-150405-")+strings.ToLower(rand.Text()[:6]))
	return l, remote.CheckRunID(l.RunID)
}

func (l *load) findShard() error {
	text, source := l.shard, "--shard"
	switch task, index := os.Getenv("CLOUD_RUN_TASK_INDEX"), os.Getenv("JOB_COMPLETION_INDEX"); {
	case text != "":
	case task != "":
		text, source = task+"/"+os.Getenv("CLOUD_RUN_TASK_COUNT"), "CLOUD_RUN_TASK_INDEX/CLOUD_RUN_TASK_COUNT"
		l.RunID = os.Getenv("CLOUD_RUN_EXECUTION")
	case index != "" && os.Getenv("FIREDRILL_SHARDS") == "":
		// Without this, every pod would send the whole load.
		return errors.New("this is a pod of an Indexed Job, and Kubernetes does not say of how many; set FIREDRILL_SHARDS, or give --shard")
	case index != "":
		text, source = index+"/"+os.Getenv("FIREDRILL_SHARDS"), "JOB_COMPLETION_INDEX/FIREDRILL_SHARDS"
	default:
		l.Shards = 1
		return nil
	}
	first, second, _ := strings.Cut(text, "/")
	shard, err := strconv.Atoi(first)
	shards, _ := strconv.Atoi(second)
	if err != nil || shard < 0 || shard >= shards || shards > record.MaxShards {
		return fmt.Errorf("%s must be I/N, with I from 0 to N-1 and N at most %d, not %q", source, record.MaxShards, text)
	}
	l.Shard, l.Shards, l.sharded, l.inJob = shard, shards, true, l.shard == ""
	return nil
}
