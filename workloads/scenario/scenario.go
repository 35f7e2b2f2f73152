// Package scenario reads and checks scenario files. A Scenario is plain data:
// running one changes nothing in it.
package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/schedule"
)

// Limits on a scenario. Past them a run would not end, or not fit in memory.
const (
	MaxDuration = 30 * 24 * time.Hour
	MaxRate     = 1_000_000      // starts a second, for one flow
	MaxWork     = 10_000_000_000 // documents touched, in a whole run
	MaxPreload  = 1_000_000_000
	MaxRepeat   = 100_000 // documents in one block, other than a bulk writer
	// MaxValueBytes lets a scenario go well over Firestore's limit, and see the write fail.
	MaxValueBytes = 8 * document.MaxDocumentSize
)

// Scenario is a data model and the traffic on it.
type Scenario struct {
	// File and Text are what it was read from.
	File string
	Text []byte
	// IndexFile is the path of the one that it names, if that was read.
	IndexFile string

	Name         string
	Duration     time.Duration
	Seed         uint64
	Warm         bool
	MeasureAfter time.Duration
	Profile      model.Profile
	Location     model.Location
	Faults       []model.Fault
	Prices       Prices
	Indexes      *index.Config
	// AssumeIndexes is set if no indexes were given: a query then gets the one it needs.
	AssumeIndexes bool
	// LookBack is the furthest into the past that any read goes.
	LookBack    time.Duration
	Collections []*Collection // each after those that its names depend on
	Flows       []*Flow
	Listeners   []*Listener
	// Reconnects is the times at which every listener's client drops and comes back.
	Reconnects []Reconnect
	Gates      []string
	Guesses    []Guess
	// WarmStride, if above 1, has a warm start rehearse only one start in that many. No file sets it.
	WarmStride int

	root *input.Node
	// The current documents that naming or filling each collection's calls for, and those that each step does.
	needs     map[*Collection][]reference
	stepNeeds map[*Step][]reference
}

// Prices is US dollars for 100,000 operations, and for a GiB stored for a month.
type Prices struct {
	Reads, Writes, Deletes, Storage float64
}

// Collection describes the documents at one path, such as "users/*/events".
type Collection struct {
	input.Position
	Path string
	// Parent is the collection that the path's last * stands for, or nil, and
	// Below is the rest of the path.
	Parent *Collection
	Below  string

	ID          generate.Shape
	Fields      generate.Map
	Pick        Pick
	Preload     int
	PreloadOver time.Duration

	// What the flows do with it, which decides what a run has to remember.
	Created  bool // a step adds documents
	Picked   bool // something draws from the existing documents
	Deleted  bool
	Revisits bool // something needs a document again, beyond its name in a query's results
}

// PickKind is a way to choose a document.
type PickKind int

// The ways. The zero value keeps the current document.
const (
	Current PickKind = iota
	Uniform
	Zipfian
	Latest
	InOrder
	KeyOrder
	New
	ByID
)

// Pick says how to choose a document.
type Pick struct {
	Kind PickKind
	ID   generate.Shape // for ByID
}

// Flow is a sequence of steps that starts on a schedule.
type Flow struct {
	Name     string
	Schedule schedule.Schedule
	Steps    []*Step

	// The client that runs it.
	Mobile   bool
	Distance time.Duration
	Retries  int
}

// Listener is Count clients that each listen to a query or a document.
type Listener struct {
	Name     string
	Count    int
	Step     *Step // a Query or a Get
	Distance time.Duration
	// They open at random times from Start, for Over. If both are 0 they are open from before the run.
	Start, Over time.Duration
	// Lifetime, if above 0, is how long each stays before another takes its place.
	Lifetime time.Duration
}

// Reconnect has every listener close At a time, and open again within Over.
type Reconnect struct {
	At, Over time.Duration
}

// Realtime reports whether anything follows the changelog.
func (s *Scenario) Realtime() bool {
	return len(s.Listeners) > 0 || slices.ContainsFunc(s.Flows, func(f *Flow) bool { return f.Mobile })
}

// ListenerNames returns the listeners' names, in the file's order.
func (s *Scenario) ListenerNames() []string {
	var names []string
	for _, listener := range s.Listeners {
		names = append(names, listener.Name)
	}
	return names
}

// Verb is what a step does.
type Verb string

// The verbs.
const (
	Create      Verb = "create"
	Set         Verb = "set"
	Update      Verb = "update"
	Delete      Verb = "delete"
	Batch       Verb = "batch"
	Pause       Verb = "pause"
	Get         Verb = "get"
	Query       Verb = "query"
	Count       Verb = "count"
	Transaction Verb = "transaction"
	Parallel    Verb = "parallel"
	Bulk        Verb = "bulk"
)

// Writes reports whether the verb changes one document.
func (v Verb) Writes() bool { return v == Create || v == Set || v == Update || v == Delete }

// Step is one thing that a flow does, Repeat times.
type Step struct {
	input.Position
	Verb   Verb
	Repeat int
	Chance float64 // of being done at all

	Collection *Collection
	Pick       Pick
	// Fields adds to the collection's fields, or replaces some, in Create and Set.
	Fields generate.Map
	// Edits, sorted by path, is what Update changes. Without any it writes
	// every field afresh.
	Edits []Edit
	// Upsert makes Update create a document that is missing.
	Upsert bool

	// Steps is those inside a block, those that a Get falls back on if its
	// document is missing, or those that a query commits with its results.
	Steps    []*Step
	Length   time.Duration // of a Pause
	Stale    time.Duration
	Search   *Search // of a Query or Count
	Attempts int     // of a Transaction
	ReadOnly bool
	Ramp     schedule.Ramp // of a Bulk
}

// Edit describes a change to one field.
type Edit struct {
	Path    document.FieldPath
	Action  document.Action
	Operand generate.Shape
}

// LastID is the collection's own ID, as in "events".
func (c *Collection) LastID() string { return c.Path[strings.LastIndex(c.Path, "/")+1:] }

// FlowNames returns the flows' names, in the file's order.
func (s *Scenario) FlowNames() []string {
	names := make([]string, len(s.Flows))
	for i, flow := range s.Flows {
		names[i] = flow.Name
	}
	return names
}
