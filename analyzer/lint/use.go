package lint

import (
	"context"
	"slices"
	"time"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/traffic"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/export"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/replay"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/target/wire"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// checkUse holds traffic, scenarios and data against the index files.
func (l *linter) checkUse(ctx context.Context, in *Inputs) error {
	paths := slices.Concat(in.traces, in.logs, in.scenarios, in.exports)
	if len(paths) == 0 {
		return nil
	}
	r, err := l.newRoutes()
	l.Checked = append(l.Checked, paths...)
	for _, together := range [][]string{in.traces, in.logs} {
		if err == nil && len(together) > 0 {
			err = l.checkTraffic(ctx, r, together)
		}
	}
	for i := 0; err == nil && i < len(in.scenarios); i++ {
		err = l.checkScenario(ctx, r.of(""), in.scenarios[i])
	}
	for i := 0; err == nil && i < len(in.exports); i++ {
		err = l.checkExport(ctx, r, in.exports[i])
	}
	if err != nil {
		return err
	}
	return ctx.Err()
}

func (d *database) byID() map[string]*index.Config {
	if d.Indexes == nil {
		return nil
	}
	return map[string]*index.Config{"": d.config()}
}

// checkTraffic reads it once for each database that it turns out to use.
func (l *linter) checkTraffic(ctx context.Context, r *routes, paths []string) error {
	used := map[*database]bool{}
	for i, d := range r.order {
		if i > 0 && !used[d] {
			continue
		}
		t, err := traffic.Open(ctx, paths)
		if err != nil {
			return err
		}
		indexes := d.byID()
		if indexes == nil && i > 0 {
			indexes = map[string]*index.Config{} // the trace's own are those of the project's other databases
		}
		run, err := analyzer.Analyze(ctx, t, analyzer.Analysis{
			Indexes: indexes, Location: model.Regional, ShowValues: l.ShowValues, Files: &d.Files,
			Takes: func(id string) bool {
				if used[r.of(id)] = true; r.of(id).Indexes == nil && len(r.order) > 1 {
					l.note("The traffic used the database " + id + ", for which " + index.ProjectFile + " names no index file to check.")
				}
				return r.of(id) == d
			},
		})
		if _ = t.Close(); err != nil { // it was only read
			return err
		}
		if i == 0 && t.Input.Unused > 0 {
			l.note(analyzer.Usage(&t.Input))
		}
		if used[d] {
			d.judged = true
			l.add(d, run.Summary.Findings, run.Summary.SkippedRules, func(rules.Finding) input.Position { return input.Position{File: paths[0]} })
		}
	}
	return nil
}

// checkScenario simulates it, with its own indexes unless there is an index file to check.
func (l *linter) checkScenario(ctx context.Context, d *database, path string) error {
	s, err := scenario.ReadFile(path, scenario.Options{Indexes: d.byID()[""]})
	if err != nil {
		return err
	}
	s.Gates = nil
	run, err := analyzer.Simulate(ctx, s, analyzer.Options{Memory: l.Memory})
	if err != nil {
		return err
	}
	l.add(d, run.Summary.Findings, run.Summary.SkippedRules, func(f rules.Finding) input.Position {
		if at := slices.IndexFunc(s.Collections, func(c *scenario.Collection) bool { return c.LastID() == f.Collection }); at >= 0 {
			return s.Collections[at].Position
		}
		return input.Position{File: path, Line: 1, Column: 1}
	})
	return nil
}

// stock takes in an export's documents as if each were written once.
type stock struct {
	player    *replay.Player
	collector *evidence.Collector
}

func (l *linter) checkExport(ctx context.Context, r *routes, folder string) error {
	stocks, projects := map[*database]stock{}, map[wire.Database]bool{}
	written := &tracefile.Record{Writes: make([]tracefile.Write, 1), Outcome: tracefile.Outcome{Splits: 1}}
	err := export.Each(folder, func(from wire.Database, name document.Name, fields document.Fields) error {
		project, id := from.IDs()
		d := r.of(id)
		if stocks[d].player == nil {
			stocks[d] = stock{
				replay.New(replay.Options{Indexes: d.byID(), Private: !l.ShowValues}),
				evidence.NewCollector(time.Second, d.setting(evidence.Everything&^(evidence.Content|evidence.Names))),
			}
		}
		if !projects[from] {
			projects[from] = true
			stocks[d].collector.ObserveProject(project)
		}
		written.Writes[0] = tracefile.Write{Name: name, After: fields}
		stocks[d].collector.Observe(stocks[d].player.Play(written))
		return ctx.Err()
	})
	for _, d := range r.order {
		if s, ok := stocks[d]; ok && err == nil {
			l.judge(d, s.collector.Finish(time.Second), folder)
		}
	}
	return err
}
