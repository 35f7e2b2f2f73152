package analyzer

import (
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// Recording analyses an application's own requests as they are served. It has no
// flows, so each kind of request stands for one: an event's Flow is its Op, and
// a listener's is trace.Notify.
type Recording struct{ *recorder }

const listenerName = "listen"

// NewRecording starts a recording. Unless showValues is set, nothing that looks personal is kept.
func NewRecording(name string, location model.Location, known evidence.Setting, showValues bool) *Recording {
	known.Ongoing = true
	return &Recording{newRecorder(setting{
		summary: record.Summary{Source: record.Recorded, Name: name, Location: location, Paced: !known.Unpaced()},
		flows:   []string{"commit", "lookup", "query"}, listeners: []string{listenerName},
		prices: scenario.ListPrices[location], evidence: known, private: !showValues,
	})}
}

// Observe takes in an event. A listener's poll counts as the query or lookup that it is.
func (r *Recording) Observe(event *trace.Event) {
	retried := event.WillRetry && event.Code == trace.Aborted
	if r.Request(event); event.Phase != trace.Waiting && event.Flow != trace.TTL && int(event.Op) < len(r.flows) && !retried {
		r.Result(&flow.Result{Flow: int(event.Op), Due: event.Start - event.LockWait, End: event.End, Status: event.Status})
	}
}

// InvalidID takes in a request that named a document by an ID that Firestore refuses.
func (r *Recording) InvalidID(collection, id string) { r.collector.ObserveInvalidID(collection, id) }

// Notified takes in a snapshot that a listener gets.
func (r *Recording) Notified(snapshot *target.Snapshot, arrives time.Duration) {
	r.Heard(&flow.Hearing{Snapshot: snapshot, Arrives: max(arrives, snapshot.Committed)})
}

// Finish returns the record of a recording that went on for the given time.
func (r *Recording) Finish(length time.Duration, spaces []*keyspace.Space) (*record.Run, error) {
	return r.masked(r.finish(simulate.Outcome{Reached: length, Spaces: spaces}))
}

// Snapshot returns the record so far, and leaves the recording running.
func (r *Recording) Snapshot(now time.Duration, spaces []*keyspace.Space) (*record.Run, error) {
	return r.masked(r.snapshot(simulate.Outcome{Reached: now, Spaces: spaces}))
}

func (r *Recording) masked(run *record.Run, err error) (*record.Run, error) {
	if err == nil && r.private {
		mask(&run.Summary)
	}
	return run, err
}

// mask hides personal data in the names that a summary quotes. Keys are masked when they are put into words.
func mask(s *record.Summary) {
	hide := keyspace.MaskNames
	for i := range s.Findings {
		s.Findings[i].Mask()
	}
	for _, stats := range append([]record.Stats{s.Total}, s.Flows["commit"], s.Flows["lookup"], s.Flows["query"]) {
		for code, message := range stats.Messages {
			stats.Messages[code] = hide(message)
		}
	}
	collections := map[string]record.Collection{}
	for id, c := range s.Collections {
		merged := collections[hide(id)]
		if merged.Writes, merged.Lookups = merged.Writes+c.Writes, merged.Lookups+c.Lookups; merged.Queries == nil {
			merged.Queries = map[string]int64{}
		}
		for shape, count := range c.Queries {
			merged.Queries[hide(shape)] += count
		}
		collections[hide(id)] = merged
	}
	s.Collections = collections
}

// namesAPerson spares a collection with a long number in its ID, as test suites give theirs.
func namesAPerson(d index.Definition) bool {
	return strings.Contains(d.Collection, "@") || slices.ContainsFunc(d.Fields, func(f index.Field) bool { return keyspace.MaskNames(f.Path.String()) != f.Path.String() })
}
