package tracefile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/trace"
)

// Writer appends records to a trace. Each is written before its request is
// answered, so a process that is killed loses none that a client saw.
type Writer struct {
	out       io.Writer
	err       error
	codec     codec
	frame     []byte
	record    Record
	previous  Record
	listeners map[*target.Listener]uint64
	listens   uint64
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
	w.previous.Database, w.previous.Start, w.codec.data = database, start, w.codec.data[:0]
	w.codec.record(r)
	w.writeFrame(nil, w.codec.data)
}

func (w *Writer) newRecord(kind Kind, database string, now time.Duration) *Record {
	w.record = Record{Kind: kind, Database: database, Start: now, Writes: w.record.Writes[:0], Documents: w.record.Documents[:0]}
	return &w.record
}

// Request records a request that has been answered.
func (w *Writer) Request(database string, transaction uint64, request *target.Request, response *target.Response) {
	r := w.newRecord(Kind(request.Op), database, response.Start)
	r.LockWait, r.Latency, r.Code, r.Session, r.Mobile, r.Query = response.LockWait, response.End-response.Start, response.Code, transaction, request.Origin.Mobile, request.Query
	if response.Stale {
		r.Staleness = response.Start - response.Time
	}
	for i, asked := range request.Writes {
		write := Write{Kind: asked.Kind, Condition: asked.Condition, Name: asked.Name, Edits: slices.Concat(asked.Edits, asked.Transforms), After: asked.Fields}
		if i < len(response.Previous) {
			write.Before, write.Existed = response.Previous[i].Fields, response.Previous[i].Exists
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
	if scan := response.Scan; scan != nil {
		r.Entries, r.Tombstones, r.Skipped = scan.Entries, scan.Tombstones, scan.Skipped
	}
	w.write(r)
}

// Listen records an attempt to listen.
func (w *Writer) Listen(database string, now time.Duration, l *target.Listener, outcome trace.Status) {
	r := w.newRecord(Listen, database, now)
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
