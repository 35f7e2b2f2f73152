package suppress

import (
	"fmt"
	"path/filepath"

	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
)

// ApplyToRun sets a run's findings aside, and judges its gates again without them.
func (p *Policy) ApplyToRun(s *record.Summary) (err error) {
	// Only a note, since a run has just part of an application's traffic.
	for _, unused := range p.Unused(s.Findings, s.SkippedRules) {
		s.Notes = append(s.Notes, fmt.Sprintf("%s:%d: %s", filepath.Base(unused.At.File), unused.At.Line, unused.Message))
	}
	if s.Findings, s.Suppressed = p.Apply(s.Findings); len(s.Suppressed) == 0 {
		return nil
	}
	var exprs []string
	for _, g := range s.Gates {
		exprs = append(exprs, g.Expr)
	}
	s.Gates, err = gate.JudgeAll(s, exprs)
	return err
}
