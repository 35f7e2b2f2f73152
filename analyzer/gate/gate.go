// Package gate reads conditions on a run's summary, and judges them.
//
//	gate   = [flow "."] metric operator number [unit]
//	metric = "p99" | "error_rate" | "findings.error" | ...
package gate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/input"
)

// Gate is one condition.
type Gate struct {
	expr      string
	name      string // what stands before the operator
	subject   string // a flow or a listener; empty for the whole run
	metric    metric
	operator  string
	threshold float64
}

var form = regexp.MustCompile(`^\s*(.+?)\s*(<=|>=|==|!=|<|>)\s*(\$?)([0-9][0-9_]*(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?|\.[0-9]+)\s*(\S*)\s*$`)

// Parse reads a gate on a run that has the given flows and listeners.
func Parse(expr string, flows, listeners []string) (Gate, error) {
	match := form.FindStringSubmatch(expr)
	if match == nil {
		return Gate{}, fmt.Errorf("gate %q: expected a metric, one of < <= > >= == != and a value, as in \"p99 < 250ms\"", expr)
	}
	gate := Gate{expr: strings.TrimSpace(expr), name: match[1], operator: match[2]}
	err := gate.resolve(match[1], flows, listeners)
	if err == nil {
		number, _ := strconv.ParseFloat(strings.ReplaceAll(match[4], "_", ""), 64)
		gate.threshold, err = gate.metric.unit.convert(number, match[3]+match[5])
	}
	if err != nil {
		return Gate{}, fmt.Errorf("gate %q: %w", expr, err)
	}
	return gate, nil
}

func (g *Gate) resolve(name string, flows, listeners []string) error {
	var known bool
	if g.metric, known = runMetrics[name]; known {
		return nil
	}
	for _, listener := range listeners {
		if rest, ok := strings.CutPrefix(name, listener+"."); ok {
			if g.metric, known = listenerMetrics[rest]; !known {
				return fmt.Errorf("a listener has no metric %q; %s", rest, input.Suggest(rest, slices.Sorted(maps.Keys(listenerMetrics))))
			}
			g.subject = listener
			return nil
		}
	}
	// A flow's name may hold dots; a metric's does not, except for errors.CODE.
	name, flowNames := strings.TrimPrefix(name, "total."), slices.Sorted(maps.Keys(flowMetrics))
	for _, flow := range append([]string{""}, flows...) {
		if rest, ok := strings.CutPrefix(name, flow+"."); ok || flow == "" {
			if g.metric, known = flowMetrics[rest]; known {
				g.subject = flow
				return nil
			}
		}
	}
	dot := strings.LastIndex(name, ".")
	if _, ok := flowMetrics[name[dot+1:]]; ok && input.Nearest(name, slices.Collect(maps.Keys(runMetrics))) == "" {
		return fmt.Errorf("there is no flow or listener %q; %s", name[:dot], input.Suggest(name[:dot], slices.Concat(flows, listeners)))
	}
	if dot >= 0 && slices.Contains(flows, name[:dot]) {
		name = name[dot+1:]
	} else {
		flowNames = append(flowNames, slices.Sorted(maps.Keys(runMetrics))...)
	}
	if input.Nearest(name, flowNames) == "" {
		flowNames = slices.DeleteFunc(flowNames, func(n string) bool { return strings.HasPrefix(n, "errors.") && n != "errors.ABORTED" })
	}
	return fmt.Errorf("unknown metric %q; %s", name, input.Suggest(name, flowNames))
}

// Judge evaluates the gate. One whose metric has no data fails.
func (g Gate) Judge(summary *record.Summary) record.Gate {
	result := record.Gate{Expr: g.expr}
	// Without pace a run's times are the test machine's, and would pass any gate.
	if summary.Paced || g.metric.unit != latency && g.metric.unit != perSec && g.name != "billing.month.usd" {
		result.Value = g.metric.read(summary, g.subject)
	}
	if result.Value != nil && g.dropped(summary) == 0 {
		less, equal := *result.Value < g.threshold, *result.Value == g.threshold
		result.Passed = map[string]bool{"<": less, "<=": less || equal, "==": equal, "!=": !equal, ">=": !less, ">": !less && !equal}[g.operator]
	}
	return result
}

// dropped is the starts that a latency leaves out, and so flatters the run by, because they were never sent.
func (g Gate) dropped(summary *record.Summary) int64 {
	if g.metric.unit != latency {
		return 0
	}
	return statsOf(summary, g.subject).Dropped
}

func parseFor(summary *record.Summary, expr string) (Gate, error) {
	return Parse(expr, slices.Sorted(maps.Keys(summary.Flows)), slices.Sorted(maps.Keys(summary.Listeners)))
}

// JudgeAll reads and judges gates on a finished run. One that is given twice is judged once.
func JudgeAll(summary *record.Summary, exprs []string) ([]record.Gate, error) {
	judged := []record.Gate{}
	for _, expr := range exprs {
		gate, err := parseFor(summary, expr)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(judged, func(g record.Gate) bool { return g.Expr == gate.expr }) {
			judged = append(judged, gate.Judge(summary))
		}
	}
	return judged, nil
}

// NoData is the ValueText of a gate whose metric the run lacks.
const NoData = "no data"

// ValueText writes the value of a judged gate with its unit.
func ValueText(summary *record.Summary, judged record.Gate) string {
	gate, err := parseFor(summary, judged.Expr)
	if judged.Value == nil || err != nil {
		return NoData
	}
	if dropped := gate.dropped(summary); dropped > 0 {
		return gate.metric.unit.text(*judged.Value) + ", not counting " + words.Plural(dropped, "dropped start")
	}
	return gate.metric.unit.text(*judged.Value)
}
