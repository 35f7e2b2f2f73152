package index

import (
	"errors"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
)

// File is an index file as the linter needs it.
type File struct {
	// Config has the entries that could be read.
	Config
	// At is where the file's content begins.
	At input.Position
	// Faults is what would stop a deploy, within single entries.
	Faults input.Problems
	// Listing marks gcloud's output, which cannot be deployed or edited.
	Listing bool
	// A listing may tell of only composite indexes, or of only fields.
	TellsComposites, TellsFields bool
}

// Inspect reads an index file, and goes on past any entry that is wrong. It
// fails only if the file is no index file at all.
func Inspect(path string) (*File, error) {
	root, err := readJSON(path)
	if err != nil {
		return nil, err
	}
	r := reader{&input.Checker{}}
	outline := r.outline(root)
	if err := r.Err(); err != nil {
		return nil, err
	}
	file := &File{
		Config: *r.entries(outline), At: root.Position, Listing: outline.listing,
		TellsComposites: len(outline.composites) > 0 || len(outline.overrides) == 0 || !outline.listing,
		TellsFields:     len(outline.overrides) > 0 || !outline.listing,
	}
	if !file.Listing {
		r.checkCommas(root)
		for _, node := range slices.Concat(outline.composites, outline.overrides) {
			r.checkDeployable(node)
		}
	}
	file.Faults, _ = errors.AsType[input.Problems](r.Err())
	return file, nil
}

// Add takes in a further listing of the same database.
func (f *File) Add(other *File) {
	f.Composites, f.Faults = append(f.Composites, other.Composites...), append(f.Faults, other.Faults...)
	for _, override := range other.Overrides {
		if f.Override(override.Collection, override.Path) == nil { // the lists of fields and of TTL policies overlap
			f.Overrides = append(f.Overrides, override)
		}
	}
	f.TellsComposites, f.TellsFields = f.TellsComposites || other.TellsComposites, f.TellsFields || other.TellsFields
}

// checkCommas is for the Firebase CLI's parser, which takes comments and nothing else beyond JSON.
func (r reader) checkCommas(node *input.Node) {
	if node.TrailingComma != nil {
		r.Problem(*node.TrailingComma, "the Firebase CLI cannot read a comma after the last item")
	}
	for _, item := range node.Items {
		r.checkCommas(item)
	}
}

// checkDeployable finds what changes nothing in a simulation, and yet is refused by a deploy.
func (r reader) checkDeployable(entry *input.Node) {
	if group := entry.Get("collectionGroup"); group.Is(input.String) && group.Text != DatabaseDefault {
		if strings.Contains(group.Text, "/") {
			r.Problem(group.Position, "%s is a path, and a collection group is only the last ID of one", group)
		} else {
			r.Check(group.Position, document.CheckID(group.Text))
		}
	}
	fields := entry.Get("fields")
	if !fields.Is(input.List) {
		return
	}
	if unique := entry.Get("unique"); unique != nil {
		r.Problem(unique.Position, `the Firebase CLI refuses "unique", even if it is false`)
	}
	if density := entry.Get("density"); density.Is(input.String) && density.Text != "SPARSE_ALL" && density.Text != "DENSITY_UNSPECIFIED" {
		r.Problem(density.Position, "the Standard edition has no density %s, only SPARSE_ALL", density)
	}
	for i := 1; i < len(fields.Items); i++ {
		path := fields.Items[i-1].Get("fieldPath")
		if path != nil && path.Text == document.NameField && fields.Items[i].Get("vectorConfig") == nil {
			r.Problem(path.Position, "%s must be the last field of an index", document.NameField)
		}
	}
}
