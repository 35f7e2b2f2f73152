package target

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

const maxTransforms = 500

// The codes and messages are production's, because clients match on them.
var (
	errOverloaded     = trace.Status{Code: trace.Aborted, Message: "Too much contention on these datastore entities. Please try again."}
	errReadOverloaded = trace.Status{Code: trace.DeadlineExceeded, Message: "A deadline was exceeded on the server."}
	errContention     = trace.Status{Code: trace.Aborted, Message: "Too much contention on these documents. Please try again."}
	errUnavailable    = trace.Status{Code: trace.Unavailable, Message: "The service is temporarily unavailable. Please retry with exponential backoff."}
	errExpired        = invalid("The referenced transaction has expired or is no longer valid.")
	errLockDeadline   = trace.Status{Code: trace.Aborted, Message: errExpired.Message}
	errLocksLost      = errLockDeadline
	errCommitTooBig   = invalid("Transaction too big. Decrease transaction size.")
	errEntryTooBig    = invalid("Index entry is too large.")
)

func invalid(format string, args ...any) trace.Status {
	return trace.Status{Code: trace.InvalidArgument, Message: fmt.Sprintf(format, args...)}
}

func missingIndexStatus(missing index.Definition) trace.Status {
	status := trace.Status{Code: trace.FailedPrecondition, Message: "The query requires an index: " + missing.String()}
	if !missing.Composite {
		field := missing.Fields[0]
		mode := map[index.Mode]string{index.Ascending: "ASC", index.Descending: "DESC", index.Contains: "CONTAINS"}[field.Mode]
		status.Message = fmt.Sprintf("The query requires a %s_%s index for collection %s and field %s.", missing.Scope, mode, missing.Collection, field.Path)
	}
	return status
}

// checkCondition fails r if a write's precondition does not hold.
func (db *Database) checkCondition(write *Write, stored *store.Version, r *Response) {
	switch {
	case write.Condition == IfAbsent && stored.Exists:
		r.Status = trace.Status{Code: trace.AlreadyExists, Message: "Document already exists: " + write.Name.String()}
	case write.Condition == IfPresent && !stored.Exists:
		r.Status = trace.Status{Code: trace.NotFound, Message: "No document to update: " + write.Name.String()}
	case write.Condition == IfUnchanged && (!stored.Exists || stored.Updated != write.Version):
		micros := func(t time.Duration) int64 { return db.options.Epoch.Add(t).UnixMicro() }
		var version int64
		if stored.Exists {
			version = micros(stored.Updated)
		}
		r.Status = trace.Status{Code: trace.FailedPrecondition, Message: fmt.Sprintf("the stored version (%d) does not match the required base version (%d)", version, micros(write.Version))}
		r.Conflict = &keyspace.Row{Space: write.Collection.Documents, Key: write.Collection.Key(write.Name), Change: keyspace.Update}
	}
}

// checkLimits returns the reason, if any, that a document cannot be stored.
func checkLimits(name document.Name, version *store.Version, largestEntry int) trace.Status {
	if len(name) > document.MaxIDSize {
		if err := name.Check(); err != nil {
			return invalid("The document name is not valid: %v.", err)
		}
	}
	if version.Size > document.MaxValueSize {
		if status := checkSize(name, version.Fields, int(version.Size)); status.Code != trace.OK {
			return status
		}
	}
	switch {
	case version.Entries > document.MaxEntries:
		return invalid("too many index entries for entity /%s", name)
	case largestEntry > document.MaxEntrySize:
		return errEntryTooBig
	case version.EntriesBytes > document.MaxEntriesSize:
		return invalid("The index entries of entity /%s exceed the maximum allowed size of 8 MiB.", name)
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
