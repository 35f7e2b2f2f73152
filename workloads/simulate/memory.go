package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// What things take in memory beyond their own bytes, as measured.
const (
	recordBytes   = 140 // with its slot in the map
	entryBytes    = 70
	pickableBytes = 30
	listenerBytes = 1000
	startBytes    = 1500
	// The garbage collector's room to work in.
	headroom = 1.3
)

// checkMemory refuses a scenario whose documents, index entries and starts in
// flight are not going to fit, and names the largest part.
func checkMemory(s *scenario.Scenario, queried []*keyspace.Space, available uint64) error {
	documents, inFlight := forecast(s)
	total, largest := inFlight*startBytes, input.Problem{Position: s.Flows[0].Steps[0].Position}
	most, what := total, fmt.Sprintf("%s starts in flight at once", humanize.Commaf(float64(int64(inFlight))))
	for _, listener := range s.Listeners {
		bytes := float64(listener.Count) * listenerBytes
		if total += bytes; bytes > most {
			most, what, largest.Position = bytes, humanize.Comma(int64(listener.Count))+" listeners", listener.Step.Position
		}
	}
	for _, c := range s.Collections {
		bytes := documents[c] * bytesPerDocument(c, queried)
		if total += bytes; bytes > most {
			most, what, largest.Position = bytes, fmt.Sprintf("%s documents in %q", humanize.Commaf(float64(int64(documents[c]))), c.Path), c.Position
		}
	}
	if total *= headroom; available == 0 || total <= float64(available) {
		return nil
	}
	largest.Message = fmt.Sprintf("this run needs about %s of memory and %s is available; most of that is for %s. Lower a preload, a rate or the duration",
		humanize.IBytes(uint64(total)), humanize.IBytes(available), what)
	return tooLarge{input.Problems{largest}}
}

// ErrTooLarge marks the error for a scenario that does not fit in memory.
var ErrTooLarge = errors.New("too large to simulate")

type tooLarge struct{ input.Problems }

func (e tooLarge) Unwrap() []error { return []error{e.Problems, ErrTooLarge} }

// forecast returns how many documents and old versions each collection will hold, and the
// most starts that are paused at one time.
func forecast(s *scenario.Scenario) (documents map[*scenario.Collection]float64, inFlight float64) {
	documents = map[*scenario.Collection]float64{}
	created := map[*scenario.Collection]float64{}
	var count func(steps []*scenario.Step, times float64) time.Duration
	count = func(steps []*scenario.Step, times float64) (pauses time.Duration) {
		for _, step := range steps {
			rounds := float64(step.Repeat) * step.Chance
			switch {
			case step.Verb == scenario.Create || (step.Verb == scenario.Set || step.Upsert) && cmp.Or(step.Pick.Kind, step.Collection.Pick.Kind) == scenario.New:
				created[step.Collection] += times * rounds
			case step.Verb.Writes(): // the version that it replaces stays for as long as reads look back
				documents[step.Collection] += times * rounds * min(float64(s.LookBack)/float64(s.Duration), 1)
			}
			pauses += time.Duration(min(rounds*float64(step.Length+count(step.Steps, times*rounds)), float64(s.Duration)))
		}
		return pauses
	}
	for _, flow := range s.Flows {
		pauses := count(flow.Steps, flow.Schedule.Starts())
		inFlight += min(flow.Schedule.Peak()*pauses.Seconds(), flow.Schedule.Starts())
	}
	for _, c := range s.Collections {
		if c.Deleted && s.Duration > s.Profile.TombstoneLife {
			// Taking deletes to keep up errs towards letting the run start.
			created[c] *= float64(s.Profile.TombstoneLife) / float64(s.Duration)
		}
		documents[c] += float64(c.Preload) + created[c]
	}
	return documents, inFlight
}

func bytesPerDocument(c *scenario.Collection, queried []*keyspace.Space) float64 {
	const typicalParentID = 24
	name := float64(len(c.Path)) + meanBytes(c.ID)
	for parent := c.Parent; parent != nil; parent = parent.Parent {
		name += typicalParentID
	}
	total := 0.0
	if c.Revisits {
		total += recordBytes + name + meanBytes(c.Fields)
	}
	if c.Picked {
		total += pickableBytes + name
	}
	for _, space := range queried {
		if space.Collection != c.LastID() {
			continue
		}
		total += entryBytes + name
		for _, field := range space.Index.Fields {
			if shape := c.Fields[field.Path[0]]; shape != nil {
				total += min(meanBytes(shape), 1500)
			}
		}
	}
	return total
}

func meanBytes(shape generate.Shape) float64 {
	const trials = 8
	next, context, total := shape.New(), generate.TrialContext(), 0
	for range trials {
		total += len(next(nil, context))
	}
	return float64(total) / trials
}
