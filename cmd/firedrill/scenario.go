package main

import (
	"errors"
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
	rate     float64
	indexes  string
	gates    []string
}

func (f *scenarioFlags) register(cmd *cobra.Command) {
	f.registerModel(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.duration, "duration", "", "the simulated `time`, such as 90s or 20m (default: the scenario's)")
	flags.BoolVar(&f.warm, "warm", false, "start with the splits that long traffic at each flow's first rate would leave")
	flags.Float64Var(&f.scale, "scale", 1, "multiply rates, the ends of ramps and collections marked \"grows\" by this `factor`")
	flags.Float64Var(&f.rate, "rate", 0, "hold the flows at this total `rate` a second, each with its peak's share, as capacity does")
}

// registerModel adds the flags that do not set the pace.
func (f *scenarioFlags) registerModel(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.scale = 1
	flags.Uint64Var(&f.seed, "seed", 0, "the random seed (default: the scenario's)")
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

// load reads the scenario or the trace of the given name or, if there is none, the built-in workload.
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
	if cmd.Flags().Changed("rate") {
		return atRate(s, f.rate)
	}
	return s, nil
}

func checkRate(flag string, rate float64) error {
	if !(rate > 0 && rate <= scenario.MaxRate) {
		return fmt.Errorf("%s must be above 0 and at most %d", flag, scenario.MaxRate)
	}
	return nil
}

func atRate(s *scenario.Scenario, rate float64) (*scenario.Scenario, error) {
	if err := checkRate("--rate", rate); err != nil {
		return nil, err
	}
	if s.Peak() == 0 {
		return nil, errors.New("--rate has nothing to share out: every flow's rate is 0")
	}
	if s = s.AtRate(s.Duration, rate); s.Work() > scenario.MaxWork {
		return nil, fmt.Errorf("at that rate the run touches %.3g documents, and the limit is %.3g", s.Work(), float64(scenario.MaxWork))
	}
	return s, nil
}

func readScenario(name string, options scenario.Options) (*scenario.Scenario, error) {
	if info, err := os.Stat(name); err == nil && !info.IsDir() || strings.ContainsAny(name, `./\`) {
		if !isTrace(name) {
			return scenario.ReadFile(name, options)
		}
		text, err := inferFrom(name)
		if err != nil {
			return nil, err
		}
		return scenario.Parse(name+" (inferred)", text, options)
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
