package index

import (
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
)

// DatabaseDefault is the collection group whose wildcard covers the whole database.
const DatabaseDefault = "__default__"

// Config is the content of an index file. The zero Config has only the
// automatic indexes.
type Config struct {
	Composites []Definition `json:"composites,omitempty"`
	Overrides  []Override   `json:"overrides,omitempty"`
}

// Override replaces the automatic indexes of a field and of its subfields.
type Override struct {
	Collection string             `json:"collection"`
	Path       document.FieldPath `json:"path"`    // empty for the wildcard, "*"
	Indexes    []Single           `json:"indexes"` // empty for an exemption
	TTL        bool               `json:"ttl,omitempty"`
	// NoTTL is set by "ttl": false, with which a deploy removes a policy. Without the key it leaves one alone.
	NoTTL bool `json:"-"`
	// At is where a file has it.
	At input.Position `json:"-"`
}

// Single is one of a field's own indexes.
type Single struct {
	Scope Scope `json:"scope"`
	Mode  Mode  `json:"mode"`
}

var automatic = []Single{{Collection, Ascending}, {Collection, Descending}, {Collection, Contains}}

// Without returns those of singles that others lacks.
func Without(singles, others []Single) []Single {
	return slices.DeleteFunc(slices.Clone(singles), func(s Single) bool { return slices.Contains(others, s) })
}

// Same reports whether two lists have the same indexes, in any order.
func Same(a, b []Single) bool { return len(Without(a, b))+len(Without(b, a)) == 0 }

// On returns the index that s makes of a field.
func (s Single) On(collection string, path document.FieldPath) Definition {
	return Definition{
		Collection:     collection,
		Scope:          s.Scope,
		Fields:         []Field{{Path: path, Mode: s.Mode}},
		NameDescending: s.Mode == Descending,
	}
}

// Singles returns a field's own indexes. They come from its override, or else
// from that of its nearest map, its collection group or the database.
func (c *Config) Singles(collection string, path document.FieldPath) []Single {
	if override := c.Override(collection, path); override != nil {
		return override.Indexes
	}
	return c.Inherited(collection, path)
}

// Inherited returns the indexes that a field would have without an override of its own.
func (c *Config) Inherited(collection string, path document.FieldPath) []Single {
	for depth := len(path) - 1; depth >= 0; depth-- {
		if override := c.Override(collection, path[:depth]); override != nil {
			return override.Indexes
		}
	}
	if override := c.Override(DatabaseDefault, nil); override != nil && collection != DatabaseDefault {
		return override.Indexes
	}
	return automatic
}

// Override returns the override on exactly this path, or nil. A deploy applies
// them in order, so the last one wins.
func (c *Config) Override(collection string, path document.FieldPath) *Override {
	for i := len(c.Overrides) - 1; i >= 0; i-- {
		if override := &c.Overrides[i]; override.Collection == collection && slices.Equal(override.Path, path) {
			return override
		}
	}
	return nil
}

// TTLField returns the field by which a collection group's documents expire, or nil.
func (c *Config) TTLField(collection string) document.FieldPath {
	for _, override := range c.Overrides {
		if override.Collection == collection && override.TTL {
			return override.Path
		}
	}
	return nil
}

// With returns a copy of c that has some more indexes.
func (c *Config) With(added []Definition) *Config {
	config := &Config{slices.Clone(c.Composites), slices.Clone(c.Overrides)}
	for _, d := range added {
		if d.Composite {
			if !slices.ContainsFunc(config.Composites, func(other Definition) bool { return other.String() == d.String() }) {
				config.Composites = append(config.Composites, d)
			}
			continue
		}
		path, single := d.Fields[0].Path, Single{d.Scope, d.Fields[0].Mode}
		if config.Override(d.Collection, path) == nil {
			config.Overrides = append(config.Overrides, Override{Collection: d.Collection, Path: path, Indexes: config.Singles(d.Collection, path)})
		}
		if override := config.Override(d.Collection, path); !slices.Contains(override.Indexes, single) {
			override.Indexes = append(slices.Clip(override.Indexes), single)
		}
	}
	return config
}
