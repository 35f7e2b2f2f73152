package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
)

var invalidID = Rule{
	Name:    "invalid-id",
	Summary: "A request names a document by an ID that Firestore refuses.",
	Why:     "An ID cannot be empty, . or .., begin and end in two underscores, hold a slash, or pass 1,500 bytes. IDs that are made from users' text, URLs or file names meet these sooner or later.",
	When:    "Any write or lookup has such an ID. It is an error.",
	Fix:     "Hash or percent-encode the text before using it as an ID, and keep the original in a field.",
	Needs:   evidence.Traffic,
	check:   checkInvalidID,
}

func checkInvalidID(s *subject) []Finding {
	if s.InvalidIDs == 0 {
		return nil
	}
	return []Finding{{
		Severity: Error,
		Message:  fmt.Sprintf("%s to %s had an ID that Firestore refuses. In the first, %s.", words.Plural(s.InvalidIDs, "request"), s.ID, whyInvalid(s.InvalidID)),
		Fix:      "Hash or percent-encode the text before using it as an ID, and keep the original in a field.",
	}}
}

func whyInvalid(id string) string {
	if len(id) <= document.MaxIDSize {
		id = words.Short(id)
	}
	if err := document.CheckID(id); err != nil {
		return err.Error()
	}
	return "the ID held a slash" // in the part that was cut
}
