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

// NewRecording starts a recording. Unless showValues is set, nothing that looks personal is kept.
func NewRecording(name string, known evidence.Setting, showValues bool) *Recording {
	return &Recording{newRecorder(setting{
		summary: record.Summary{Source: record.Recorded, Name: name, Location: model.Regional, Paced: !known.Unpaced()},
		flows:   []string{"commit", "lookup", "query"}, listeners: []string{"listen"},
		prices: scenario.ListPrices[model.Regional], evidence: known, private: !showValues,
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
	run, err := r.finish(simulate.Outcome{Reached: length, Spaces: spaces})
	if err == nil && r.private {
		mask(&run.Summary)
	}
	return run, err
}

// mask hides personal data in the names that a summary quotes. Keys are masked when they are put into words.
func mask(s *record.Summary) {
	hide := keyspace.MaskNames
	for i := range s.Findings {
		f := &s.Findings[i]
		f.Collection, f.Field, f.Message, f.Fix = hide(f.Collection), hide(f.Field), hide(f.Message), hide(f.Fix)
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
