package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/server"
	"github.com/firedrill/firedrill/target/trace"
)

func newTestServer(observe func(*trace.Event)) *server.Server {
	return server.New(server.Options{
		Retention: time.Hour, ShowValues: true, Observe: observe, Notified: func(*target.Snapshot, time.Duration) {},
		Tick: func(time.Duration, int) {}, Shutdown: func() {},
	})
}

// serveInProcess serves on loopback until stop is called. After that, what observe has gathered can be read.
func serveInProcess(observe func(*trace.Event)) (address string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	s := newTestServer(observe)
	serving.Go(func() { _ = s.Serve(ctx, listener) }) // a failure shows in the client
	return listener.Addr().String(), func() {
		cancel()
		serving.Wait()
		s.Finish()
	}
}

// emulate serves for the rest of a script, at $FIRESTORE_EMULATOR_HOST. That also keeps --project from looking for credentials.
func emulate(ts *testscript.TestScript, _ bool, _ []string) {
	address, stop := serveInProcess(func(*trace.Event) {})
	ts.Defer(stop)
	ts.Setenv(emulatorHost, address)
}

// process is firedrill, making a run.
type process struct {
	*exec.Cmd
	t      *testing.T
	out    string
	output lockedBuffer
}

// lockedBuffer can be read while a process writes to it.
type lockedBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}

// launch starts firedrill with a folder of its own, unless args has an --out.
func launch(t *testing.T, env []string, args ...string) *process {
	t.Helper()
	p := &process{t: t, out: t.TempDir()}
	if at := slices.Index(args, "--out"); at >= 0 {
		p.out = args[at+1]
	} else {
		args = append(args, "--out", p.out)
	}
	p.Cmd = exec.CommandContext(t.Context(), "firedrill", args...)
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), env...), &p.output, &p.output
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

// startServe starts "firedrill serve", and returns its address once it listens.
func startServe(t *testing.T, args ...string) string {
	t.Helper()
	server := launch(t, nil, append([]string{"serve", "--port", "0"}, args...)...)
	t.Cleanup(func() { _ = server.Wait() }) // the test's context has killed it
	server.awaitOutput("127.0.0.1:")
	return regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(server.output.String())
}

// sendTo starts real load. A busy machine does not spoil it, unless args has a --max-lag.
func sendTo(t *testing.T, address, scenario string, args ...string) *process {
	t.Helper()
	return launch(t, nil, append([]string{"run", scenarioFile(t, scenario), "--endpoint", address, "--max-lag", "1m"}, args...)...)
}

func scenarioFile(t *testing.T, text string) string {
	return writeFile(t, filepath.Join(t.TempDir(), "test.yaml"), text)
}

func (p *process) awaitOutput(text string) {
	p.t.Helper()
	eventually(p.t, func() error {
		if !strings.Contains(p.output.String(), text) {
			return fmt.Errorf("no %q in:\n%s", text, &p.output)
		}
		return nil
	})
}

func (p *process) exits(code int) *process {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v, want exit code %d:\n%s", err, code, &p.output)
	}
	return p
}

// summary is that of a run whose folder is whole.
func (p *process) summary() *record.Summary {
	p.t.Helper()
	run, err := record.Open(p.out)
	if err == nil {
		_, err = os.Stat(filepath.Join(p.out, record.ReportFile))
	}
	if err != nil {
		p.t.Fatal(err)
	}
	if total := run.Summary.Total; total.Scheduled != total.OK+total.Failed+total.Dropped {
		p.t.Errorf("the counts do not add up: %+v", total)
	}
	return &run.Summary
}

// findingsOf lists findings as "error sequential-index events.at", but for those of some rules.
func findingsOf(s *record.Summary, except ...string) (lines []string) {
	for _, f := range s.Findings {
		if !slices.Contains(except, f.Rule) {
			lines = append(lines, fmt.Sprintf("%s %s %s", f.Severity, f.Rule, f.Subject()))
		}
	}
	slices.Sort(lines)
	return lines
}
