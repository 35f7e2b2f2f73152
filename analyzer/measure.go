package analyzer

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/remote"
	"github.com/firedrill/firedrill/workloads/drive"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// LoadOptions is how to send real load.
type LoadOptions struct {
	drive.Options
	// MaxLag is how late all but 1% of requests must leave, at most, for the run to be a measurement.
	MaxLag time.Duration
	// AsShard keeps what a merge needs, and leaves the gates to it.
	AsShard bool
	// Watcher, if set, sees everything as it happens, and Live a digest once a second.
	Watcher Watcher
	Live    func(Live)
}

// Plan returns text that is the same for processes that are to send the same load at the same time.
func Plan(s *scenario.Scenario, shards int, startAt time.Time) string {
	hash := sha256.New()
	fmt.Fprintln(hash, string(s.Text), s.Seed, s.Duration, string(s.Indexes.File()), s.AssumeIndexes, shards, startAt.UTC())
	// Flags can change these.
	for _, f := range s.Flows {
		fmt.Fprintln(hash, f.Schedule)
	}
	for _, l := range s.Listeners {
		fmt.Fprintln(hash, l.Count)
	}
	for _, c := range s.Collections {
		fmt.Fprintln(hash, c.Preload)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// Measure sends s to a database as real load. If ctx ends first, it returns the run so far.
func Measure(ctx context.Context, s *scenario.Scenario, to *remote.Run, options LoadOptions) (*record.Run, error) {
	known := settingOf(s)
	known.summary.Source, known.summary.Warm = record.Measured, false
	known.evidence.Lacks, known.evidence.Shards, known.evidence.Production = evidence.Internals, to.Shards, to.Secure
	m := newMeasurement(known, options)
	// So late a start has spoilt the run already, and sending it would only make the next ones later.
	options.DropAfter = 10 * options.MaxLag
	outcome, err := drive.Run(ctx, s, to, options.Options, m)
	cleaned := to.RestoreRoot(ctx)
	if err != nil {
		return nil, err
	}
	run, err := m.finish(simulate.Outcome{Reached: outcome.Reached, Interrupted: outcome.Interrupted, Spaces: outcome.Spaces})
	if err != nil {
		return nil, err
	}
	softenGuesses(run, s)

	summary := &run.Summary
	summary.Load = &record.Load{
		Endpoint: to.Host, Emulator: !to.Secure, Database: string(to.Database), RunID: to.RunID, Root: remote.RootPath(to.RunID),
		Started: outcome.Started, Shards: to.Shards, Preloaded: m.preloaded, Lag: m.lag.stats().Latency,
	}
	summary.Billing.Writes += m.preloaded
	summary.Billing.USD = roundUSD(summary.Billing.USD + PreloadPrice(s, m.preloaded))
	summary.Load.Invalid = invalidity(summary.Load, outcome, cleaned, options)
	summary.Notes = slices.Concat(loadNotes(summary), processNotes(outcome, to.Skew), scenarioNotes(s))
	if !options.AsShard {
		summary.Gates, err = gate.JudgeAll(summary, s.Gates)
		return run, err
	}
	summary.Load.Shard = new(to.Shard)
	summary.Notes = append(summary.Notes, "This is one shard's part. Gates are judged, and findings hold, only once the shards are merged.")
	run.Shard = &record.Shard{
		Format: record.Format, Plan: to.Plan, Length: s.Duration, MeasureAfter: s.MeasureAfter, Gates: s.Gates, Guesses: s.Guesses,
		Notes: scenarioNotes(s), Flows: m.flows, Listeners: m.listeners, Evidence: run.Evidence,
	}
	for _, t := range m.tallies() {
		saved, err := t.save()
		if err != nil {
			return nil, err
		}
		run.Shard.Tallies = append(run.Shard.Tallies, saved)
	}
	return run, nil
}

// PreloadPrice is what it costs to write some documents before the start.
func PreloadPrice(s *scenario.Scenario, documents int64) float64 {
	return float64(documents) * s.Prices.Writes / 100_000
}

// roundUSD drops the noise of binary arithmetic.
func roundUSD(usd float64) float64 { return math.Round(usd*1e8) / 1e8 }

func invalidity(load *record.Load, outcome drive.Outcome, cleaned bool, options LoadOptions) string {
	switch lag := load.Lag.P99; {
	case outcome.OverBudget && load.Shards > 1:
		return "it was stopped because it had spent its share of the --budget of " + words.Dollars(options.Budget)
	case outcome.OverBudget:
		return "it was stopped because it had spent its --budget of " + words.Dollars(options.Budget)
	case cleaned:
		return "its documents were deleted while it ran, as by firedrill clean"
	case lag != nil && *lag > *millis(options.MaxLag):
		return fmt.Sprintf("the generator could not keep up: 1%% of its requests left %s or more after their time, and --max-lag allows %s. "+
			"Lower the rate, give it more processors, or use more shards", words.Millis(*lag), words.Duration(options.MaxLag))
	}
	return ""
}

// loadNotes says what a reader must know of a measurement's figures.
func loadNotes(s *record.Summary) (notes []string) {
	const noticeableLag = 10 // milliseconds
	if lag := s.Load.Lag.P99; s.Load.Invalid != "" {
		notes = append(notes, "This run is not a valid measurement: "+s.Load.Invalid+".")
	} else if lag != nil && *lag > noticeableLag {
		notes = append(notes, fmt.Sprintf("1%% of requests left %s or more after their time. The latencies include that.", words.Millis(*lag)))
	}
	if s.Load.Emulator {
		notes = append(notes, "The server was a stand-in for Firestore, so the latencies and errors are its own.")
	}
	if s.Total.Dropped > 0 {
		notes = append(notes, fmt.Sprintf("%s never left, because --max-in-flight requests awaited answers or the generator was far behind. "+
			"They count in the error rate and have no latency.", words.Plural(s.Total.Dropped, "start")))
	}
	return notes
}

func processNotes(outcome drive.Outcome, skew time.Duration) (notes []string) {
	if outcome.Unfinished > 0 {
		notes = append(notes, words.Plural(outcome.Unfinished, "start")+" had steps left when the run was stopped. The figures leave those out.")
	}
	if skew.Abs() > 10*time.Millisecond {
		notes = append(notes, "This machine's clock is at least "+words.Duration(skew.Abs())+" off the server's. That much was allowed for.")
	}
	return notes
}

// scenarioNotes names what a scenario asks for that only a simulation can do.
func scenarioNotes(s *scenario.Scenario) (notes []string) {
	if s.Warm {
		notes = append(notes, "A warm start is for simulations: this load began cold, under a new root. Begin with a ramp, and set measure_after.")
	}
	if len(s.Faults) > 0 {
		notes = append(notes, "Lost zones, lost regions and restarts are for simulations, and did not happen.")
	}
	if slices.ContainsFunc(s.Flows, func(f *scenario.Flow) bool { return f.Distance > 0 }) ||
		slices.ContainsFunc(s.Listeners, func(l *scenario.Listener) bool { return l.Distance > 0 }) {
		notes = append(notes, "A client's distance is for simulations: latencies are from this machine.")
	}
	return notes
}
