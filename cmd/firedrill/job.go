package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/suppress"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/job"
	"github.com/firedrill/firedrill/workloads/scenario"
)

const kubernetes, cloudRun = "kubernetes", "cloud-run"

type jobFlags struct {
	scenario scenarioFlags
	sending  loadFlags
	// ofRun is the flags that the shards' "firedrill run" takes too.
	ofRun []*pflag.Flag

	job      job.Job
	platform string
}

func jobCommand() *cobra.Command {
	var f jobFlags
	cmd := &cobra.Command{
		Use:   "job SCENARIO",
		Short: "Print a Kubernetes or Cloud Run job that sends real load from many machines",
		Long: `Print the manifest of a Kubernetes Indexed Job or a Cloud Run job, whose shards
share a scenario's load, start together and write their results to a volume. It
holds the scenario and its indexes, and begins with the commands that start it.
The flags of "firedrill run" are passed on to the shards.

This command sends nothing. With --project it shows the expected bill, and the
shards will not ask again: starting the job is the yes.`,
		Example: `  firedrill job shop.yaml --shards 8 --project my-shop --database loadtest --budget 20 \
    --image registry.example.com/firedrill:v1 --volume results | kubectl create -f -
  firedrill job shop.yaml --platform cloud-run --shards 8 --project my-shop --database loadtest \
    --image registry.example.com/firedrill:v1 --volume my-bucket > job.yaml`,
		Args:              arguments(1, 1),
		ValidArgsFunction: completeWorkloads(cobra.ShellCompDirectiveDefault),
		RunE:              func(cmd *cobra.Command, args []string) error { return f.print(cmd, args[0]) },
	}
	flags := cmd.Flags()
	f.scenario.register(cmd)
	f.sending.register(cmd)
	flags.VisitAll(func(flag *pflag.Flag) { f.ofRun = append(f.ofRun, flag) })
	flags.Lookup("shard").Hidden, flags.Lookup("yes").Hidden = true, true
	flags.Lookup("metrics-addr").Usage = "have each pod serve Prometheus metrics at this `address`, such as :9464"

	choiceFlag(cmd, &f.platform, "platform", "where it runs", kubernetes, cloudRun)
	flags.IntVar(&f.job.Shards, "shards", 4, "the `number` of pods or tasks")
	flags.StringVar(&f.job.Image, "image", "firedrill:latest", "the `image` that you built from firedrill's Dockerfile")
	flags.StringVar(&f.job.Volume, "volume", "firedrill-results", "the `name` of a ReadWriteMany claim or, on Cloud Run, of a bucket")
	flags.StringVar(&f.job.ServiceAccount, "service-account", "", "the `account` that the shards run as (default: the platform's)")
	flags.StringVar(&f.job.CPU, "cpu", "2", "each shard's `cores`")
	flags.StringVar(&f.job.Memory, "memory", "2Gi", "each shard's `memory`")
	flags.DurationVar(&f.job.Deadline, "deadline", 0, "the `time` at which the job is stopped (default: the run's, and an hour more)")
	return cmd
}

func (f *jobFlags) print(cmd *cobra.Command, name string) error {
	s, err := f.scenario.load(cmd, name)
	if err != nil {
		return err
	}
	if err := f.check(cmd); err != nil {
		return err
	}
	f.sending.shard, f.sending.yes = "0/1", true // whatever job this command may itself be part of
	l, err := f.sending.check(cmd)
	if err != nil {
		return err
	}
	l.Shards, f.job.RunID = f.job.Shards, l.RunID
	least := s.Duration + max(time.Until(l.start), 0).Round(time.Second)
	if f.job.Deadline = cmp.Or(f.job.Deadline, least+time.Hour); f.job.Deadline <= least {
		return fmt.Errorf("--deadline must leave time for the run, which ends after %s", least)
	}
	if err := l.checkScenario(s); err != nil {
		return err
	}
	f.carry(s, name)
	if err := f.carryPolicy(); err != nil {
		return err
	}
	render := f.job.Kubernetes
	if f.platform == cloudRun {
		render = f.job.CloudRun
	}
	manifest, err := render()
	if err == nil && l.project != "" {
		err = l.preview(cmd, s)
	}
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(manifest)
	return broken(err)
}

var (
	quantity     = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?(m|[kMGT]|[KMGT]i)?$`)
	resourceName = regexp.MustCompile(`^[a-z0-9]([a-z0-9._@-]*[a-z0-9])?$`)
	imageName    = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:/@-]*$`)
)

func (f *jobFlags) check(cmd *cobra.Command) error {
	j, given := &f.job, cmd.Flags().Changed
	switch {
	case given("shard"):
		return errors.New("the platform numbers the shards; say how many with --shards")
	case j.Shards < 1 || j.Shards > record.MaxShards:
		return fmt.Errorf("--shards must be from 1 to %d", record.MaxShards)
	case !quantity.MatchString(j.CPU) || !quantity.MatchString(j.Memory):
		return errors.New("--cpu and --memory take quantities, such as 2 or 500m, and 2Gi")
	case !imageName.MatchString(j.Image):
		return fmt.Errorf("--image takes an image's name, such as registry.example.com/firedrill:v1, not %q", j.Image)
	case !resourceName.MatchString(j.Volume) || j.ServiceAccount != "" && !resourceName.MatchString(j.ServiceAccount):
		return errors.New("--volume and --service-account take bare names in lower case, such as load-results")
	case f.platform == cloudRun && (!given("image") || !given("volume")):
		return errors.New("a Cloud Run job needs an --image in a registry, and a bucket as its --volume")
	case f.platform == cloudRun && given("metrics-addr"):
		return errors.New("nothing can connect to a Cloud Run task, so --metrics-addr is for Kubernetes")
	case given("metrics-addr"):
		port, err := strconv.ParseUint(f.sending.metricsAddr[strings.LastIndex(f.sending.metricsAddr, ":")+1:], 10, 16)
		if j.MetricsPort = int(port); err != nil || port == 0 {
			return fmt.Errorf("--metrics-addr needs a port, as in :9464, not %q", f.sending.metricsAddr)
		}
	}
	return nil
}

// carryPolicy lets the merge set aside the same findings as a run in this folder would.
func (f *jobFlags) carryPolicy() error {
	// A mistake in them must show now, and not once the load has been paid for.
	if _, err := suppress.Read(suppress.Files{}); err != nil {
		return err
	}
	for _, name := range []string{suppress.ConfigFile, suppress.BaselineFile} {
		if text, err := input.ReadFile(name); err == nil {
			f.job.Files = append(f.job.Files, job.File{Name: name, Text: string(text)})
		}
	}
	return nil
}

// carry gives the job the files and the arguments with which a shard runs the same scenario as this command read.
func (f *jobFlags) carry(s *scenario.Scenario, name string) {
	j := &f.job
	pass := func(flag, value string) { j.Args = append(j.Args, "--"+flag+"="+value) }
	if slices.Contains(catalog.Names(), name) {
		name += ".yaml"
	}
	j.Files, j.Args = []job.File{{Name: filepath.Base(name), Text: string(s.Text)}}, []string{"./" + filepath.Base(name)}
	if !s.AssumeIndexes { // they may have come from the flag, the scenario or a file beside it
		j.Files = append(j.Files, job.File{Name: record.IndexesFile, Text: string(s.Indexes.File())})
		pass("indexes", record.IndexesFile)
	}
	for _, flag := range f.ofRun {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		switch {
		case flag.Name == "indexes" || flag.Name == "run-id":
		case flag.Name == "metrics-addr" && flag.Changed: // Prometheus is outside the pod
			host, _, _ := net.SplitHostPort(values[0])
			pass(flag.Name, net.JoinHostPort(cmp.Or(host, "0.0.0.0"), strconv.Itoa(j.MetricsPort)))
		case flag.Changed, f.sending.project != "" && (flag.Name == "yes" || flag.Name == "budget"):
			for _, value := range values {
				pass(flag.Name, value)
			}
		}
	}
}
