package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/dashboards/metrics"
	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/remote"
	"github.com/firedrill/firedrill/workloads/drive"
	"github.com/firedrill/firedrill/workloads/scenario"
	"github.com/firedrill/firedrill/workloads/simulate"
)

// maxListeners is the most in one process. Each has a stream, and every hundred a connection.
const maxListeners = 100_000

// shardPrefix begins the name of a shard's folder, within that of its run.
const shardPrefix = "shard-"

// send runs a scenario as real load.
func (l *load) send(cmd *cobra.Command, s *scenario.Scenario, results *resultFlags) error {
	if err := l.checkScenario(s); err != nil {
		return err
	}
	if l.inJob && results.out != "" {
		results.out = filepath.Join(results.out, shardPrefix+strconv.Itoa(l.Shard))
	}
	folder, err := results.newFolder(s.Name)
	if err != nil {
		return err
	}
	release, err := l.claim(folder)
	if err != nil {
		return err
	}
	run, err := l.measure(cmd, s)
	if err != nil {
		release()
		folder.abandon()
		return err
	}
	return folder.conclude(cmd, run)
}

func (l *load) checkScenario(s *scenario.Scenario) error {
	if err := drive.Check(s); err != nil {
		return err
	}
	listeners := 0
	for _, listener := range s.Listeners {
		listeners += listener.Count
	}
	if listeners > maxListeners*l.Shards {
		return fmt.Errorf("one process holds at most %s listeners, so these %s need %d shards",
			words.Count(maxListeners), words.Count(listeners), (listeners+maxListeners-1)/maxListeners)
	}
	if p := s.Prices; l.project != "" && min(p.Reads, p.Writes, p.Deletes) == 0 {
		return errors.New("the scenario's prices make some operations free, so --budget could not stop the run; give each a price above 0")
	}
	if price := analyzer.PreloadPrice(s, drive.Preloads(s)); l.budget > 0 && price > l.budget {
		return fmt.Errorf("preloading alone costs %s, which is over the --budget of %s", words.Dollars(price), words.Dollars(l.budget))
	}
	return nil
}

// claim keeps the shards of one run from writing over each other's results.
func (l *load) claim(f *folder) (release func(), err error) {
	if l.Shards == 1 {
		return func() {}, nil
	}
	path, number := f.file(".shard-of-"+l.RunID), strconv.Itoa(l.Shard)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		if holder, _ := os.ReadFile(path); string(holder) != number {
			own := f.file(shardPrefix + number)
			return nil, fmt.Errorf("another shard of this run writes to %s; give each its own --out, such as %s", f.path, own)
		}
		return func() {}, nil
	}
	if err == nil {
		_, err = file.WriteString(number)
		err = errors.Join(err, file.Close())
	}
	return func() { _ = os.Remove(path) }, folderError(err)
}

func (l *load) measure(cmd *cobra.Command, s *scenario.Scenario) (*record.Run, error) {
	ctx, log := cmd.Context(), cmd.ErrOrStderr()
	options := analyzer.LoadOptions{
		Options: drive.Options{StartAt: l.start, MaxInFlight: l.maxInFlight, Timeout: l.timeout, Budget: l.budget, Gentle: l.address.Secure},
		MaxLag:  l.maxLag, AsShard: l.sharded,
	}
	if l.metricsAddr != "" {
		watcher := metrics.ForRun(s, l.Shards)
		url, stop, err := watcher.Listen(l.metricsAddr)
		if err != nil {
			return nil, err
		}
		defer stop()
		options.Watcher = watcher
		fmt.Fprintln(log, "Metrics are at", url)
	}
	if l.project != "" {
		if err := l.preview(cmd, s); err != nil {
			return nil, err
		}
	}
	service, err := remote.Connect(ctx, l.address)
	if err != nil {
		return nil, broken(err)
	}
	defer service.Close()
	if others := service.Collections; l.project != "" && len(others) > 0 && !l.allowExistingData {
		return nil, fmt.Errorf("%s holds other data, such as the collection %q. The load would not change it, but its triggers and "+
			"collection-group queries would see the load, and they would share indexes. Use an empty --database, or pass --allow-existing-data",
			l.address.Database, others[0])
	}
	l.Scenario, l.Plan = s.Name, analyzer.Plan(s, l.Shards, l.start)
	joined, err := service.Join(ctx, l.Part)
	if err != nil {
		return nil, unlessRefused(err)
	}
	fmt.Fprintf(log, "Writing under %s at %s. To delete that afterwards: firedrill clean %s --run-id %s\n",
		remote.RootPath(l.RunID), l.address.Host, l.commandLine(), l.RunID)

	tuneCollectorForLoad()
	view := terminal.NewLive(log)
	defer view.Close()
	options.Preparing, options.Live = view.Status, view.Show
	run, err := analyzer.Measure(ctx, s, joined, options)
	return run, unlessRefused(err)
}

// unlessRefused makes an error that of a broken run, unless it is the user's to put right.
func unlessRefused(err error) error {
	if _, invalid := errors.AsType[input.Problems](err); invalid || errors.Is(err, remote.ErrRefused) {
		return err
	}
	return broken(err)
}

// commandLine returns the flags that name the same database. They have been checked, and only a host's brackets need quotes.
func (f *databaseFlags) commandLine() string {
	var flags []string
	add := func(name, value, usual string) {
		if strings.Contains(value, "[") {
			value = "'" + value + "'"
		}
		if value != usual {
			flags = append(flags, name, value)
		}
	}
	add("--endpoint", f.endpoint, "")
	add("--project", f.project, "")
	add("--database", f.database, index.DefaultDatabase)
	add("--api-host", f.apiHost, remote.ProductionHost)
	return strings.Join(flags, " ")
}

// tuneCollectorForLoad undoes tuneCollector. The heap is now small, and nearly all of what gRPC allocates is garbage at once.
func tuneCollectorForLoad() {
	if os.Getenv("GOGC") == "" {
		debug.FreeOSMemory() // what a preview has left
		debug.SetGCPercent(100)
	}
}

// preview shows what a simulation says the load will cost, and asks whether to send it.
func (l *load) preview(cmd *cobra.Command, s *scenario.Scenario) error {
	log := cmd.ErrOrStderr()
	if l.yes && l.Shard > 0 {
		return nil // shard 0 shows it
	}
	cold := *s
	cold.Warm, cold.Faults, cold.Gates, cold.MeasureAfter = false, nil, nil, 0
	run, err := simulateWithProgress(cmd, &cold)
	switch {
	case cmd.Context().Err() != nil:
		return broken(errors.New("interrupted; nothing was sent"))
	case errors.Is(err, simulate.ErrTooLarge):
		fmt.Fprintf(log, "The scenario is too large to simulate here, so its bill is not known. The run stops at the --budget of %s.\n",
			words.Dollars(l.budget))
	case err != nil:
		return err
	default:
		l.showBill(log, s, &run.Summary)
	}
	if s.Prices == scenario.ListPrices[model.Regional] {
		fmt.Fprintln(log, "The bill and the budget are at the cheapest regions' prices, and a multi-region such as nam5 costs twice as much. "+
			"If the database is elsewhere, set the scenario's location or prices.")
	}
	return l.confirm(cmd.Context(), log, fmt.Sprintf("Send this load to %s at %s?", l.address.Database, l.address.Host))
}

func (l *load) showBill(log io.Writer, s *scenario.Scenario, simulated *record.Summary) {
	bill, preloads := simulated.Billing, drive.Preloads(s)
	usd := bill.USD + analyzer.PreloadPrice(s, preloads)
	fmt.Fprintf(log, "Expected bill: %s, for %s, %s and %s in %s (simulated, preload included, at the scenario's prices).\n", words.Dollars(usd),
		words.Plural(bill.Reads, "read"), words.Plural(bill.Writes+preloads, "write"), words.Plural(bill.Deletes, "delete"), words.Time(s.Duration))
	if rate := simulated.Total.ErrorRate; rate != nil && *rate >= 0.01 {
		fmt.Fprintf(log, "In the simulation %s of starts failed, and failed requests are free. If Firestore does better, it costs more.\n",
			words.Percent(*rate))
	}
	if usd > l.budget {
		fmt.Fprintf(log, "That is over the --budget of %s, at which the run will stop.\n", words.Dollars(l.budget))
	} else {
		fmt.Fprintf(log, "The run stops at the --budget of %s.\n", words.Dollars(l.budget))
	}
}

// confirm returns an error unless the user says yes, or has passed --yes.
func (f *databaseFlags) confirm(ctx context.Context, log io.Writer, question string) error {
	if f.yes {
		return nil
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("this needs a yes, and there is no terminal to ask at; pass --yes to go ahead")
	}
	fmt.Fprint(log, question, " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
		fmt.Fprintln(log)
	}
	return errors.New("the answer was not yes, so nothing was changed")
}
