package rules

import (
	"fmt"
	"math"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/keyspace"
)

// Firestore documents 500 writes a second for a sequential key.
const (
	sequentialLimit = 500
	sequentialNear  = 400
)

// judgeSequential returns a finding's severity and its sentence on the rate.
func (s *subject) judgeSequential(writes evidence.Series) (f Finding, rate float64) {
	// Rounded, so that one write either side of a window's edge decides nothing.
	rate = s.run.PeakRate(writes)
	f.excess, f.Message = rate/sequentialLimit, "It peaked at "+words.Number(rate)+" writes a second"
	switch whole := math.Round(rate); {
	case whole > sequentialLimit:
		f.Severity = Error
		f.Message += fmt.Sprintf(", and Firestore documents a ceiling of %d however many splits there are.", sequentialLimit)
	case whole >= sequentialNear:
		f.Severity = Warning
		f.Message += fmt.Sprintf(", which leaves little room under Firestore's documented ceiling of %d.", sequentialLimit)
	default:
		f.Severity = Note
		f.Message += fmt.Sprintf(", which is safe; Firestore's documented ceiling is %d.", sequentialLimit)
	}
	return f, rate
}

// movement describes an edge, as in "rise (Customer17, then Customer90)".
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

// shardsFor is how many edges keep each of them clear of the limit.
func shardsFor(rate float64) int { return int(rate/sequentialNear) + 1 }
