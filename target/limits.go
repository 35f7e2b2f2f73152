package target

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// The codes and messages are production's, because clients match on them.
var (
	errOverloaded   = trace.Status{Code: trace.Aborted, Message: "Too much contention on these datastore entities. Please try again."}
	errCommitTooBig = invalid("Transaction too big. Decrease transaction size.")
	errEntryTooBig  = invalid("Index entry is too large.")
)

func invalid(format string, args ...any) trace.Status {
	return trace.Status{Code: trace.InvalidArgument, Message: fmt.Sprintf(format, args...)}
}

// check returns the reason, if any, that a write must fail.
func (db *Database) check(write *Write, before, after store.Version, documentSize, largestEntry int) trace.Status {
	if len(write.Name) > document.MaxIDSize {
		if err := write.Name.Check(); err != nil {
			return invalid("The document name is not valid: %v.", err)
		}
	}
	switch {
	case db.rehearsing: // its creates are not stored, so its preconditions mean nothing
	case write.Kind == Create && before.Exists:
		return trace.Status{Code: trace.AlreadyExists, Message: "Document already exists: " + write.Name.String()}
	case write.Kind == Update && !before.Exists:
		return trace.Status{Code: trace.NotFound, Message: "No document to update: " + write.Name.String()}
	}
	if documentSize > document.MaxValueSize {
		if status := checkSize(write.Name, after.Fields, documentSize); status.Code != trace.OK {
			return status
		}
	}
	switch {
	case after.Entries > document.MaxEntries:
		return invalid("too many index entries for entity /%s", write.Name)
	case largestEntry > document.MaxEntrySize:
		return errEntryTooBig
	case after.EntriesBytes > document.MaxEntriesSize:
		return invalid("The index entries of entity /%s exceed the maximum allowed size of 8 MiB.", write.Name)
	}
	return trace.Status{}
}

func checkSize(name document.Name, fields document.Fields, size int) trace.Status {
	for len(fields) > 0 {
		var field []byte
		var value document.Value
		field, value, fields = fields.Next()
		if kind := value.Kind(); (kind == document.String || kind == document.Bytes) && len(value.Bytes()) > document.MaxValueSize {
			return invalid("The value of property %q is longer than %d bytes.", field, document.MaxValueSize)
		}
	}
	if size > document.MaxDocumentSize {
		return invalid("Document '%s' cannot be written because its size (%s bytes) exceeds the maximum allowed size of %s bytes.",
			name, humanize.Comma(int64(size)), humanize.Comma(document.MaxDocumentSize))
	}
	return trace.Status{}
}

// widestField returns the field whose indexes hold most of a document's
// entries. It is the deepest one that has over half of them, or else the
// top-level field that has most.
func (db *Database) widestField(write *Write, version store.Version) (widest document.FieldPath, entries int) {
	db.census.Reset()
	db.census.Add(write.Collection, write.Name, keyspace.Content{}, contentOf(version))
	rows := db.census.Rows[1:]
	for {
		counts, best := map[string]int{}, ""
		for _, row := range rows {
			if path := row.Space.Index.MainField(); len(path) > len(widest) && path.HasPrefix(widest) {
				name := path[len(widest)]
				if counts[name]++; counts[name] > counts[best] {
					best = name
				}
			}
		}
		if best == "" || len(widest) > 0 && counts[best] <= len(rows)/2 {
			return widest, entries
		}
		widest, entries = append(widest, best), counts[best]
	}
}
