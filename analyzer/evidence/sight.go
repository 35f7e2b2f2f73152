package evidence

import "github.com/firedrill/firedrill/target/index"

// Setting is what events do not say of themselves.
type Setting struct {
	Indexes *index.Config
	// IndexesGiven says that Indexes is the user's, and not just the automatic ones.
	IndexesGiven bool
	// Lacks is what the source cannot show.
	Lacks Sight
	// Ongoing says that the traffic began before the record of it, and Production that Firestore itself served it.
	Ongoing, Production bool
	// Projects is the IDs of those that the traffic or the files name.
	Projects []string
	// ReadPrice is dollars for 100,000 reads.
	ReadPrice float64
	// Shards is how many machines share the traffic, if this is one of several.
	Shards int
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
	Order                       // which requests a client tried again
	Clients                     // how far away a client is, and which requests it awaited
	Names                       // documents' names, which only a project's files lack

	Everything = Names<<1 - 1
)

// Shows reports whether the source shows all of sight.
func (s Setting) Shows(sight Sight) bool { return s.Lacks&sight == 0 }

// Unpaced reports whether the traffic's rate means nothing.
func (s Setting) Unpaced() bool { return !s.Shows(Pace) }
