package verdict

import (
	"cmp"
	"maps"
	"slices"

	"github.com/firedrill/firedrill/analyzer/billing"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
)

// Table is a header and some rows. The first TextColumns are text, and the others are figures.
type Table [][]string

// TextColumns is how many of the columns align to the left.
func (t Table) TextColumns() int {
	if t[0][1] == limitColumn {
		return 2
	}
	return 1
}

const limitColumn = "limit"

// Tables returns a run's figures, with up to most rows in each table. A test
// suite's latencies and monthly bill mean nothing, so it gets what it touched instead.
func Tables(s *record.Summary, most int) []Table {
	tables := []Table{flowTable(s, most), listenerTable(s, most)}
	if !s.Paced {
		tables = nil
	}
	if s.Capacity != nil {
		tables = []Table{ceilingTable(s.Capacity, most)}
	}
	if s.Source == record.Recorded {
		tables = append(tables, touchedTables(s, most)...)
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t) == 1 })
}

func latencyCells(l record.Latency) []string {
	var cells []string
	for _, ms := range []*float64{l.P50, l.P90, l.P99, l.Max} {
		if cells = append(cells, "-"); ms != nil {
			cells[len(cells)-1] = words.Millis(*ms)
		}
	}
	return cells
}

// flowTable keeps the flows with most failures, if some must be left out.
func flowTable(s *record.Summary, most int) Table {
	table := Table{{"flow", unit(s) + "s", "failed", "p50", "p90", "p99", "max", "reads", "writes", "deletes", "a month"}}
	add := func(name string, stats record.Stats, bill billing.Charges) {
		table = append(table, slices.Concat(
			[]string{name, words.Count(stats.Scheduled), words.Count(stats.Failed + stats.Dropped)}, latencyCells(stats.Latency),
			[]string{words.Count(bill.Reads), words.Count(bill.Writes), words.Count(bill.Deletes), words.Dollars(bill.Month.USD)}))
	}
	names := slices.Sorted(maps.Keys(s.Flows))
	if s.Source == record.Recorded { // its flows are kinds of request, which it need not all have
		table[0][0] = "kind"
		names = slices.DeleteFunc(names, func(name string) bool { return s.Flows[name].Scheduled == 0 })
	}
	if len(names) > most {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(s.Flows[b].Failed, s.Flows[a].Failed) })
	}
	for _, name := range names[:min(len(names), most)] {
		add(name, s.Flows[name], s.Billing.Flows[name])
	}
	if len(names) > most {
		add("all "+words.Count(len(names)), s.Total, s.Billing.Charges)
	} else if len(names) > 1 {
		add("total", s.Total, s.Billing.Charges)
	}
	return table
}

func listenerTable(s *record.Summary, most int) Table {
	table := Table{{"listener", "notifications", "polls", "p50", "p90", "p99", "max", "reads", "a month"}}
	for _, name := range slices.Sorted(maps.Keys(s.Listeners)) {
		l, bill := s.Listeners[name], s.Billing.Flows[name]
		if s.Source == record.Recorded && l.Notifications+l.Polls == 0 {
			continue
		}
		table = append(table, slices.Concat([]string{name, words.Count(l.Notifications), words.Count(l.Polls)}, latencyCells(l.Latency),
			[]string{words.Count(bill.Reads), words.Dollars(bill.Month.USD)}))
	}
	return table.cut(most, "the report")
}

func touchedTables(s *record.Summary, most int) []Table {
	collections, queries := Table{{"collection", "writes", "lookups", "queries"}}, Table{{"query", "times"}}
	for _, id := range slices.Sorted(maps.Keys(s.Collections)) {
		c, total := s.Collections[id], int64(0)
		for _, shape := range slices.Sorted(maps.Keys(c.Queries)) {
			queries, total = append(queries, []string{shape, words.Count(c.Queries[shape])}), total+c.Queries[shape]
		}
		collections = append(collections, []string{id, words.Count(c.Writes), words.Count(c.Lookups), words.Count(total)})
	}
	return []Table{collections.cut(most, "the report"), queries.cut(most, "the report")}
}

func (t Table) cut(most int, whereAll string) Table {
	if len(t)-1 <= most {
		return t
	}
	last := make([]string, len(t[0]))
	last[0] = "and " + words.Count(len(t)-1-most) + " more in " + whereAll
	return append(t[:most+1], last)
}
