package lint

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2/maybe"

	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
)

// Change is what some findings' fixes do to one index file.
type Change struct {
	Path     string
	Findings []rules.Finding
	// The file's text, as UTF-8.
	before, after []byte
}

// Changes returns the fixes of the findings that match, by file.
func (r *Result) Changes(match func(rules.Finding) bool) ([]Change, error) {
	byPath := map[string][]rules.Finding{}
	for _, f := range r.Findings {
		if path := r.editable[key{f.Fingerprint, f.File}]; path != "" && !f.Edit.Empty() && match(f) {
			byPath[path] = append(byPath[path], f)
		}
	}
	var changes []Change
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		c := Change{Path: path, Findings: byPath[path]}
		var edit index.Edit
		for _, f := range c.Findings {
			edit = edit.Join(f.Edit)
		}
		var err error
		if c.before, err = input.ReadFile(path); err == nil {
			c.after, err = edit.Apply(path, c.before)
		}
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(c.before, c.after) {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

// Diff returns the change in the unified format.
func (c Change) Diff() string {
	name := filepath.ToSlash(c.Path)
	return udiff.Unified("a/"+name, "b/"+name, string(c.before), string(c.after))
}

// Write replaces the file whole, in its own encoding and with its own permissions, and through any link.
func (c Change) Write() error {
	path, err := filepath.EvalSymlinks(c.Path)
	if err != nil {
		return err
	}
	original, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	encoded, err := input.EncodeLike(original, c.after)
	if err == nil {
		err = maybe.WriteFile(path, encoded, 0o644) // the mode is for a file that is not there
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", c.Path, err)
	}
	return nil
}
