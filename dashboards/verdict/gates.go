package verdict

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/gate"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/words"
)

// Gate is a judged gate, ready to show.
type Gate struct {
	Expr, Value string
	Passed      bool
}

// Was is as in "was 312 ms".
func (g Gate) Was() string {
	if g.Value == gate.NoData {
		return g.Value
	}
	return "was " + g.Value
}

// OfGates judges a run by its gates alone.
func OfGates(s *record.Summary) Verdict {
	switch failed, all := s.FailedGates(), words.Plural(len(s.Gates), "gate"); {
	case Unsound(s) != "":
		return Verdict{Bad, "Not judged", "Its gates prove nothing, because " + Unsound(s) + "."}
	case len(s.Gates) == 0:
		return Verdict{Caution, "No gates", "The run has none. Give one with --gate, such as 'findings.error == 0'."}
	case failed > 0:
		return Verdict{Bad, "Fails", fmt.Sprintf("%d of %s failed.", failed, all)}
	default:
		return Verdict{Good, "Passes", fmt.Sprintf("%d of %s passed.", len(s.Gates), all)}
	}
}

// Gates returns a run's gates.
func Gates(s *record.Summary) []Gate {
	var gates []Gate
	for _, g := range s.Gates {
		gates = append(gates, Gate{g.Expr, gate.ValueText(s, g), g.Passed})
	}
	return gates
}
