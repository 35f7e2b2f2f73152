package tracefile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// Writer appends records to a trace. Each is written before its request is
// answered, so a process that is killed loses none that a client saw.
type Writer struct {
	out       io.Writer
	err       error
	encoded   []byte
	frame     []byte
	record    Record
	previous  Record
	listeners map[*target.Listener]uint64
	listens   uint64
	// poll has the first results of the listener that is about to be recorded.
	poll Record
}

// NewWriter returns a writer. Begin must come before any record.
func NewWriter(out io.Writer) *Writer {
	return &Writer{out: out, listeners: map[*target.Listener]uint64{}}
}

// Begin writes the header.
func (w *Writer) Begin(header Header) error {
	header.Format = Format
	encoded, err := json.Marshal(header)
	w.writeFrame([]byte(magic), encoded)
	return errors.Join(err, w.err)
}

// Err returns the first error. Nothing is written after it.
func (w *Writer) Err() error { return w.err }

func (w *Writer) writeFrame(before, content []byte) {
	if w.err != nil {
		return
	}
	w.frame = append(binary.AppendUvarint(append(w.frame[:0], before...), uint64(len(content))), content...)
	w.frame = binary.LittleEndian.AppendUint32(w.frame, crc32.Checksum(content, crcTable))
	_, w.err = w.out.Write(w.frame)
}

// write leaves out the database if it is the last record's, and gives the time since that one.
func (w *Writer) write(r *Record) {
	database, start := r.Database, r.Start
	if r.Start -= w.previous.Start; database == w.previous.Database {
		r.Database = ""
	}
	w.previous.Database, w.previous.Start = database, start
	w.encoded = r.Append(w.encoded[:0])
	w.writeFrame(nil, w.encoded)
}

func (w *Writer) newRecord(kind Kind, database string, now time.Duration) *Record {
	w.record.Reset(kind)
	w.record.Database, w.record.Start = database, now
	return &w.record
}

// Request records a request that has been answered.
func (w *Writer) Request(database string, transaction uint64, request *target.Request, response *target.Response) {
	r := w.newRecord(Kind(request.Op), database, response.Start)
	r.Session, r.Query = transaction, request.Query
	r.describe(&response.Event)
	if response.Stale {
		r.Staleness = response.Start - response.Time
	}
	staged := response.Writes
	for i, asked := range request.Writes {
		write := Write{Kind: asked.Kind, Condition: asked.Condition, Name: asked.Name, Edits: slices.Concat(asked.Edits, asked.Transforms), After: asked.Fields}
		if i < len(response.Previous) {
			write.Before, write.Existed = response.Previous[i].Fields, response.Previous[i].Exists
			if asked.Kind != target.Verify && len(staged) > 0 { // all that a commit that failed has
				write.After, staged = staged[0].Fields, staged[1:]
			}
		}
		if i < len(response.Documents) {
			write.After, write.Exists = response.Documents[i].Fields, response.Documents[i].Exists
		}
		r.Writes = append(r.Writes, write)
	}
	for i := 0; request.Op != trace.Commit && i < len(response.Documents); i++ {
		r.Documents = append(r.Documents, Document{response.Documents[i].Name, response.Documents[i].Exists})
	}
	for _, get := range request.Gets[min(len(r.Documents), len(request.Gets)):] {
		r.Documents = append(r.Documents, Document{Name: get.Name})
	}
	w.write(r)
}

// describe copies an event's outcome.
func (r *Record) describe(e *trace.Event) {
	r.LockWait, r.Latency, r.Code, r.Mobile = e.LockWait, e.End-e.Start, e.Code, e.Mobile
	r.Outcome = Outcome{
		Splits: e.Splits, Locked: e.Locked, Wait: e.Wait, Held: e.Held, LeaderTrip: e.LeaderTrip,
		Retry: e.Retry, WillRetry: e.WillRetry, Overloaded: e.Overloaded, Overstayed: e.Overstayed,
	}
	if scan := e.Scan; scan != nil {
		r.Entries, r.Tombstones, r.Skipped = scan.Entries, scan.Tombstones, scan.Skipped
	}
	if e.Overloaded {
		r.Bottleneck = slices.IndexFunc(e.Rows, func(row keyspace.Row) bool {
			return row.Space == e.Bottleneck.Space && bytes.Equal(row.Key, e.Bottleneck.Key)
		})
	}
	if row := e.Conflict; row != nil && row.Space.Index == nil {
		r.Conflict = row.Space.Name(row.Key)
	} else if row != nil && len(e.Rows) > 0 {
		r.Conflict = e.Rows[0].Space.Name(e.Rows[0].Key)
	}
}

// Observe takes in what happens to listeners without a request of theirs.
func (w *Writer) Observe(event *trace.Event) {
	switch {
	case event.Op == trace.Notify:
		r := w.newRecord(Notify, w.previous.Database, event.Start)
		r.Delivery = event.Delivery
		w.write(r)
	case event.Listening == trace.FirstResults:
		w.poll.Reset(Listen)
		w.poll.describe(event)
		for i := 0; event.Op == trace.Query && i < len(event.Rows); i++ {
			w.poll.Documents = append(w.poll.Documents, Document{event.Rows[i].Space.Name(event.Rows[i].Key), true})
		}
	}
}

// Refused records a request that named a document by an ID that Firestore does not allow.
func (w *Writer) Refused(database string, now time.Duration, collection, id string) {
	r := w.newRecord(Refused, database, now)
	r.Code, r.Collection, r.ID = trace.InvalidArgument, collection, id
	w.write(r)
}

// Listen records an attempt to listen.
func (w *Writer) Listen(database string, now time.Duration, l *target.Listener, outcome trace.Status) {
	r := &w.poll
	defer r.Reset(Commit)
	r.Resumed, r.Kind, r.Database, r.Start = r.Kind != Listen && l.Resume, Listen, database, now
	w.listens++
	if r.Code, r.Session, r.Query = outcome.Code, w.listens, l.Query; outcome.Code == trace.OK {
		w.listeners[l] = w.listens
	}
	for _, get := range l.Gets {
		r.Documents = append(r.Documents, Document{Name: get.Name})
	}
	w.write(r)
}

// Unlisten records the end of a listener.
func (w *Writer) Unlisten(database string, now time.Duration, l *target.Listener) {
	r := w.newRecord(Unlisten, database, now)
	r.Session = w.listeners[l]
	delete(w.listeners, l)
	w.write(r)
}

// Clear records that a database was emptied, which ends its listeners.
func (w *Writer) Clear(database string, now time.Duration) {
	w.write(w.newRecord(Clear, database, now))
}
