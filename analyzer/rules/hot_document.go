package rules

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
)

var hotDocument = Rule{
	Name:    "hot-document",
	Summary: "One document takes more writes or reads than a single row can.",
	Why: "A write locks its document until it has committed, which takes tens of milliseconds, and a transaction holds the lock from its read. So one document takes " +
		"only tens of writes a second. Reads take no lock, but one document lives on one split. Firestore documents no figure for either, so these limits rest on the model.",
	When: "Over a minute, a document's own writes would keep it locked for 40% of the time (a warning) or 90% (an error), not counting time spent in a split's queue. " +
		"Or it is read 2,000 times a second (a warning). Either is an error if requests failed for it, as are lock conflicts that no other rule explains.",
	Fix: "For a counter, write to one of several shard documents at random, add them up to read it, and exempt the counted field from indexing. " +
		"For reads, cache the document or keep several copies. Keep transactions short, and use an increment instead of reading first.",
	Example:  "hot-document",
	check:    checkHotDocument,
	Needs:    evidence.Pace,
	fallback: lockConflicts,
}

const (
	// The share of the time for which a document is locked.
	lockedWarning, lockedError, lockedAim = 0.4, 0.9, 0.15
	hotReads, readsAim                    = 2000, 1000
	// usualHold stands in where none of a document's commits was timed.
	usualHold = 25 * time.Millisecond
)

type hot struct {
	space *evidence.Space
	*evidence.HotDocument
}

func (s *subject) hottest(crowd func(*evidence.Space) *evidence.Crowd, score func(hot) float64) (hot, float64) {
	var all []hot
	for _, space := range s.Spaces {
		for _, document := range crowd(space).Hot {
			all = append(all, hot{space, document})
		}
	}
	return maxBy(all, score)
}

// hold is how long a write locks the document.
func (h hot) hold() time.Duration {
	if h.Commits == 0 || h.Held == 0 {
		return usualHold
	}
	return h.Held / time.Duration(h.Commits)
}

func (h hot) name() string { return words.Short(h.space.KeyText(h.Key)) }

func checkHotDocument(s *subject) []Finding { return append(s.hotWrites(), s.hotReads()...) }

func (s *subject) hotWrites() []Finding {
	h, locked := s.hottest(func(space *evidence.Space) *evidence.Crowd { return &space.Written },
		func(h hot) float64 { return s.run.PeakRate(h.Operations) * h.hold().Seconds() })
	if locked < lockedWarning {
		return nil
	}
	f := Finding{Severity: Warning, Excess: locked, Ranges: []string{h.space.Label()}}
	each := "Each locks it for %s, so"
	if h.Held == 0 {
		each = "If each locks it for the usual %s,"
	}
	f.Message = fmt.Sprintf("The document %s is asked to take %s writes a second. "+each+" it can take about %s.",
		h.name(), words.Number(s.run.PeakRate(h.Operations)), words.Duration(h.hold()), words.Number(1/h.hold().Seconds()))
	if s.Lost > 0 {
		f.Message += fmt.Sprintf(" %s failed for contention.", words.Plural(s.Lost, "request"))
	}
	// A conflict is the document's own doing only if no queue lengthened its locks.
	if locked >= lockedError || s.matters(s.Lost) && *s.errors == 0 {
		f.Severity = Error
	}
	f.Fix = fmt.Sprintf("Spread these writes over %.0f or more documents, chosen at random, and combine them when reading.", math.Ceil(locked/lockedAim))
	var rising []document.FieldPath
	for _, e := range s.Edges {
		if of := e.Space.Index; of != nil && !of.Composite && !e.Deleting && !e.Space.Queried && !slices.ContainsFunc(rising, of.MainField().HasPrefix) {
			rising = append(rising, of.MainField())
		}
	}
	if len(rising) > 0 {
		f.exempt(" Exempt the rising fields too, or their indexes become the next limit. ", s.exemptions(rising, nil)...)
	}
	return []Finding{f}
}

func (s *subject) hotReads() []Finding {
	h, rate := s.hottest(func(space *evidence.Space) *evidence.Crowd { return &space.Read }, func(h hot) float64 { return s.run.PeakRate(h.Operations) })
	if rate < hotReads {
		return nil
	}
	f := Finding{Severity: Warning, Excess: rate / hotReads, Ranges: []string{h.space.Label()}, identity: "reads"}
	f.Message = fmt.Sprintf("The document %s is read %s times a second, and no split can be smaller than one document.", h.name(), words.Number(rate))
	s.blame(&f)
	f.Fix = fmt.Sprintf("Cache it, or keep %.0f or more copies and read one at random.", math.Ceil(rate/readsAim))
	return []Finding{f}
}

// lockConflicts makes sure that no failure over a lock goes without a cause. An
// overloaded split elsewhere lengthens every lock, and is cause enough.
func lockConflicts(s *subject) []Finding {
	if !s.matters(s.Lost) || *s.errors > 0 {
		return nil
	}
	row, cause := s.Contended, "because of other transactions"
	if s.Overstayed > s.Lost/2 {
		cause = "because their transactions held locks past the deadline of 20 seconds"
	}
	f := Finding{
		Severity: Error,
		Ranges:   []string{row.Space.Label()},
		Message:  fmt.Sprintf("%s failed %s, over %s in %s among others.", words.Plural(s.Lost, "request"), cause, words.Short(row.Space.KeyText(row.Key)), row.Space.Label()),
		Fix:      "Make the transactions shorter and have them read less: do slow work and unrelated reads outside them, and use an increment instead of reading first.",
	}
	h, rate := s.hottest(func(space *evidence.Space) *evidence.Crowd { return &space.Written }, func(h hot) float64 {
		if h.space.ID != row.Space.ID || !bytes.Equal(h.Key, row.Key) {
			return 0
		}
		return s.run.PeakRate(h.Operations)
	})
	if rate > 1 && s.Overstayed <= s.Lost/2 {
		f.Message += fmt.Sprintf(" That document is asked to take %s writes a second.", words.Number(rate))
		f.Fix += fmt.Sprintf(" If it is a counter, spread its writes over %.0f or more documents, chosen at random.", max(2, math.Ceil(rate*h.hold().Seconds()/lockedAim)))
	}
	return []Finding{f}
}
