package scenario

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
)

const defaultDuration = 10 * time.Minute

// Options overrides what a file says. The zero value overrides nothing.
type Options struct {
	Seed     *uint64
	Warm     *bool
	Duration time.Duration
	// Scale multiplies rates, the ends of ramps and the collections that grow.
	Scale   float64
	Indexes *index.Config
	// CheckGate reports what is wrong with a gate, given the names that it may use.
	CheckGate func(gate string, flows, listeners []string) error
}

// ReadFile reads a scenario in YAML or, if the name ends in .json, in JSON.
func ReadFile(path string, options Options) (*Scenario, error) {
	text, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text, options)
}

// Parse reads a scenario from the text of the named file. Its error is an
// input.Problems that lists everything wrong.
func Parse(file string, text []byte, options Options) (*Scenario, error) {
	parse := input.ParseYAML
	if isJSON(file) {
		parse = input.ParseJSON
	}
	root, err := parse(file, text)
	if err != nil {
		return nil, err
	}
	options.Scale = cmp.Or(options.Scale, 1)
	r := &reader{options: options, collections: map[string]*Collection{}}
	if r.Expect(root, input.Map, `a scenario: a map with "collections" and "flows"`) {
		r.read(file, root)
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	s := &r.scenario
	s.File, s.Text, s.root, s.needs, s.stepNeeds = file, text, root, r.needs, r.stepNeeds
	s.readGuesses()
	return s, nil
}

func isJSON(file string) bool { return strings.EqualFold(filepath.Ext(file), ".json") }

type reader struct {
	input.Checker
	options     Options
	scenario    Scenario
	collections map[string]*Collection
	// references gathers the collections that the shapes being read draw on.
	references []reference
	needs      map[*Collection][]reference
	flow       *Flow // the one being read
	stepNeeds  map[*Step][]reference
}

var scenarioKeys = []string{"$schema", "name", "duration", "seed", "location", "warm", "measure_after", "indexes", "profile", "prices", "faults", "collections", "flows", "listeners", "gates"}

func (r *reader) read(file string, root *input.Node) {
	r.Object(root, scenarioKeys...)
	s := &r.scenario
	s.Name = cmp.Or(r.Text(root.Get("name")), strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	s.Duration = cmp.Or(r.options.Duration, r.Duration(root.Get("duration"), time.Second, MaxDuration, defaultDuration))
	s.Seed = *cmp.Or(r.options.Seed, new(uint64(r.Int(root.Get("seed"), 0, math.MaxInt64, 1))))
	s.Warm = *cmp.Or(r.options.Warm, new(r.Bool(root.Get("warm"))))
	r.readDeployment(root)
	s.AssumeIndexes = r.options.Indexes == nil && root.Get("indexes") == nil
	if s.Indexes = r.options.Indexes; s.Indexes == nil {
		s.Indexes = r.indexes(file, root.Get("indexes"))
	}
	if s.MeasureAfter = r.Duration(root.Get("measure_after"), 0, MaxDuration, 0); s.MeasureAfter >= s.Duration {
		r.Problem(root.Get("measure_after").Position, "nothing would be measured: the run lasts only %s", input.FormatDuration(s.Duration))
	}

	r.readCollections(r.Require(root, "collections"))
	flowNames := r.readFlows(r.Require(root, "flows"))
	listenerNames := r.readListeners(root.Get("listeners"), flowNames)
	r.resolveUses()

	for _, node := range r.List(root.Get("gates")) {
		if r.Expect(node, input.String, `a gate such as "p99 < 250ms"`) && r.options.CheckGate != nil {
			r.Check(node.Position, r.options.CheckGate(node.Text, flowNames, listenerNames))
		}
		s.Gates = append(s.Gates, node.Text)
	}
}

func (r *reader) indexes(file string, node *input.Node) *index.Config {
	if node == nil {
		return &index.Config{}
	}
	if !node.Is(input.String) {
		r.Object(node, "indexes", "fieldOverrides")
		return index.Read(&r.Checker, node)
	}
	path := filepath.FromSlash(node.Text)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	r.scenario.IndexFile = path
	config, err := index.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		r.Problem(node.Position, "there is no index file %s; the path is relative to the scenario", path)
	} else {
		r.Check(node.Position, err)
	}
	return config
}
