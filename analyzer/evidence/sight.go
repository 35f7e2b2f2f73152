package evidence

import "github.com/firedrill/firedrill/target/index"

// Setting is what events do not say of themselves.
type Setting struct {
	Indexes *index.Config
	// IndexesGiven says that Indexes is the user's, and not just the automatic ones.
	IndexesGiven bool
	// Lacks is what the source cannot show.
	Lacks Sight
	// Files is nil unless a project's files were read.
	Files *Files `json:"-"`
}

// Sight is a set of things that a source of evidence can show.
type Sight uint16

// What sources differ in. A simulation shows everything.
const (
	Traffic   Sight = 1 << iota // requests, which files and exports do not hold
	Pace                        // rates and times that mean something, as a test suite's do not
	Content                     // documents' fields, and so their sizes and index entries
	Queries                     // queries' shapes and offsets, and how much they return
	Results                     // whether a document that was asked for exists
	Listeners                   // listeners and what they get
	Internals                   // splits, queues, lock waits and tombstones
	Order                       // which requests a client awaited, or tried again

	Everything = Order<<1 - 1
)

// Shows reports whether the source shows all of sight.
func (s Setting) Shows(sight Sight) bool { return s.Lacks&sight == 0 }

// Unpaced reports whether the traffic's rate means nothing.
func (s Setting) Unpaced() bool { return !s.Shows(Pace) }
