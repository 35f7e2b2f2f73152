package infer_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/infer"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/workloads/flow"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/schedule"
)

// recorder is what "serve --record" does, on a virtual clock.
type recorder struct {
	*target.Database
	trace    *tracefile.Writer
	sessions map[*target.Transaction]uint64
	// starts counts the requests outside transactions, and the transactions.
	starts int
}

func (r *recorder) Submit(now time.Duration, request *target.Request) {
	if request.Transaction == nil || r.sessions[request.Transaction] == 0 {
		r.starts++
	}
	if request.Transaction != nil && r.sessions[request.Transaction] == 0 {
		r.sessions[request.Transaction] = uint64(r.starts)
	}
	observed := *request
	observed.Done = func(response *target.Response) {
		r.trace.Request("db", r.sessions[request.Transaction], request, response)
		request.Done(response)
	}
	r.Database.Submit(now, &observed)
}

func (r *recorder) Rollback(now time.Duration, transaction *target.Transaction, _ bool) {
	transaction.Rollback(now)
}

// recordFlows returns the trace of a scenario's preload and flows, and the flows' requests a second.
func recordFlows(t testing.TB, s *scenario.Scenario, realistic bool) (file []byte, rate float64) {
	t.Helper()
	var out bytes.Buffer
	var tasks agenda.Agenda
	r := &recorder{trace: tracefile.NewWriter(&out), sessions: map[*target.Transaction]uint64{}}
	r.Database = target.New(target.Options{
		Profile: s.Profile, Location: s.Location, Layout: keyspace.NewLayout(s.Indexes), AssumeIndexes: true, Realtime: true, Instant: true,
		Epoch: generate.Epoch, Start: -time.Second, End: time.Hour, Retention: time.Minute, Agenda: &tasks, Observe: func(*trace.Event) {},
	})
	header := tracefile.Header{Epoch: generate.Epoch, Realistic: realistic}
	if !s.AssumeIndexes {
		header.Indexes = map[string]*index.Config{"": s.Indexes}
	}
	must(t, r.trace.Begin(header))

	workload := flow.New(s, r, &tasks)
	workload.Finished = func(*flow.Result) {}
	must(t, workload.Preload(t.Context(), 0, func(write target.Write) error {
		r.Submit(0, &target.Request{Writes: []target.Write{write}, Done: func(*target.Response) {}})
		return nil
	}))
	r.starts = 0
	for i, f := range s.Flows {
		pacer := schedule.NewPacer(f.Schedule, 0, f.Name)
		for n := int64(0); ; n++ {
			due, more := pacer.Next()
			if !more {
				break
			}
			tasks.At(due, agenda.Func(func(now time.Duration) { workload.Start(i, n, now) }))
		}
	}
	for tasks.Next() < s.Duration {
		tasks.RunNext()
	}
	return out.Bytes(), float64(r.starts) / s.Duration.Seconds()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inferred(t testing.TB, file []byte) *scenario.Scenario {
	t.Helper()
	text, err := infer.Scenario(bytes.NewReader(file), "app")
	must(t, err)
	s, err := scenario.Parse("app.yaml", text, scenario.Options{})
	must(t, err)
	return s
}

// errorsOf simulates a scenario, and returns its error findings.
func errorsOf(t testing.TB, s *scenario.Scenario) []string {
	t.Helper()
	run, err := analyzer.Simulate(t.Context(), s, analyzer.Options{})
	must(t, err)
	var errors []string
	for _, f := range run.Summary.Findings {
		if f.Severity == rules.Error {
			errors = append(errors, f.Rule+" "+f.Subject())
		}
	}
	slices.Sort(errors)
	return errors
}
