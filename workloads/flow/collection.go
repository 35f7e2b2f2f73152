package flow

import (
	"maps"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// collection is a scenario's collection, with its generators and documents.
type collection struct {
	*scenario.Collection
	target *keyspace.Collection
	parent *collection
	below  document.Name
	label  uint64

	id     generate.Generator
	fields generate.Fields
	pick   *picker
	// populations is keyed by the name of the collection, which includes its
	// parent's. It stays empty unless something picks from it.
	populations map[string]*population

	// Of real load: the documents created, and the numbers given to starts and beyond them.
	created, allotted, spares int64
}

// picker is a way of choosing a document. An ordered pick's progress is kept by its address.
type picker struct {
	kind scenario.PickKind
	id   generate.Generator
}

var pickNew = &picker{kind: scenario.New}

func newPicker(pick scenario.Pick) *picker {
	switch pick.Kind {
	case scenario.Current:
		return nil
	case scenario.ByID:
		return &picker{pick.Kind, pick.ID.New()}
	default:
		return &picker{kind: pick.Kind}
	}
}

func newCollection(source *scenario.Collection, target *keyspace.Collection) *collection {
	return &collection{
		Collection:  source,
		target:      target,
		below:       document.NameOf(source.Below),
		label:       random.Label(source.Path),
		id:          source.ID.New(),
		fields:      source.Fields.NewFields(nil),
		pick:        newPicker(source.Pick),
		populations: map[string]*population{},
	}
}

// added notes a document that now exists, and returns its population.
func (c *collection) added(name string) *population {
	home, _ := document.Name(name).Split()
	p := c.populations[string(home)]
	if p == nil {
		if p = new(population); c.Deleted {
			p.positions = map[string]int{}
		}
		c.populations[string(home)] = p
	}
	p.add(name)
	return p
}

func (c *collection) removed(name document.Name) {
	home, _ := name.Split()
	if p := c.populations[string(home)]; p != nil {
		p.remove(name)
	}
}

func (c *collection) isUnder(other *collection) bool {
	return c.parent != nil && (c.parent == other || c.parent.isUnder(other))
}

// copyPopulations returns a copy that later changes do not reach.
func (c *collection) copyPopulations() map[string]*population {
	copies := make(map[string]*population, len(c.populations))
	for home, p := range c.populations {
		copies[home] = &population{names: slices.Clone(p.names), holes: p.holes, preloaded: p.preloaded, positions: maps.Clone(p.positions)}
	}
	return copies
}
