// Package lint holds a project's files, recorded traffic, scenarios and exported
// data to the same rules as a run.
package lint

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
)

// Options is how to check.
type Options struct {
	// Against is listings of what is live.
	Against []string
	// Now is the date by which rules that expire are judged.
	Now        time.Time
	ShowValues bool
	// Memory is the bytes available to a scenario.
	Memory uint64
}

// Result is what a check found.
type Result struct {
	// Findings has the worst first, and within a severity follows the files.
	Findings []rules.Finding
	// Checked is the files and folders that were read.
	Checked []string
	// Skipped is the rules that none of them had evidence for.
	Skipped []string
	// Notes is sentences on what could not be checked.
	Notes []string
	// editable has, by a finding's fingerprint and file, the index file that its Edit is for.
	editable map[key]string
}

type key struct{ fingerprint, file string }

type linter struct {
	Options
	Result
	databases  []*database
	indexFiles map[string]*index.File
	// found has each finding's place in Findings, by its fingerprint and the file that it is about.
	found map[key]int
}

// Check judges some inputs, alone and together.
func Check(ctx context.Context, in *Inputs, options Options) (*Result, error) {
	l := &linter{Options: options, indexFiles: map[string]*index.File{}, found: map[key]int{}}
	l.Findings, l.Skipped, l.editable = []rules.Finding{}, rules.Names(), map[key]string{}
	if err := l.readFiles(in, options.Against); err != nil {
		return nil, err
	}
	if err := l.checkUse(ctx, in); err != nil {
		return nil, err
	}
	seen := map[*index.File]bool{}
	for _, d := range l.databases {
		if seen[d.Indexes] {
			d.Indexes = nil // several databases share the file
		}
		if seen[d.Indexes] = true; !d.judged {
			l.judge(d, &evidence.Evidence{Setting: d.setting(evidence.Everything)}, "")
		}
	}
	slices.SortStableFunc(l.Findings, func(a, b rules.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	slices.SortStableFunc(l.Findings, rules.BySeverity)
	return &l.Result, nil
}

func (l *linter) note(text string) {
	if !slices.Contains(l.Notes, text) {
		l.Notes = append(l.Notes, text)
	}
}

func (l *linter) judge(d *database, seen *evidence.Evidence, source string) {
	findings := rules.Check(seen)
	for i := 0; source != "" && !l.ShowValues && i < len(findings); i++ {
		findings[i].Mask()
	}
	l.add(d, findings, rules.Skipped(seen), func(rules.Finding) input.Position { return input.Position{File: source} })
}

// add files findings. One that has no place of its own goes where its fix belongs, or else where it was seen.
func (l *linter) add(d *database, findings []rules.Finding, skipped []string, seenAt func(rules.Finding) input.Position) {
	l.Skipped = slices.DeleteFunc(l.Skipped, func(name string) bool { return !slices.Contains(skipped, name) })
	for _, f := range findings {
		id := key{f.Fingerprint, f.At.File}
		if f.At.File == "" && d.Indexes != nil {
			f.At = placeOfEdit(f.Edit, d.Indexes)
		}
		if f.At.File == "" {
			f.At = seenAt(f)
		}
		if d.Indexes != nil && !d.Indexes.Listing && f.At.File == d.Indexes.At.File {
			id.file = f.At.File
			f.NameIndexFile(filepath.Base(f.At.File))
			l.editable[key{f.Fingerprint, filepath.ToSlash(f.At.File)}] = f.At.File
		}
		Place(&f)
		if at, again := l.found[id]; !again {
			l.found[id], l.Findings = len(l.Findings), append(l.Findings, f)
		} else if !l.Findings[at].Severity.AtLeast(f.Severity) {
			l.Findings[at] = f
		}
	}
}

// Place shows where a finding is.
func Place(f *rules.Finding) {
	f.File, f.Line, f.Column = filepath.ToSlash(f.At.File), f.At.Line, f.At.Column
}

func placeOfEdit(edit index.Edit, file *index.File) input.Position {
	for _, set := range edit.Set {
		if present := file.Override(set.Collection, set.Path); present != nil {
			return present.At
		}
	}
	if edit.Empty() {
		return input.Position{}
	}
	return file.At
}
