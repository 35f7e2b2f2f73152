package capacity

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer"
	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/analyzer/words"
)

// GateRule stands in for a rule's name in a limit that no finding explains.
const GateRule = "gate"

// Queues lengthen before they fail. An error that shows within this factor of the limit is taken to be its cause.
const nearby = 1.5

var (
	writeCosts = []string{"document_cost", "row_cost"}
	readCosts  = []string{"read_cost", "fetch_cost"}
	bothCosts  = []string{"document_cost", "read_cost"}

	// slowing is the rules whose faults lengthen requests, and the assumed constants by which they do.
	slowing = map[string][]string{
		"hot-document":           {"document_cost", "client_round_trip"},
		"hot-range":              bothCosts,
		"deleted-data-scan":      {"scan_cost", "tombstone_life"},
		"offset-pagination":      readCosts,
		"large-result":           readCosts,
		"slow-listener-query":    readCosts,
		"large-transaction-read": readCosts,
		"large-batch":            writeCosts,
		"index-fanout":           writeCosts,
		"large-document":         {"kibibyte_cost"},
		"broad-listener":         {"leader_round_trip"},
		"serial-reads":           {"client_round_trip"},
	}
)

func firstError(p *probe) *rules.Finding {
	if findings := p.run.Summary.Findings; len(findings) > 0 && findings[0].Severity == rules.Error {
		return &findings[0]
	}
	return nil
}

// explain names what stands between the fastest probe that passed and the slowest that failed.
func (s *search) explain() (record.Ceiling, error) {
	ceiling := record.Ceiling{Limited: true}
	for _, broken := range s.failed.broken {
		ceiling.Broken = append(ceiling.Broken, broken.Expr)
	}
	if s.passed != nil {
		ceiling.Rate = s.passed.rate
	}
	if s.cause != nil && s.cause.rate > s.failed.rate*nearby {
		s.cause = nil
	}
	if s.cause == nil && s.passed != nil && s.slowed() == nil {
		above, err := s.probe(roundDown(s.failed.rate * nearby))
		if err != nil {
			return ceiling, err
		}
		if firstError(above) != nil {
			s.cause = above
		}
	}

	var limit rules.Finding
	switch slowed := s.slowed(); {
	case s.cause != nil:
		limit = *firstError(s.cause)
	case slowed != nil:
		s.cause, limit = s.failed, *slowed
	default:
		s.cause, limit = s.failed, gateLimit(s.failed)
	}
	ceiling.Limit, ceiling.Assumed = new(analyzer.Soften(limit, s.scenario.Guesses)), assumed(limit, s.cause)
	return ceiling, nil
}

// slowed returns the worst finding that could account for a broken condition.
func (s *search) slowed() *rules.Finding {
	counted := slices.ContainsFunc(s.failed.broken, func(g record.Gate) bool { return strings.HasPrefix(g.Expr, "findings.") })
	findings := s.failed.run.Summary.Findings
	if at := slices.IndexFunc(findings, func(f rules.Finding) bool {
		// A busy range is slow only when it is near failing, which a faster probe shows.
		return counted || slowing[f.Rule] != nil && f.Severity != rules.Note && f.Rule != "hot-range"
	}); at >= 0 {
		return &findings[at]
	}
	return nil
}

func gateLimit(p *probe) rules.Finding {
	s, broken := &p.run.Summary, p.broken[0]
	f := rules.Finding{Rule: GateRule, Severity: rules.Error, Fingerprint: GateRule}
	f.Message = fmt.Sprintf("At %s starts a second the condition %s fails, with %s. No one document, index or range accounts for it.",
		words.Number(p.rate), broken.Expr, gate.ValueText(s, broken))
	f.Fix = "Make the slowest flow do less, or give the scenario a gate that suits it."
	if s.Total.Failed > 0 {
		f.Fix = "See why starts fail, by running the scenario at that rate with --rate."
	}
	return f
}

// written reports whether a collection's writes are more than a trickle beside its reads.
func written(p *probe, collection string) bool {
	c := p.run.Summary.Collections[collection]
	reads := c.Lookups
	for _, count := range c.Queries {
		reads += count
	}
	return 100*c.Writes > reads
}

// assumed returns the assumed constants that a limit rests on. A documented rate or a hard limit rests on none.
func assumed(limit rules.Finding, seen *probe) []string {
	switch writes := seen.run.Summary.Rows.DocumentWrites > 0; {
	case slices.Contains(documentedRules, limit.Rule) && limit.Excess > 0:
		return nil
	case limit.Rule == GateRule && strings.HasPrefix(seen.broken[0].Expr, "billing."):
		return nil
	case limit.Rule == "sequential-index":
		return writeCosts
	case limit.Rule == GateRule && writes:
		return bothCosts
	case limit.Rule == GateRule, strings.HasPrefix(limit.Rule, "hot-") && !written(seen, limit.Collection):
		return readCosts
	}
	return slowing[limit.Rule]
}
