package target

import (
	"bytes"
	"time"

	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// staging holds a commit that has been worked out but not yet applied.
type staging struct {
	writes   []stagedWrite
	mutation keyspace.Mutation
	census   keyspace.Mutation
	latest   map[*store.Record]int // the last write so far to each document
	fields   []byte
}

type stagedWrite struct {
	record             *store.Record // nil in a discarded collection
	after              store.Version
	changed            bool
	endRow, endNameRow int
	expiresAt          time.Duration // when TTL deletes it, or agenda.Never
}

// open finds the records that writes touch. close must follow.
func (db *Database) open(writes []Write) {
	staged := db.staging.writes[:0]
	for i := range writes {
		if staged = append(staged, stagedWrite{}); db.keeps(writes[i].Collection) {
			staged[i].record = db.store.Open(writes[i].Collection, writes[i].Name)
		} else if writes[i].Kind == Delete { // by TTL, which has kept it
			staged[i].record = db.store.Find(writes[i].Collection, writes[i].Name)
		}
	}
	db.staging.writes = staged
}

func (db *Database) close(writes []Write) {
	for i := range db.staging.writes {
		if record := db.staging.writes[i].record; record != nil {
			db.store.Close(writes[i].Collection, record)
		}
	}
}

// stage works out what opened writes would do at r.Time, and puts that in r. It
// stops at the first that must fail.
func (db *Database) stage(writes []Write, r *Response) {
	s := &db.staging
	s.mutation.Reset()
	s.fields = s.fields[:0]
	if len(s.latest) > 0 {
		clear(s.latest)
	}
	commitSize, count := 0, 0
	for ; count < len(writes) && r.Code == trace.OK; count++ {
		commitSize += db.stageWrite(writes, count, r)
		if commitSize > document.MaxCommitSize && r.Code == trace.OK {
			r.Status = errCommitTooBig
		}
	}
	// Only now has the list of rows stopped moving.
	r.Rows = s.mutation.Rows
	start, observed := 0, r.Writes
	for i := range count {
		if end := s.writes[i].endRow; end > start {
			observed[0].Rows, observed, start = r.Rows[start:end], observed[1:], end
		}
	}
}

// stageWrite returns the bytes that write i adds to its commit.
func (db *Database) stageWrite(writes []Write, i int, r *Response) (size int) {
	s := &db.staging
	write, staged := &writes[i], &s.writes[i]
	before := staged.record.At(store.Latest)
	if staged.record != nil && len(writes) > 1 {
		if earlier, ok := s.latest[staged.record]; ok {
			before = &s.writes[earlier].after
		}
		s.latest[staged.record] = i
	}
	if write.Condition != Always && !db.rehearsing { // a rehearsal stores nothing to meet one with
		db.checkCondition(write, before, r)
	}
	if db.watching != nil {
		r.Previous = append(r.Previous, Document{Name: write.Name, Exists: before.Exists, Fields: before.Fields})
	}
	after, start := &staged.after, len(s.mutation.Rows)
	*after = *before
	if write.Kind == Verify {
		r.Verified++
	} else if r.Code == trace.OK {
		db.workOut(write, after, r)
		staged.changed = after.Exists != before.Exists || !bytes.Equal(after.Fields, before.Fields)
		s.mutation.Add(write.Collection, write.Name, before.Content(), after.Content())
		size = db.measure(write, before, staged, s.mutation.Rows[start:], r)
	}
	if staged.changed {
		if after.Updated = r.Time; !before.Exists {
			after.Created = r.Time
		}
	}
	staged.endRow, staged.endNameRow = len(s.mutation.Rows), len(s.mutation.NameRows)
	return size
}

// workOut gives a document the content that the write leaves.
func (db *Database) workOut(write *Write, version *store.Version, r *Response) {
	s := &db.staging
	edit := func(edits ...document.Edit) {
		start := len(s.fields)
		s.fields = document.AppendEdited(s.fields, version.Fields, edits)
		version.Fields = s.fields[start:]
	}
	if version.Exists = write.Kind != Delete; write.Kind == Merge {
		edit(write.Edits...)
	} else {
		version.Fields = write.Fields
	}
	if len(write.Transforms) > maxTransforms {
		r.Status = invalid("A document may have at most %d field transforms in one commit.", maxTransforms)
		return
	}
	for _, transform := range write.Transforms {
		if len(transform.Operand) == 0 {
			transform.Operand = document.AppendTimestamp(nil, db.options.Epoch.Add(r.Time).UnixMicro())
		}
		edit(transform)
		r.Transformed = append(r.Transformed, version.Fields.Get(transform.Path))
	}
}

// measure counts a write's rows against the limits, and returns their bytes.
func (db *Database) measure(write *Write, before *store.Version, staged *stagedWrite, rows []keyspace.Row, r *Response) int {
	after := &staged.after
	var entries, entriesBytes, inserted, largestEntry int32
	for i := 1; i < len(rows); i++ {
		growth := rows[i].Growth
		entries += growth>>31 | 1 // -1 for a delete
		entriesBytes += growth
		largestEntry = max(largestEntry, growth)
		inserted += max(growth, 0)
	}
	// An index that was assumed later has entries that were never counted.
	after.Entries, after.EntriesBytes = max(after.Entries+entries, 0), max(after.EntriesBytes+entriesBytes, 0)
	after.Size += rows[0].Growth

	r.Writes = append(r.Writes, trace.Write{Fields: after.Fields})
	observed := &r.Writes[len(r.Writes)-1]
	if observed.Entries = int(after.Entries); observed.Entries > document.MaxEntries/2 {
		observed.CountEntries(&db.staging.census, write.Collection, write.Name)
	}
	observed.Size, observed.Growth = int(after.Size), int(rows[0].Growth+entriesBytes)
	if staged.expiresAt = agenda.Never; write.Collection.TTLField() != nil {
		staged.expiresAt, observed.Lifetime = db.expiry(write, before, after, r.Time)
	}
	if r.Code == trace.OK {
		r.Status = checkLimits(write.Name, after, int(largestEntry))
	}
	return int(after.Size) + 2*int(inserted) - int(entriesBytes) // deleted entries count too
}

// eachKeptEntry visits the staged changes to indexes whose entries are kept.
func (db *Database) eachKeptEntry(visit func(*store.Index, *keyspace.Row, *stagedWrite)) {
	s := &db.staging
	row, nameRow := 0, 0
	for i := 0; i < len(s.writes) && db.store.HasIndexes(); i++ {
		staged := &s.writes[i]
		for _, rows := range [][]keyspace.Row{s.mutation.Rows[row:staged.endRow], s.mutation.NameRows[nameRow:staged.endNameRow]} {
			for j := range rows {
				if index := db.store.Index(rows[j].Space); index != nil {
					visit(index, &rows[j], staged)
				}
			}
		}
		row, nameRow = staged.endRow, staged.endNameRow
	}
}
