package input

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Problem is one fault in an input.
type Problem struct {
	Position
	Message string
}

// Problems is an error that lists faults, one to a line.
type Problems []Problem

func (p Problems) Error() string { return strings.Join(p.Lines(), "\n") }

// Lines returns the first hundred problems, each with its position.
func (p Problems) Lines() []string {
	const most = 100
	var lines []string
	for _, problem := range p[:min(len(p), most)] {
		lines = append(lines, fmt.Sprintf("%s: %s", problem.Position, problem.Message))
	}
	if len(p) > most {
		lines = append(lines, fmt.Sprintf("and %d more problems", len(p)-most))
	}
	return lines
}

func problemAt(at Position, format string, args ...any) error {
	return Problems{{at, fmt.Sprintf(format, args...)}}
}

// Nearest returns the choice that word is probably a slip for, or "".
func Nearest(word string, choices []string) string {
	best, bestDistance := "", 1+max(1, len(word)/3)
	for _, choice := range choices {
		if len(word) > 2*len(choice)+2 {
			continue
		}
		// Swapped letters, the commonest slip, count as two edits.
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
		if distance == 2 && len(word) == len(choice) && strings.Trim(word, choice) == "" {
			distance = 1
		}
		if distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best
}

// Suggest ends a message about an unknown word: with the nearest choice, or
// else with all of them.
func Suggest(word string, choices []string) string {
	const most = 30
	switch best := Nearest(word, choices); {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(choices) == 0:
		return "there are none to choose from"
	case len(choices) > most:
		return "the choices include " + strings.Join(choices[:most], ", ")
	default:
		return "the choices are " + strings.Join(choices, ", ")
	}
}
