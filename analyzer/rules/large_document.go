package rules

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/document"
)

var largeDocument = Rule{
	Name:    "large-document",
	Summary: "A document is near 1 MiB, or is large and listened to.",
	Why:     "A write that takes a document past 1 MiB fails. Long before that, every change sends the whole document to every listener, at a cost that grows with its size and its number of fields.",
	When:    "A write leaves a document over 800 KiB (a warning) or would leave it over 1 MiB (an error). Or listeners are sent one of over 32 KiB or 200 fields (a warning).",
	Fix:     "Move what grows into a subcollection, and keep what listeners need in a small document of its own.",
	Example: "listener-batches",
	Needs:   evidence.Content,
	check:   checkLargeDocument,
}

const nearlyFull, largeToSend, manyFieldsToSend = 800 << 10, 32 << 10, 200

func checkLargeDocument(s *subject) []Finding {
	if s.Largest > nearlyFull {
		f := Finding{Severity: Warning, Excess: float64(s.Largest) / document.MaxDocumentSize, Fix: "Move what makes it large into a subcollection, or into Cloud Storage."}
		f.Message = fmt.Sprintf("%s a document of %s bytes, and over %s are refused.", s.holds(), words.Count(s.Largest), words.Count(document.MaxDocumentSize))
		if s.Largest > document.MaxDocumentSize {
			f.Severity = Error
		}
		return []Finding{f}
	}
	l, excess := maxBy(s.Listened, func(l *evidence.Listened) float64 {
		return max(float64(l.MostBytes)/largeToSend, float64(l.MostFields)/manyFieldsToSend)
	})
	if excess <= 1 {
		return nil
	}
	return []Finding{{
		Severity: Warning,
		Excess:   excess,
		Message:  fmt.Sprintf("Listeners to %s are sent documents of up to %s and %s, whole, at every change.", l.Shape, humanize.IBytes(uint64(l.MostBytes)), words.Plural(l.MostFields, "field")),
		Fix:      "Keep what listeners need in a small document, and the rest in one that is fetched when it is wanted.",
	}}
}
