// Package export reads and writes the folders that Firestore's managed export,
// and Google's emulator, make. Their data files are LevelDB logs of Datastore's
// EntityProto, one to a document.
package export

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/syndtr/goleveldb/leveldb/journal"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/wire"
)

const (
	metadataSuffix = ".overall_export_metadata"
	dataPrefix     = "output-"
	// maxRecord is far above a document of 1 MiB, however it is encoded.
	maxRecord = 32 << 20
)

var errFound = errors.New("found")

// Read gives load each document of the export in a folder that belongs in a
// database like into: one with the same ID, in any project. References within
// the exported database come to point within into.
func Read(folder string, into wire.Database, load func(document.Name, document.Fields) error) error {
	_, id := into.IDs()
	return eachEntity(folder, func(e entity) error {
		if _, from := e.database.IDs(); from != id {
			return nil
		}
		fields, err := e.database.Fields(e.fields)
		if err == nil {
			err = e.name.Check()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		return load(e.name, fields)
	})
}

// Database returns the one that the export's first document came from, or "" if it has none.
func Database(folder string) (first wire.Database, err error) {
	err = eachEntity(folder, func(e entity) error {
		first = e.database
		return errFound
	})
	if errors.Is(err, errFound) {
		err = nil
	}
	return first, err
}

func eachEntity(folder string, visit func(entity) error) error {
	var exports, files []string
	err := filepath.WalkDir(filepath.Clean(folder)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case strings.HasSuffix(path, metadataSuffix):
			exports = append(exports, path)
		case strings.HasPrefix(entry.Name(), dataPrefix):
			files = append(files, path)
		}
		return err
	})
	if err == nil && len(exports) != 1 {
		err = fmt.Errorf("%s must hold one export, and has %d files that end in %s", folder, len(exports), metadataSuffix)
	}
	for i := 0; err == nil && i < len(files); i++ {
		if strings.HasPrefix(files[i], filepath.Dir(exports[0])) || filepath.Dir(exports[0]) == "." {
			err = readFile(files[i], visit)
		}
	}
	return err
}

func readFile(path string, visit func(entity) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	log := journal.NewReader(file, nil, true, true)
	for number := 1; ; number++ {
		record, err := log.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var encoded []byte
		if err == nil {
			encoded, err = io.ReadAll(io.LimitReader(record, maxRecord))
		}
		var e entity
		if err == nil {
			e, err = decodeEntity(encoded)
		}
		if err == nil {
			err = visit(e)
		}
		if err != nil {
			return fmt.Errorf("%s, record %d: %w", path, number, err)
		}
	}
}
