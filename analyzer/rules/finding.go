package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the run failed because of it, or a limit or a documented rate is passed
	Warning Severity = "warning" // it wastes money now, or will fail with growth
	Note    Severity = "note"    // worth knowing
)

// Severities is all of them, the worst first.
var Severities = []Severity{Error, Warning, Note}

func (s Severity) rank() int { return slices.Index(Severities, s) }

// AtLeast reports whether s is as bad as other, or worse. Nothing is as bad as what is no severity.
func (s Severity) AtLeast(other Severity) bool { return s.rank() <= other.rank() }

// Finding is one cause of trouble.
type Finding struct {
	Rule       string   `json:"rule"`
	Severity   Severity `json:"severity"`
	Collection string   `json:"collection"`
	Field      string   `json:"field"`
	Message    string   `json:"message"`
	// Fix is advice on its first line. Any further lines are text to paste.
	Fix string `json:"fix"`
	// Fingerprint is the same in every run that has this fault.
	Fingerprint string `json:"fingerprint"`
	// Ranges is the labels of the heatmap's bands in which it shows.
	Ranges []string `json:"ranges,omitempty"`
	// File, Line and Column say where it is, if that is in a file.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Guess marks one that rests on a guess in an inferred scenario.
	Guess bool `json:"guess,omitempty"`
	// Excess is how many times its limit the figure is. It orders findings of one severity.
	Excess float64 `json:"-"`
	// At is the entry of an index file or a rules file that it is about. Only the linter shows that.
	At input.Position `json:"-"`
	// Edit is the fix as a change to the index file, if it is one. Safe says that it can break no query.
	Edit index.Edit `json:"-"`
	Safe bool       `json:"-"`

	// overloads marks a cause of requests failing in queues.
	overloads bool
	// identity tells apart findings that have the same rule, collection and field.
	identity string
}

// forLater turns a fix into advice for a rate that has not been reached.
func (f *Finding) forLater() {
	if f.Severity == Note {
		f.Fix = "This needs no change until the rate nears the ceiling. " + f.Fix
	}
}

// Subject is what the finding is about, as in "orders.createdAt".
func (f Finding) Subject() string {
	if f.Field == "" || f.Collection == "" {
		return f.Collection + f.Field
	}
	return f.Collection + "." + f.Field
}

// Advice is the prose of the fix.
func (f Finding) Advice() string {
	advice, _, _ := strings.Cut(f.Fix, "\n")
	return advice
}

// Snippet is the part of the fix to paste, if there is one.
func (f Finding) Snippet() string {
	_, snippet, _ := strings.Cut(f.Fix, "\n")
	return snippet
}

// Mask hides personal data in the names that the finding quotes. Keys are masked when they are put into words.
func (f *Finding) Mask() {
	snippet := f.Snippet()
	for _, text := range []*string{&f.Collection, &f.Field, &f.Message, &f.Fix} {
		*text = keyspace.MaskNames(*text)
	}
	// An edit would put in a diff, or in a committed file, what the fix now hides.
	if len(f.Edit.Add)+len(f.Edit.Set) > 0 && f.Snippet() != snippet {
		f.Edit, f.Safe = index.Edit{}, false
		f.Fix = "A name in this fix is masked; --show-values shows it. " + f.Fix
	}
}

// NameIndexFile has the fix speak of the given file.
func (f *Finding) NameIndexFile(name string) {
	f.Fix = strings.Replace(f.Fix, "In firestore.indexes.json,", "In "+name+",", 1)
}

// BySeverity orders findings with the worst first.
func BySeverity(a, b Finding) int { return cmp.Compare(a.Severity.rank(), b.Severity.rank()) }

// Sort puts the worst first, and within a severity the furthest past its limit.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(BySeverity(a, b), cmp.Compare(b.Excess, a.Excess)) })
}
