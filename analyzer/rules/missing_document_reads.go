package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var missingDocumentReads = Rule{
	Name:    "missing-document-reads",
	Summary: "Many lookups are for documents that do not exist.",
	Why:     "Each is billed as a read. And an empty range has had no reason to split, so they all go to one server: the usual way for a migration to overload its new collection.",
	When:    "Outside transactions, lookups find nothing 100 times a second over a minute, and that is a fifth or more of the collection's lookups. It is a warning.",
	Fix:     "Record in a document that is read anyway whether the other one exists, and ask for it only then.",
	Example: "migration",
	check:   checkMissingDocumentReads,
	Needs:   evidence.Pace | evidence.Results,
}

const missingRate, missingShare = 100, 0.2

func checkMissingDocumentReads(s *subject) []Finding {
	rate, share := s.run.PeakRate(s.Missing), s.Missing.Sum()/float64(max(s.Lookups, 1))
	if rate < missingRate || share < missingShare {
		return nil
	}
	return []Finding{{
		Severity: Warning,
		Excess:   rate / missingRate,
		Message:  fmt.Sprintf("%s of the lookups in %s found no document, at up to %s a second. Each is billed.", words.Percent(share), s.ID, words.Number(rate)),
		Fix:      "Keep a status field, in a document that is read anyway, that says whether this one exists.",
	}}
}
