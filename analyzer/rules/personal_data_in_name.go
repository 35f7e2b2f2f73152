package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/names"
)

var personalDataInName = Rule{
	Name:    "personal-data-in-name",
	Summary: "A document ID, a field name or the project ID holds personal data.",
	Why:     "Names turn up where values do not: in audit logs, error messages, URLs and Key Visualizer. They may be kept there after the data is deleted, and a name cannot be changed.",
	When:    "Such names look like e-mail addresses, phone numbers or card numbers. It is a note, since it is a guess from their form. The finding does not quote them.",
	Fix:     "Name the document or the key by a random ID or a keyed hash, and keep the data in a value.",
	Needs:   evidence.Names,
	check:   checkPersonalNames,
	survey:  surveyProjectIDs,
}

const personalFix = "Use a random ID or a keyed hash as the name, and keep the data in a value."

func checkPersonalNames(s *subject) (findings []Finding) {
	if kind := mainKind(s.PersonalIDs); kind != names.Impersonal {
		findings = append(findings, Finding{Severity: Note, Message: fmt.Sprintf("Document IDs in %s look like %s.", s.ID, kind), Fix: personalFix})
	}
	if kind := mainKind(s.PersonalFields); kind != names.Impersonal {
		f := Finding{Severity: Note, Field: s.PersonalMap.String(), Fix: personalFix, identity: "fields"}
		f.Message = fmt.Sprintf("Field names in %s look like %s.", Finding{Collection: s.ID, Field: f.Field}.Subject(), kind)
		findings = append(findings, f)
	}
	return findings
}

func mainKind(counts [names.Personals]int64) names.Personal {
	if counts[names.Card] <= counts[names.LongNumber] {
		counts[names.Card] = 0
	}
	kind, count := maxBy([]names.Personal{names.Email, names.Phone, names.Card}, func(kind names.Personal) float64 { return float64(counts[kind]) })
	if count == 0 {
		return names.Impersonal
	}
	return kind
}

func surveyProjectIDs(p *project) []Finding {
	var counts [names.Personals]int64
	for _, id := range p.Projects {
		counts[names.PersonalIn([]byte(id))]++
	}
	if kind := mainKind(counts); kind != names.Impersonal {
		return []Finding{{
			Severity: Note,
			Message:  fmt.Sprintf("The project ID has the form of %s, and it is public.", kind),
			Fix:      "A project's ID cannot be changed, so move to a new project before this one holds data.",
		}}
	}
	return nil
}
