package main

import (
	"net/http"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/metrics"
	"github.com/firedrill/firedrill/dashboards/report"
	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/server"
	"github.com/firedrill/firedrill/target/trace"
)

const livePath = "/report"

// observe has a server that is yet to be made feed a recording, Prometheus metrics and the live report.
func observe(options *server.Options, made func() *server.Server) *analyzer.Recording {
	known := evidence.Setting{Indexes: index.Main(options.Indexes), IndexesGiven: len(options.Indexes) > 0, Lacks: evidence.Clients}
	if !options.Realistic {
		known.Lacks |= evidence.Pace
	}
	recording, meters := analyzer.NewRecording("serve", model.Regional, known, options.ShowValues), metrics.ForServer()
	options.Refused = recording.InvalidID
	options.Observe = func(event *trace.Event) {
		recording.Observe(event)
		meters.Request(event)
	}
	options.Notified = func(snapshot *target.Snapshot, arrives time.Duration) {
		recording.Notified(snapshot, arrives)
		meters.Notified(snapshot, arrives)
	}
	options.Tick = func(now time.Duration, splits int) {
		recording.Tick(now, splits)
		meters.Tick(now, splits)
	}
	options.Pages = map[string]http.Handler{
		"GET /metrics": meters.Handler(),
		"GET " + livePath: report.Live(func() (run *record.Run, err error) {
			made().Peek(func(now time.Duration, spaces []*keyspace.Space) { run, err = recording.Snapshot(now, spaces) })
			return run, err
		}),
	}
	return recording
}
