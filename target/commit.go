package target

import (
	"errors"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// stagedWrite is a write that has been worked out but not yet applied.
type stagedWrite struct {
	record *store.Record // nil in a discarded collection
	after  store.Version
	endRow int
}

// Submit runs a request that arrives at the given time.
func (db *Database) Submit(now time.Duration, request *Request) {
	event := db.stage(request.Writes)
	event.Start, event.End = now, now
	if event.Code == trace.OK {
		outcome := db.cluster.Commit(now, event.Rows)
		event.End, event.Splits, event.Wait = outcome.End, outcome.Participants, outcome.Wait
		event.Bottleneck, event.Overloaded = &event.Rows[outcome.Bottleneck], outcome.Refused
		if outcome.Refused {
			event.Status = errOverloaded
		}
	}
	event.End += db.options.Profile.ClientRoundTrip
	db.finish(event.Code == trace.OK && !db.rehearsing)
	event.Rehearsal = db.rehearsing
	db.options.Observe(event)
	request.Done(event)
}

// Load puts a document in place before the clock starts, free and unobserved.
func (db *Database) Load(write Write) error {
	event := db.stage([]Write{write})
	db.finish(event.Code == trace.OK)
	if event.Code != trace.OK {
		return errors.New(event.Message)
	}
	db.cluster.Load(db.options.Start, event.Rows)
	return nil
}

// stage works out what writes would do. It stops at the first that must fail.
func (db *Database) stage(writes []Write) *trace.Event {
	event := &db.event
	*event = trace.Event{Writes: event.Writes[:0]}
	db.mutation.Reset()
	db.staged, db.edited = db.staged[:0], db.edited[:0]
	clear(db.latest)

	commitSize := 0
	for i := 0; i < len(writes) && event.Code == trace.OK; i++ {
		var size int
		size, event.Status = db.stageWrite(&writes[i], len(writes) > 1)
		if commitSize += size; commitSize > document.MaxCommitSize && event.Code == trace.OK {
			event.Status = errCommitTooBig
		}
	}
	// Only now has the list of rows stopped moving.
	event.Rows = db.mutation.Rows
	start := 0
	for i := range event.Writes {
		event.Writes[i].Rows, start = event.Rows[start:db.staged[i].endRow], db.staged[i].endRow
	}
	return event
}

// stageWrite returns the bytes that the write adds to its commit.
func (db *Database) stageWrite(write *Write, inBatch bool) (size int, status trace.Status) {
	var record *store.Record
	var before store.Version
	if db.keeps(write.Collection) {
		record = db.store.Open(write.Name)
		before = record.Version
		if inBatch {
			if earlier, ok := db.latest[record]; ok {
				before = db.staged[earlier].after
			}
			db.latest[record] = len(db.staged)
		}
	}
	after := db.result(write, before)

	start := len(db.mutation.Rows)
	db.mutation.Add(write.Collection, write.Name, contentOf(before), contentOf(after))
	rows := db.mutation.Rows[start:]
	largestEntry := int32(0)
	for i := 1; i < len(rows); i++ {
		growth := rows[i].Growth
		after.Entries += growth>>31 | 1 // -1 for a delete
		after.EntriesBytes += growth
		largestEntry = max(largestEntry, growth)
		size += int(max(growth, -growth))
	}
	documentSize := int(rows[0].Growth)
	if before.Exists {
		documentSize += document.Size(write.Name, before.Fields)
	}

	db.staged = append(db.staged, stagedWrite{record, after, len(db.mutation.Rows)})
	db.event.Writes = append(db.event.Writes, trace.Write{Entries: int(after.Entries)})
	if after.Entries > document.MaxEntries/2 {
		observed := &db.event.Writes[len(db.event.Writes)-1]
		observed.Widest, observed.WidestEntries = db.widestField(write, after)
	}
	return size + documentSize, db.check(write, before, after, documentSize, int(largestEntry))
}

// result returns the document as the write leaves it, with the entry counts of before.
func (db *Database) result(write *Write, before store.Version) store.Version {
	after := before
	after.Fields, after.Exists = write.Fields, write.Kind != Delete
	if write.Kind == Update || write.Kind == Merge {
		start := len(db.edited)
		db.edited = document.AppendEdited(db.edited, before.Fields, write.Edits)
		after.Fields = db.edited[start:]
	}
	return after
}

func contentOf(v store.Version) keyspace.Content {
	return keyspace.Content{Fields: v.Fields, Exists: v.Exists}
}

// finish applies the staged writes, or drops them.
func (db *Database) finish(apply bool) {
	for i := range db.staged {
		if staged := &db.staged[i]; staged.record != nil && apply {
			staged.record.Write(staged.after)
		}
	}
	for i := range db.staged {
		if record := db.staged[i].record; record != nil {
			db.store.Close(record)
		}
	}
}
