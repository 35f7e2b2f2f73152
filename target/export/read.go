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
	"slices"
	"strings"

	"github.com/syndtr/goleveldb/leveldb/journal"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/wire"
)

const (
	metadataSuffix  = ".overall_export_metadata"
	partitionSuffix = ".export_metadata"
	dataPrefix      = "output-"
	// maxRecord is far above a document of 1 MiB, however it is encoded.
	maxRecord = 32 << 20
)

// Read gives load each document that the export in a folder has of into's Source.
// References within that database come to point within into.
func Read(folder string, into wire.Database, load func(document.Name, document.Fields) error) error {
	databases, err := Databases(folder)
	source := Source(databases, into)
	if err != nil || source == "" {
		return err
	}
	return Each(folder, func(database wire.Database, name document.Name, fields document.Fields) error {
		if database != source {
			return nil
		}
		return load(name, fields)
	})
}

// Is reports whether a file or a folder with this name marks the folder that holds it as an export.
func Is(name string) bool {
	return strings.HasSuffix(name, metadataSuffix) || name == DefaultName || name == "firebase-export-metadata.json"
}

// Each visits every document of the export in a folder.
func Each(folder string, visit func(wire.Database, document.Name, document.Fields) error) error {
	return eachEntity(folder, func(encoded []byte) error {
		e, err := decodeEntity(encoded)
		if err != nil {
			return err
		}
		fields, err := e.database.Fields(e.fields)
		if err == nil {
			err = e.name.Check()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		return visit(e.database, e.name, fields)
	})
}

// Source returns which of an export's databases fills into: itself, or else the
// first with the same ID in another project, or else "". Two are never merged,
// for that would bring back documents that were deleted from one.
func Source(exported []wire.Database, into wire.Database) wire.Database {
	if slices.Contains(exported, into) {
		return into
	}
	_, id := into.IDs()
	for _, database := range exported {
		if _, other := database.IDs(); other == id {
			return database
		}
	}
	return ""
}

// Databases checks that an export is whole, and returns those that its documents came from.
func Databases(folder string) (databases []wire.Database, err error) {
	seen := map[wire.Database]bool{}
	err = eachEntity(folder, func(encoded []byte) error {
		var d decoder
		if database := databaseOf(d.message(d.message(encoded).get(entityKey).Bytes)); !seen[database] {
			seen[database], databases = true, append(databases, database)
		}
		return d.err
	})
	return databases, err
}

// Database returns the first of Databases, or "" if the export has no documents.
func Database(folder string) (wire.Database, error) {
	databases, err := Databases(folder)
	if len(databases) == 0 {
		return "", err
	}
	return databases[0], err
}

// contents is the files under a folder, less the metadata of partitions.
type contents struct{ exports, data, others []string }

func survey(folder string) (found contents, err error) {
	// The separator has a link to a folder followed, and a file refused.
	root := filepath.Clean(folder) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		switch name := entry.Name(); {
		case entry.IsDir() && path != root && strings.HasPrefix(name, scratchPrefix): // left by a Write that was killed
			found.others = append(found.others, path)
			return fs.SkipDir
		case entry.IsDir(), strings.HasSuffix(name, partitionSuffix), name == ".DS_Store":
		case strings.HasSuffix(name, metadataSuffix):
			found.exports = append(found.exports, path)
		case strings.HasPrefix(name, dataPrefix) && filepath.Ext(name) == "":
			found.data = append(found.data, path)
		default:
			found.others = append(found.others, path)
		}
		return nil
	})
	return found, err
}

func eachEntity(folder string, visit func(encoded []byte) error) error {
	found, err := survey(folder)
	if err != nil {
		return err
	}
	if len(found.exports) != 1 {
		return fmt.Errorf("%s must hold one export, and has %d files that end in %s", folder, len(found.exports), metadataSuffix)
	}
	metadata := found.exports[0]
	promised, err := countDocuments(metadata)
	if err != nil {
		return err
	}
	files := slices.DeleteFunc(found.data, func(path string) bool {
		relative, err := filepath.Rel(filepath.Dir(metadata), path)
		return err != nil || !filepath.IsLocal(relative)
	})
	var total uint64
	for _, path := range files {
		count, err := readLog(path, visit)
		if err != nil {
			return err
		}
		total += count
	}
	// A log that is cut between two records, or is missing, shows in no other way.
	if total < promised {
		where := "its " + dataPrefix + "N files"
		if len(files) == 1 {
			where = files[0]
		}
		return fmt.Errorf("the export is incomplete: %s lists %d documents, and there are %d in %s", metadata, promised, total, where)
	}
	return nil
}

// countDocuments reads an export's overall metadata: a version, then a list of partitions.
func countDocuments(path string) (documents uint64, err error) {
	const partitionField, countField = 1, 3
	versioned := false
	records, err := readLog(path, func(encoded []byte) error {
		if !versioned {
			versioned = true
			return nil
		}
		var d decoder
		for _, f := range d.message(encoded) {
			if f.Number() == partitionField {
				documents += d.message(f.Bytes).get(countField).Bits
			}
		}
		return d.err
	})
	if err == nil && records < 2 {
		err = fmt.Errorf("%s is cut short", path)
	}
	return documents, err
}

func readLog(path string, visit func(record []byte) error) (records uint64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	log := journal.NewReader(file, nil, true, true)
	for ; ; records++ {
		record, err := log.Next()
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		var encoded []byte
		if err == nil {
			encoded, err = io.ReadAll(io.LimitReader(record, maxRecord))
		}
		if err == nil {
			err = visit(encoded)
		}
		if err != nil {
			return records, fmt.Errorf("%s, record %d: %w", path, records+1, err)
		}
	}
}
