package target

import (
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
)

// Browser walks all documents in order of name, whatever their collections. It
// is for listing and exporting, costs nothing and is not observed. It is valid
// until the database is next called.
type Browser struct {
	// Time is the time as of which it is true.
	Time   time.Duration
	cursor store.Cursor
	at     time.Duration
}

// Browse returns a browser on the present or, if stale, on the past at readTime.
func (db *Database) Browse(now time.Duration, stale bool, readTime time.Duration) (*Browser, trace.Status) {
	b := &Browser{Time: db.Now(now), at: store.Latest}
	if stale {
		if status := db.checkReadTime(now, readTime); status.Code != trace.OK {
			return nil, status
		}
		b.Time, b.at = readTime, readTime
	}
	b.cursor.Open(db.store.All(), b.at)
	return b, trace.Status{}
}

// Seek returns the first document whose name is from or later, and begins with prefix.
func (b *Browser) Seek(prefix document.Name, from string) (Document, bool) {
	b.cursor.Seek(max(from, string(prefix)), string(prefix)+"\xff")
	return b.document()
}

// Next returns the document after the last one.
func (b *Browser) Next() (Document, bool) {
	b.cursor.Next()
	return b.document()
}

func (b *Browser) document() (Document, bool) {
	if !b.cursor.Valid {
		return Document{}, false
	}
	version := b.cursor.Entry.Record.At(b.at)
	return Document{Name: document.Name(b.cursor.Entry.Key), Exists: true, Fields: version.Fields, Created: version.Created, Updated: version.Updated}, true
}
