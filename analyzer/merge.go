package analyzer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// Merger adds up the shards of a run, one at a time so that it holds little more than their heat.
type Merger struct {
	whole   *measurement
	first   *record.Run
	folders []string // by shard, or empty

	outcome  simulate.Outcome
	load     record.Load
	bill     billing.Bill
	gates    []string
	evidence evidence.Merger
	heats    []*keyviz.Heat
	spaces   [][]*keyspace.Space
}

// Add takes in the shard in a folder, unless it is there already or is of another run.
func (m *Merger) Add(folder string) error {
	run, err := record.OpenShard(folder)
	if err != nil {
		return err
	}
	if m.first == nil {
		m.begin(run)
	}
	s, number, tallies := &run.Summary, *run.Summary.Load.Shard, m.whole.tallies()
	if difference := m.mismatch(run); difference != "" {
		return fmt.Errorf("%s and %s are not shards of one run: %s", m.folders[*m.first.Summary.Load.Shard], folder, difference)
	}
	if m.folders[number] != "" {
		return fmt.Errorf("shard %d is given twice: in %s and in %s", number, m.folders[number], folder)
	}
	if len(tallies) != len(run.Shard.Tallies) {
		return fmt.Errorf("%s is damaged: its parts do not fit together", folder)
	}
	for i, t := range tallies {
		if err := t.addSaved(run.Shard.Tallies[i]); err != nil {
			return fmt.Errorf("%s is damaged: %w", folder, err)
		}
	}
	m.folders[number], m.gates = folder, append(m.gates, run.Shard.Gates...)
	m.heats, m.spaces = append(m.heats, run.Detail.Heat), append(m.spaces, run.Detail.Spaces)
	m.evidence.Add(run.Shard.Evidence)
	m.addSummary(s)
	return nil
}

func (m *Merger) begin(first *record.Run) {
	s, shard := &first.Summary, first.Shard
	m.first, m.load, m.folders = first, *s.Load, make([]string, s.Load.Shards)
	m.load.Shard, m.load.Preloaded, m.load.Invalid = nil, 0, ""
	m.bill.Flows, m.outcome.Interrupted = map[string]billing.Charges{}, true
	m.whole = newMeasurement(setting{
		summary: record.Summary{Source: record.Measured, Name: s.Name, Seed: s.Seed, Location: s.Location, Paced: true},
		flows:   shard.Flows, listeners: shard.Listeners, length: shard.Length, measureAfter: shard.MeasureAfter, evidence: shard.Evidence.Setting,
	}, LoadOptions{})
}

func (m *Merger) mismatch(run *record.Run) string {
	a, b := m.first.Summary.Load, run.Summary.Load
	switch {
	case a.RunID != b.RunID:
		return fmt.Sprintf("their run IDs are %s and %s", a.RunID, b.RunID)
	case a.Shards != b.Shards:
		return fmt.Sprintf("they are among %d and %d shards", a.Shards, b.Shards)
	case a.Database != b.Database:
		return fmt.Sprintf("they loaded %s and %s", a.Database, b.Database)
	case !a.Started.Equal(b.Started):
		return fmt.Sprintf("they started at %s and %s", a.Started.Format(time.RFC3339Nano), b.Started.Format(time.RFC3339Nano))
	case m.first.Shard.Plan != run.Shard.Plan:
		return "they differ in scenario, seed, duration, rates or indexes"
	}
	return ""
}

func (m *Merger) addSummary(s *record.Summary) {
	m.outcome.Reached = max(m.outcome.Reached, min(s.Duration.Duration().Round(time.Microsecond), m.whole.length))
	m.outcome.Interrupted = m.outcome.Interrupted && s.Interrupted // if only some were, it is invalid
	if m.load.Preloaded += s.Load.Preloaded; s.Interrupted || s.Load.Invalid != "" {
		reason := cmp.Or(s.Load.Invalid, "it was interrupted at "+words.Time(s.Duration.Duration()))
		m.load.Invalid = cmp.Or(m.load.Invalid, fmt.Sprintf("in shard %d, %s", *s.Load.Shard, reason))
	}
	rows := &m.whole.rows
	rows.DocumentWrites, rows.IndexWrites = rows.DocumentWrites+s.Rows.DocumentWrites, rows.IndexWrites+s.Rows.IndexWrites
	for i, name := range m.whole.listeners {
		sum, part := &m.whole.hearings[i], s.Listeners[name]
		sum.Polls, sum.Failed, sum.Message = sum.Polls+part.Polls, sum.Failed+part.Failed, cmp.Or(sum.Message, part.Message)
	}
	m.bill.Charges = addCharges(m.bill.Charges, s.Billing.Charges)
	for name, charges := range s.Billing.Flows {
		m.bill.Flows[name] = addCharges(m.bill.Flows[name], charges)
	}
}

func addCharges(a, b billing.Charges) billing.Charges {
	x, y := a.Month, b.Month
	return billing.Charges{
		Reads: a.Reads + b.Reads, Writes: a.Writes + b.Writes, Deletes: a.Deletes + b.Deletes, USD: roundUSD(a.USD + b.USD),
		Month: billing.Month{
			Reads: x.Reads + y.Reads, Writes: x.Writes + y.Writes, Deletes: x.Deletes + y.Deletes, TTLDeletes: x.TTLDeletes + y.TTLDeletes,
			StorageGiB: roundUSD(x.StorageGiB + y.StorageGiB), StorageUSD: roundUSD(x.StorageUSD + y.StorageUSD), USD: roundUSD(x.USD + y.USD),
		},
	}
}

// Missing returns an error that names the shards that have not been added, if there are any.
func (m *Merger) Missing() error {
	var missing []string
	for number, folder := range m.folders {
		if folder == "" {
			missing = append(missing, strconv.Itoa(number))
		}
	}
	const shown = 20
	switch {
	case m.first == nil:
		return errors.New("there are no shards to merge")
	case len(missing) == 0:
		return nil
	case len(missing) == 1:
		return fmt.Errorf("shard %s of the %d is missing", missing[0], len(m.folders))
	case len(missing) > shown:
		missing = append(missing[:shown], fmt.Sprintf("and %d more", len(missing)-shown))
	}
	return fmt.Errorf("of %d shards, these are missing: %s", len(m.folders), strings.Join(missing, ", "))
}

// Finish returns the whole run, with its findings and with the shards' gates, and any others, judged afresh.
func (m *Merger) Finish(gates []string) (*record.Run, error) {
	if err := m.Missing(); err != nil {
		return nil, err
	}
	heat, spaces, err := keyviz.Merge(m.heats, m.spaces)
	if err != nil {
		return nil, err
	}
	m.outcome.Spaces = spaces
	run, err := m.whole.record(m.outcome, m.evidence.Whole(), heat, m.bill)
	if err != nil {
		return nil, err
	}
	softenGuesses(run, &scenario.Scenario{Guesses: m.first.Shard.Guesses})
	s := &run.Summary
	s.Load, m.load.Lag = &m.load, m.whole.lag.stats().Latency
	s.Notes = slices.Concat(loadNotes(s), m.first.Shard.Notes)
	s.Gates, err = gate.JudgeAll(s, append(m.gates, gates...))
	return run, err
}
