package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/target/security"
)

var openRules = Rule{
	Name:    "open-rules",
	Summary: "Security rules let anyone write, or let anyone or any signed-in user at everything.",
	Why:     "A project's ID is public, so whatever the rules allow a stranger will be found and used, and the project pays for it. Anyone can sign in to most projects, too.",
	When: "A condition holds whatever the documents and the request hold, with the file's functions worked out. Anyone may change or delete documents, or create them in any collection: an error, as is test mode until its date. " +
		"Anyone may create documents in one collection or read all collections, any signed-in user may read or write all collections, or test mode has run out: a warning.",
	Fix:    "Match each collection by name, and tie each write to its owner, as with request.auth.uid == userId.",
	given:  func(run *evidence.Evidence) bool { return run.Files != nil && run.Files.Rules != nil },
	survey: surveyOpenRules,
}

func surveyOpenRules(p *project) (findings []Finding) {
	for _, allow := range p.Files.Rules.Allows {
		f := judgeAllow(allow, p.Files.Now)
		if f.Message == "" || !allow.Reaches() {
			continue
		}
		f.Collection, f.At, f.identity = allow.Collection(), allow.Position, fmt.Sprint(f.identity, allow.Path, allow.Methods)
		findings = append(findings, f)
	}
	return findings
}

// judgeAllow returns a finding with no message if the statement is in order.
func judgeAllow(allow *security.Allow, now time.Time) Finding {
	permits := func(methods ...string) bool {
		return slices.ContainsFunc(allow.Methods, func(method string) bool { return slices.Contains(methods, method) })
	}
	anyone, date := allow.Admits(security.Stranger{At: now})
	signedIn, _ := allow.Admits(security.Stranger{At: now, SignedIn: true})
	admitsAt := func(at time.Time) bool {
		admits, _ := allow.Admits(security.Stranger{At: at})
		return admits
	}
	testMode := !date.IsZero() && admitsAt(date.Add(-time.Second)) && !admitsAt(date.Add(time.Second))
	what := strings.Join(allow.Methods, ", ") + " /" + strings.Join(allow.Path, "/")
	if allow.Everything() {
		what += ", which covers every collection"
	}
	f := Finding{Severity: Warning, Fix: "Match each collection by name, and allow only its owners, as with request.auth.uid == userId."}
	switch {
	case anyone && (permits("update", "delete") || permits("create") && allow.Everything()):
		f.Severity, f.Message = Error, "Anyone, signed in or not, may "+what+"."
	case anyone && permits("create"):
		f.Message = "Anyone, signed in or not, may " + what + ", with any content and in any number."
		f.Fix = "Require request.auth, or check the fields and sizes of request.resource.data."
	case anyone && allow.Everything():
		f.Message = "Anyone, signed in or not, may " + what + "."
		f.Fix = "Allow reads only of the collections that are meant to be public."
	case signedIn && allow.Everything():
		f.Message, f.identity = "Any signed-in user may "+what+", other users' documents included.", "signed in"
	case testMode && allow.Everything():
		f.Message, f.identity = fmt.Sprintf("Test mode ran out on %s, so this rule now refuses every client.", date.Format(time.DateOnly)), "expired"
	}
	if f.Message != "" && anyone && testMode {
		f.Message += fmt.Sprintf(" That is test mode, and it lasts until %s.", date.Format(time.DateOnly))
	}
	return f
}
