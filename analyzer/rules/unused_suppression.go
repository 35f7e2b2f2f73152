package rules

import "github.com/firedrill/firedrill/target/input"

var unusedSuppression = Rule{
	Name:    "unused-suppression",
	Summary: "A suppression matches no finding.",
	Why:     "It is either misspelled, and sets nothing aside, or left over, and will hide the fault if that comes back.",
	When:    "Its rule could run on what was checked, and found nothing that it matches. It is a note.",
	Fix:     "Correct it or remove it.",
}

// UnusedSuppression returns the finding on a suppression that matched nothing.
func UnusedSuppression(at input.Position, description string) Finding {
	f := Finding{
		Severity: Note, At: at, identity: description,
		Message: "The suppression of " + description + " matched no finding.",
		Fix:     "Correct it or remove it, unless it is for traffic that was not checked here.",
	}
	f.sign(&unusedSuppression)
	return f
}
