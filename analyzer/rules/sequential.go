package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Firestore documents 500 writes a second for a sequential key.
const (
	sequentialLimit = 500
	sequentialNear  = 400
)

var sequentialCeiling = fmt.Sprintf("Firestore documents a ceiling of %d writes a second for that, however many splits there are.", sequentialLimit)

// judgeSequential returns a finding with its severity and its sentence on the rate.
func (s *subject) judgeSequential(writes evidence.Series) (f Finding) {
	rate := s.run.PeakRate(writes)
	f.Excess, f.Message = rate/sequentialLimit, "It peaked at "+words.Number(rate)+" writes a second"
	if s.run.Unpaced() {
		return Finding{Severity: Note, Message: sequentialCeiling}
	}
	// Rounded, so that one write either side of a window's edge decides nothing.
	switch whole := math.Round(rate); {
	case whole > sequentialLimit:
		f.Severity, f.overloads = Error, true
		f.Message += fmt.Sprintf(", and Firestore documents a ceiling of %d however many splits there are.", sequentialLimit)
	case whole >= sequentialNear:
		f.Severity = Warning
		f.Message += fmt.Sprintf(", which leaves little room under Firestore's documented ceiling of %d.", sequentialLimit)
	default:
		f.Severity = Note
		f.Message += fmt.Sprintf(", under Firestore's documented ceiling of %d.", sequentialLimit)
	}
	return f
}

// edges returns those that match, less the slow ones that are one among very
// many, such as each user's own. Those are how a good design looks.
func (s *subject) edges(match func(*evidence.Edge) bool) []*evidence.Edge {
	const noteworthyShare = 0.06
	return slices.DeleteFunc(slices.Clone(s.Edges), func(e *evidence.Edge) bool {
		return !match(e) || e.Share < noteworthyShare && (s.run.Unpaced() || s.run.PeakRate(e.Writes) < sequentialNear/2)
	})
}

func (s *subject) edgeRate(e *evidence.Edge) float64 { return s.run.PeakRate(e.Writes) }

// movement describes an edge, as in "rise (Customer17, later Customer90)".
func movement(e *evidence.Edge) string {
	direction := "fall"
	if e.Rising {
		direction = "rise"
	}
	return fmt.Sprintf("%s (%s, later %s)", direction, words.Short(e.Earlier), words.Short(e.Later))
}

// place says which of several edges in a space was the busiest.
func place(e *evidence.Edge) string {
	if len(e.Fixed) == 0 || e.Space.Index == nil && len(e.Fixed) == 1 {
		return ""
	}
	return " under " + words.Short(keyspace.PartsText(e.Fixed))
}
