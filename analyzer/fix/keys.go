package fix

import (
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// losesKeys returns a query on a map that is keyed by data, if a change exempts the map. Putting back the index of
// the one key that the scenario names would leave the application's query failing for every other.
func losesKeys(before, after *scenario.Scenario) (lost *scenario.Step) {
	eachQuery(before, func(step *scenario.Step, used []*keyspace.Space) {
		for _, space := range used {
			if space.Index.Composite || len(space.Index.Fields) == 0 {
				continue
			}
			path := space.Index.MainField()
			for _, o := range after.Indexes.Overrides {
				added := o.Collection == space.Index.Collection && before.Indexes.Override(o.Collection, o.Path) == nil
				if added && len(o.Path) < len(path) && path.HasPrefix(o.Path) && underKey(step.Collection.Fields, path) {
					lost = step
				}
			}
		}
	})
	return lost
}

// underKey reports whether a path leads into a map that is keyed by data.
func underKey(shape generate.Shape, path document.FieldPath) bool {
	if len(path) == 0 {
		return false
	}
	switch shape := shape.(type) {
	case generate.MapOf:
		return true
	case generate.Map:
		return underKey(shape[path[0]], path[1:])
	case generate.OneOf:
		return slices.ContainsFunc(shape.Choices, func(choice generate.Shape) bool { return underKey(choice, path) })
	}
	return false
}
