package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/export"
	"github.com/firedrill/firedrill/target/wire"
)

// importFrom fills db from the export in a folder.
func (db *database) importFrom(folder string) error {
	return export.Read(folder, db.name, func(name document.Name, fields document.Fields) error {
		if _, err := db.Load(target.Write{Collection: db.CollectionOf(name), Name: name, Fields: fields}); err != nil {
			return fmt.Errorf("cannot import %s: %w", name, err)
		}
		return nil
	})
}

// Open begins a database now rather than at its first request, so that a bad import shows at once.
func (s *Server) Open(name wire.Database) error {
	now := s.lock()
	defer s.unlock()
	_, err := s.open(now, name)
	return err
}

// reset empties every database, including those that an import has yet to fill.
func (s *Server) reset() {
	s.lock()
	s.options.Import = ""
	s.unlock()
	s.clear(func(wire.Database) bool { return true })
}

// clear empties the databases that match. Their listeners start again, and their transactions are lost.
func (s *Server) clear(match func(wire.Database) bool) {
	now := s.lock()
	defer s.unlock()
	for name, db := range s.databases {
		if !match(name) {
			continue
		}
		for _, t := range s.transactions.byID {
			if t.core == db.Database {
				t.Rollback(now)
			}
		}
		for l := range db.streams {
			for _, listener := range l.targets {
				db.Unlisten(now, listener)
			}
		}
		// Past any timestamp that the old one gave out, so that no resume token fits the new.
		db.created = db.Now(now) + time.Microsecond
		if db.Database = s.newCore(db.created, name); s.options.Trace != nil {
			s.options.Trace.Clear(string(name), now)
		}
		for l := range db.streams {
			for id, listener := range l.targets {
				listener.Resume = false
				l.start(now, id, listener, true)
			}
		}
	}
}

// openImported begins each database of the import that matches, unless another
// has taken its documents already. An export would otherwise leave them out.
func (s *Server) openImported(now time.Duration, match func(wire.Database) bool) error {
	if s.options.Import == "" {
		return nil
	}
	imported, err := export.Databases(s.options.Import)
	taken := map[wire.Database]bool{}
	for name := range s.databases {
		taken[export.Source(imported, name)] = true
	}
	for _, name := range imported {
		if err == nil && match(name) && !taken[name] {
			_, err = s.open(now, name)
		}
	}
	return err
}

// Export writes the databases that match to a folder, as they are now.
func (s *Server) Export(folder, name string, match func(wire.Database) bool) error {
	documents := map[wire.Database][]target.Document{}
	now := s.lock()
	// If the import has since gone or been damaged, what is in memory is still worth saving.
	unopened := s.openImported(now, match)
	for d, db := range s.databases {
		if browser, _ := db.Browse(now, false, 0); match(d) {
			for found, ok := browser.Seek(nil, ""); ok; found, ok = browser.Next() {
				documents[d] = append(documents[d], found)
			}
		}
	}
	s.unlock()
	return errors.Join(export.Write(folder, name, documents), unopened)
}
