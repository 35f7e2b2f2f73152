package analyzer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/traffic"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/replay"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/target/wire"
	"github.com/firedrill/firedrill/workloads/flow"
)

// Analysis is how to analyse recorded traffic.
type Analysis struct {
	Name string
	// Indexes is by database ID, with "" for any other. If it is nil, a trace's own are used.
	Indexes    map[string]*index.Config
	Location   model.Location
	ShowValues bool
	// Files, if set, is judged along with the traffic.
	Files *evidence.Files
	// Takes, if set, chooses the databases to look at. The ID is "" where a record names none.
	Takes func(databaseID string) bool
}

// maxSpaces bounds the memory for an application that makes up collection IDs from its data.
const maxSpaces = 100_000

// Analyze makes a run of recorded traffic. If ctx ends first, it returns the run so far.
func Analyze(ctx context.Context, t *traffic.Traffic, a Analysis) (*record.Run, error) {
	if a.Indexes == nil {
		a.Indexes = t.Indexes
	}
	known := evidence.Setting{Indexes: index.Main(a.Indexes), IndexesGiven: len(a.Indexes) > 0, Lacks: t.Lacks, Production: t.Production, Files: a.Files}
	p := &playback{
		Recording: NewRecording(a.Name, a.Location, known, a.ShowValues), traffic: t, takes: a.Takes, databases: map[string]bool{},
		player: replay.New(replay.Options{Indexes: a.Indexes, Private: !a.ShowValues, Epoch: t.Epoch}),
	}
	interrupted := false
	for count := 1; !interrupted; count++ {
		r, err := t.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if p.play(r); len(p.player.Spaces()) > maxSpaces {
			return nil, fmt.Errorf("the traffic has over the limit of %s collections and indexes; are collection IDs made from data?", words.Count(maxSpaces))
		}
		interrupted = count%4096 == 0 && ctx.Err() != nil
	}
	for _, database := range slices.Sorted(maps.Keys(p.databases)) {
		project, _ := wire.Database(database).IDs()
		p.collector.ObserveProject(project)
	}
	// A rate needs a time to be over, and the last request must fall inside it.
	run, err := p.Finish(max(p.last+time.Microsecond, time.Second), p.player.Spaces())
	if err != nil {
		return nil, err
	}
	s := &run.Summary
	s.Interrupted, s.Input, s.Notes = interrupted, &t.Input, append(s.Notes, inputNotes(t)...)
	s.Listeners[listenerName] = p.heard
	return run, nil
}

// playback feeds records to a recording.
type playback struct {
	*Recording
	player  *replay.Player
	traffic *traffic.Traffic
	takes   func(string) bool
	// databases says of each whether it is taken. So does taken, of the last record's.
	databases map[string]bool
	database  string
	taken     bool
	last      time.Duration
	// heard has no latencies, since no record says when a snapshot arrived.
	heard record.Listener
}

func (p *playback) play(r *tracefile.Record) {
	if r.Database != p.database || len(p.databases) == 0 {
		_, id := wire.Database(r.Database).IDs()
		p.database, p.taken = r.Database, p.takes == nil || p.takes(id)
		p.databases[r.Database] = p.taken
	}
	if p.last = r.Start; !p.taken {
		return
	}
	if r.Kind == tracefile.Refused {
		p.InvalidID(r.Collection, r.ID)
	}
	event := p.player.Play(r)
	switch {
	case event == nil:
		if r.Kind == tracefile.Notify && r.Delivery.Billed > 0 {
			p.traffic.Skip("from a listener that began earlier, and without its query")
		}
		return
	case r.Kind == tracefile.Notify && event.Delivery.Documents > 0:
		p.heard.Notifications += int64(event.Delivery.Listeners)
	case r.Kind == tracefile.Listen && r.Code == trace.OK:
		p.heard.Polls++
	}
	// A log does not say what a write replaced, so only a new document's size is known.
	for i := 0; p.evidence.Production && i < len(event.Writes); i++ {
		if w := &event.Writes[i]; len(w.Fields) == 0 || r.Writes[i].Existed {
			w.Growth = 0
		}
	}
	if r.Latency >= 0 {
		p.Observe(event)
	} else if p.Request(event); event.Delivery == nil {
		p.Result(&flow.Result{Flow: int(event.Op), Due: event.Start, End: event.Start - 1, Status: event.Status})
	}
}

// Usage says how many records were read, and why any could not be used.
func Usage(in *record.Input) string {
	if in.Unused == 0 {
		return "Read " + words.Plural(in.Records, "record") + ", and could use all."
	}
	var reasons []string
	for _, r := range in.Reasons {
		reasons = append(reasons, fmt.Sprintf("%s %s (first at %s)", words.Count(r.Count), r.Reason, r.First))
	}
	return fmt.Sprintf("Read %s, and could not use %s: %s.", words.Plural(in.Records, "record"), words.Count(in.Unused), strings.Join(reasons, "; "))
}

// inputNotes says how much of the input was used, and what it cannot show.
func inputNotes(t *traffic.Traffic) []string {
	notes := []string{Usage(&t.Input)}
	switch audit := slices.Contains(t.Input.Kinds, record.AuditLog); {
	case audit:
		notes = append(notes, "Audit logs have no field values, so they give no index heatmap, sizes or storage. They do not show splits, locks, tombstones or what a count read, "+
			"and their latency leaves out the network.")
	case !t.Production:
		notes = append(notes, "A trace does not show where the splits were, or how long notifications took.")
	case t.Lacks&evidence.Content != 0:
		notes = append(notes, "This access log has no fields, so it gives no index heatmap, sizes or storage. It does not show queries, listeners, splits or locks, so the bill leaves out their reads.")
	default:
		notes = append(notes, "An access log does not show queries, listeners, splits, locks or the values that a write replaced. The bill leaves out those reads, and only new index entries are counted.")
	}
	return notes
}
