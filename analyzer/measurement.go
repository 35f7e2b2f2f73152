package analyzer

import (
	"time"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/keyviz/hottest"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/workloads/flow"
)

// Watcher sees real load as it happens.
type Watcher interface {
	Request(*trace.Event)
	Result(*flow.Result)
	Dropped(flow int)
	Heard(*flow.Hearing)
	Progress(now time.Duration, inFlight int, lag time.Duration)
}

// Live is the last second or so of real load.
type Live struct {
	Now, Length time.Duration
	// Recent is the starts that ended or were dropped in the Interval before Now.
	Recent   record.Stats
	Interval time.Duration
	// Failed counts those that have failed or been dropped since the start.
	Failed   int64
	InFlight int
	// Lag is the most by which a request left late.
	Lag     time.Duration
	Hottest hottest.Range
}

// measurement is a recorder of real load. It implements drive.Observer.
type measurement struct {
	*recorder
	options   LoadOptions
	preloaded int64
	lag       tally

	live    Live
	recent  tally
	hottest hottest.Finder

	answer    trace.Event
	documents []keyspace.Row
}

func newMeasurement(known setting, options LoadOptions) *measurement {
	return &measurement{
		recorder: newRecorder(known), options: options, live: Live{Length: known.length},
		lag: tally{digits: bucketDigits}, recent: tally{digits: bucketDigits},
	}
}

func (m *measurement) Preloaded(write *trace.Write) {
	m.preloaded++
	m.recorder.Preloaded(write)
}

func (m *measurement) Request(event *trace.Event) {
	if m.options.Watcher != nil {
		m.options.Watcher.Request(event)
	}
	if event.Phase != trace.Resumed {
		m.hottest.Observe(event)
		m.recorder.Request(event)
		return
	}
	m.collector.ObserveAnswer(event)
	if m.count(event); event.Op != trace.Commit {
		m.heat.Observe(event)
		return
	}
	// Heat has had all its rows, and now needs only the outcome for its documents.
	m.answer, m.documents = *event, m.documents[:0]
	for i := range event.Writes {
		m.documents = append(m.documents, event.Writes[i].Rows[0])
	}
	m.answer.Rows, m.answer.Splits = m.documents, 1
	m.heat.Observe(&m.answer)
}

func (m *measurement) Result(result *flow.Result) {
	if m.options.Watcher != nil {
		m.options.Watcher.Result(result)
	}
	m.recent.add(result.End-result.Due, result.Status)
	m.recorder.Result(result)
}

func (m *measurement) Dropped(flow int, due time.Duration) {
	if m.options.Watcher != nil {
		m.options.Watcher.Dropped(flow)
	}
	m.recent.dropped++
	if m.timeline.at(due).starts.dropped++; due >= m.measureAfter {
		m.starts[flow].dropped++
	}
}

func (m *measurement) Heard(hearing *flow.Hearing) {
	if m.options.Watcher != nil {
		m.options.Watcher.Heard(hearing)
	}
	m.recorder.Heard(hearing)
}

func (m *measurement) Lagged(lag time.Duration) {
	m.lag.add(max(lag, 0), trace.Status{})
	m.live.Lag = max(m.live.Lag, lag)
}

func (m *measurement) Tick(now time.Duration, inFlight int) {
	live := &m.live
	live.Now, live.Interval, live.InFlight = now, now-live.Now, inFlight
	live.Recent, live.Hottest = m.recent.stats(), m.hottest.Take()
	live.Failed += live.Recent.Failed + live.Recent.Dropped
	if m.options.Watcher != nil {
		m.options.Watcher.Progress(now, inFlight, live.Lag)
	}
	if m.options.Live != nil {
		m.options.Live(*live)
	}
	m.recent, live.Lag = tally{digits: bucketDigits}, 0
}

// tallies returns them all, in the order of record.Shard.Tallies.
func (m *measurement) tallies() []*tally {
	all := []*tally{&m.lag}
	for i := range m.starts {
		all = append(all, &m.starts[i])
	}
	for i := range m.hearings {
		all = append(all, &m.hearings[i].latency)
	}
	m.timeline.at(m.length) // so that every shard has the same buckets, however far it came
	for i := range m.timeline.buckets {
		all = append(all, &m.timeline.buckets[i].starts, &m.timeline.buckets[i].deliveries)
	}
	return all
}
