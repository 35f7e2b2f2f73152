package fix

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// ScenarioFile is the name of the fixed scenario in a run's folder.
const ScenarioFile = "scenario.yaml"

// draft is a scenario that is being changed.
type draft struct {
	from    *scenario.Scenario
	root    *outline.Node
	indexes *index.Config
	// title is set by a remedy that has found something to do.
	title       string
	application []string
	sharded     bool
}

func newDraft(s *scenario.Scenario) *draft {
	return &draft{from: s, root: s.Outline(), indexes: s.Indexes.With(nil)}
}

// scenario reads the draft back. If complete is set, it gets every index that its queries would otherwise lack,
// which is how no remedy can take one away.
func (d *draft) scenario(complete bool) (*scenario.Scenario, error) {
	// What flags overrode is written in, so that the file stands alone.
	ensure := func(key string, value any) {
		if old := d.root.Get(key); old == nil {
			d.root.Items = slices.Insert(d.root.Items, 1, outline.Map(key, value).Items...)
		} else if old.String() != outline.Of(value).String() {
			comments := old.Comments
			d.root.Set(key, value).Get(key).Comments = comments
		}
	}
	ensure("indexes", record.IndexesFile)
	ensure("name", d.from.Name)
	if d.from.Seed != 1 || d.root.Get("seed") != nil {
		ensure("seed", int64(d.from.Seed&math.MaxInt64))
	}
	for i, expr := range d.from.Gates {
		if gates := d.root.Get("gates"); gates == nil || gates.Kind != input.List {
			d.root.Set("gates", outline.List(expr))
		} else if i >= len(gates.Items) {
			gates.Add(expr)
		}
	}
	s, err := scenario.Parse(ScenarioFile, d.root.YAML(), scenario.Options{Indexes: d.indexes})
	if err != nil || !complete {
		return s, err
	}
	var lacking []index.Definition
	eachQuery(s, func(_ *scenario.Step, used []*keyspace.Space) {
		for _, space := range used {
			if space.Assumed {
				lacking = append(lacking, *space.Index)
			}
		}
	})
	s.Indexes = s.Indexes.With(lacking)
	return s, nil
}

func (d *draft) changesNothing(changed *scenario.Scenario) bool {
	return bytes.Equal(changed.Text, d.from.Text) && bytes.Equal(changed.Indexes.File(), d.from.Indexes.File())
}

// eachQuery visits every query that a scenario has, however rarely it runs, with the indexes that serve it or would.
func eachQuery(s *scenario.Scenario, visit func(*scenario.Step, []*keyspace.Space)) {
	planner := query.NewPlanner(keyspace.NewLayout(s.Indexes), true)
	s.EachStep(func(step *scenario.Step) {
		if step.Search == nil {
			return
		}
		if plan, err := planner.Plan(step.Search.Sample(step.Collection)); err == nil { // the scenario's reader has refused any invalid one
			visit(step, plan.Spaces())
		}
	})
}

// node returns the part of the file that a step was read from. The text has been written out once, so no alias shares it.
func (d *draft) node(step *scenario.Step) (found *outline.Node) {
	d.root.Walk(func(n *outline.Node) {
		if n.Position == step.Position && n.Kind == input.Map {
			found = n
		}
	})
	return found
}

// siblings returns the list that holds a node, or nil if it is a listener.
func (d *draft) siblings(of *outline.Node) (list *outline.Node) {
	d.root.Walk(func(n *outline.Node) {
		if n.Kind == input.List && slices.Contains(n.Items, of) {
			list = n
		}
	})
	return list
}

// collections returns those of a group.
func (d *draft) collections(id string) []*scenario.Collection {
	return slices.DeleteFunc(slices.Clone(d.from.Collections), func(c *scenario.Collection) bool { return c.LastID() != id })
}

func (d *draft) body(c *scenario.Collection) *outline.Node {
	return d.root.Get("collections").Get(c.Path)
}

// steps returns those that act on a collection group.
func (d *draft) steps(id string) (steps []*scenario.Step) {
	d.from.EachStep(func(step *scenario.Step) {
		if step.Collection != nil && step.Collection.LastID() == id {
			steps = append(steps, step)
		}
	})
	return steps
}

// must notes something that the application has to do.
func (d *draft) must(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(d.application, text) {
		d.application = append(d.application, text)
	}
}

// override puts one in place of any on the same field. A TTL policy stays.
func (d *draft) override(o index.Override) {
	if old := d.indexes.Override(o.Collection, o.Path); old != nil {
		old.Indexes = o.Indexes
	} else {
		d.indexes.Overrides = append(d.indexes.Overrides, o)
	}
}

// difference returns the entries of an index file that come and go.
func difference(before, after *index.Config) (added, removed []string) {
	entries := func(c *index.Config) (all []string) {
		for _, definition := range c.Composites {
			all = append(all, definition.JSON())
		}
		for _, override := range c.Overrides {
			all = append(all, override.JSON())
		}
		return all
	}
	without := func(a, b []string) []string {
		return slices.DeleteFunc(a, func(entry string) bool { return slices.Contains(b, entry) })
	}
	return without(entries(after), entries(before)), without(entries(before), entries(after))
}

func firstMessage(err error) string {
	if problems, ok := errors.AsType[input.Problems](err); ok {
		return problems[0].Message
	}
	return err.Error()
}

func shapeOf(step *scenario.Step) string {
	return string(step.Search.Sample(step.Collection).AppendShape(nil))
}
