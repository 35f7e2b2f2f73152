package keyspace

import "github.com/firedrill/firedrill/target/index"

// Layouts is those of several databases, whose spaces are numbered together.
// Databases with the same indexes share one.
type Layouts struct {
	indexes   map[string]*index.Config
	automatic *Layout
	given     map[*index.Config]*Layout
}

// NewLayouts takes indexes by database ID, with "" for any other.
func NewLayouts(indexes map[string]*index.Config, private bool) *Layouts {
	l := &Layouts{indexes, NewLayout(&index.Config{}), map[*index.Config]*Layout{}}
	l.automatic.Private = private
	return l
}

// Of returns a database's layout, and whether indexes were given for it.
func (l *Layouts) Of(databaseID string) (layout *Layout, given bool) {
	config := l.indexes[databaseID]
	if config == nil {
		config = l.indexes[""]
	}
	if config == nil {
		return l.automatic, false
	}
	if l.given[config] == nil {
		l.given[config] = l.automatic.Sibling(config)
	}
	return l.given[config], true
}

// Spaces returns all the layouts' spaces so far, by ID.
func (l *Layouts) Spaces() []*Space { return l.automatic.Spaces() }
