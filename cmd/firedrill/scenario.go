package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/scenario"
)

const maxScale = 1e6

// scenarioFlags override what a scenario says.
type scenarioFlags struct {
	seed     uint64
	duration string
	warm     bool
	scale    float64
	indexes  string
	gates    []string
}

func (f *scenarioFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Uint64Var(&f.seed, "seed", 0, "the random seed (default: the scenario's)")
	flags.StringVar(&f.duration, "duration", "", "the simulated `time`, such as 90s or 20m (default: the scenario's)")
	flags.BoolVar(&f.warm, "warm", false, "start with the splits that long traffic at each flow's first rate would leave")
	flags.Float64Var(&f.scale, "scale", 1, "multiply rates, the ends of ramps and collections marked \"grows\" by this `factor`")
	flags.StringVar(&f.indexes, "indexes", "", "a firestore.indexes.json `file` to use in place of the scenario's indexes")
	flags.StringArrayVar(&f.gates, "gate", nil, "a `condition` such as 'p99 < 250ms', besides the scenario's; may be repeated")
}

func (f *scenarioFlags) options(cmd *cobra.Command) (options scenario.Options, err error) {
	options.CheckGate = func(expr string, flows, listeners []string) error {
		_, err := gate.Parse(expr, flows, listeners)
		return err
	}
	if cmd.Flags().Changed("seed") {
		options.Seed = &f.seed
	}
	if cmd.Flags().Changed("warm") {
		options.Warm = &f.warm
	}
	if options.Scale = f.scale; !(f.scale > 0 && f.scale <= maxScale) {
		return options, fmt.Errorf("--scale must be above 0 and at most %.0f", maxScale)
	}
	if cmd.Flags().Changed("duration") {
		options.Duration, err = input.ParseDuration(f.duration)
		if err != nil || options.Duration < time.Second || options.Duration > scenario.MaxDuration {
			return options, fmt.Errorf("--duration must be a time with its unit, from 1s to %s, not %q", input.FormatDuration(scenario.MaxDuration), f.duration)
		}
	}
	if cmd.Flags().Changed("indexes") {
		options.Indexes, err = index.ReadFile(f.indexes)
	}
	return options, err
}

// load reads the file of the given name or, if there is none, the built-in workload.
func (f *scenarioFlags) load(cmd *cobra.Command, name string) (*scenario.Scenario, error) {
	options, err := f.options(cmd)
	if err != nil {
		return nil, err
	}
	s, err := readScenario(name, options)
	if err != nil {
		return nil, err
	}
	for _, expr := range f.gates {
		if err := options.CheckGate(expr, s.FlowNames(), s.ListenerNames()); err != nil {
			return nil, err
		}
		if !slices.Contains(s.Gates, expr) {
			s.Gates = append(s.Gates, expr)
		}
	}
	return s, nil
}

func readScenario(name string, options scenario.Options) (*scenario.Scenario, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() || strings.ContainsAny(name, `./\`) {
		return scenario.ReadFile(name, options)
	}
	workload, err := catalog.Get(name)
	if err != nil {
		return nil, fmt.Errorf("there is no such file, and %w", err)
	}
	return scenario.Parse(name, workload.Text, options)
}

func completeWorkloads(directive cobra.ShellCompDirective) cobra.CompletionFunc {
	return cobra.FixedCompletions(catalog.Names(), directive)
}
