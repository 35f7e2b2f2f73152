package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/names"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/index"
)

// Exports, index files and short test suites show no keys moving, so the form of a name must do.

const (
	fewestIDs = 3
	// Fewer documents than this are more likely a fixed list than something that grows.
	fewestThatGrow = 100
)

func (s *subject) guessFromIDs() []Finding {
	ids := s.NewIDs
	for shape := names.Scattered + 1; shape < names.Shapes; shape++ {
		count := ids.Shapes[shape]
		// A test suite numbers its fixtures, and numbers that are far apart were not counted.
		counted := !s.run.Shows(evidence.Traffic) && count >= fewestThatGrow && (ids.Highest-ids.Lowest)/10 < count
		if count < fewestIDs || 10*count < 9*ids.Count || shape == names.Counter && !counted {
			continue
		}
		f := Finding{Severity: Note, Fix: scatterIDs, Ranges: s.documentRanges()}
		f.Message = fmt.Sprintf("Of %s looked at in %s, %s are %s, so new documents land at one end of one split. %s",
			words.Plural(ids.Count, "ID"), s.ID, words.Count(count), shape, sequentialCeiling)
		f.forLater()
		return []Finding{f}
	}
	return nil
}

func guessSequentialIndexes(p *project) (findings []Finding) {
	if p.Files == nil {
		return nil
	}
	guessed := map[string]bool{}
	add := func(f Finding) {
		if f.forLater(); !guessed[f.Subject()] {
			guessed[f.Subject()], findings = true, append(findings, f)
		}
	}
	for _, d := range p.Indexes.Composites {
		if first := d.MainField(); len(d.Fields) > 1 && slices.Equal(first, d.Fields[0].Path) && names.LikeWriteTime(first[len(first)-1]) {
			add(Finding{
				Severity: Note, Collection: d.Collection, Field: first.String(), At: d.At,
				Message: fmt.Sprintf("The index %s begins with %s, which by its name rises with each write, and no exemption applies to a composite index. %s", d, first, sequentialCeiling),
				Fix:     "Put a field with many values in front: a user, a device, or a shard number chosen at random.",
			})
		}
	}
	for _, c := range p.Collections {
		atRoot := slices.ContainsFunc(c.Spaces, func(space *evidence.Space) bool { return space.Pattern == c.ID })
		for _, field := range c.Times {
			indexed := len(p.Indexes.Singles(c.ID, field.Path)) > 0 && !slices.Equal(field.Path, p.Indexes.TTLField(c.ID))
			if !p.Shows(evidence.Traffic) && atRoot && indexed && field.Count >= fewestThatGrow && names.LikeWriteTime(field.Path[0]) {
				f := Finding{Severity: Note, Collection: c.ID, Field: field.Path.String()}
				f.Message = fmt.Sprintf("The timestamp %s is indexed, and by its name it rises with each write. %s", field.Path, sequentialCeiling)
				f.exempt("Unless a query filters or orders by it, exempt it. ", index.Override{Collection: c.ID, Path: field.Path})
				add(f)
			}
		}
	}
	return findings
}
