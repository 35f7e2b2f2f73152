package export

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/syndtr/goleveldb/leveldb/journal"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/wire"
)

// DefaultName is what the Firebase CLI calls an export.
const DefaultName = "firestore_export"

const (
	partition         = "all_namespaces/all_kinds/"
	partitionMetadata = partition + "all_namespaces_all_kinds" + partitionSuffix
	dataFile          = dataPrefix + "0"
	scratchPrefix     = ".export"
)

// Write makes the export folder/name. It replaces an earlier export there, once
// the new one is whole, but nothing else.
func Write(folder, name string, documents map[wire.Database][]target.Document) error {
	final, marker := filepath.Join(folder, name), filepath.Base(name)+metadataSuffix
	if err := checkReplaceable(final); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(final), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(final), scratchPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fresh, old := filepath.Join(scratch, "new"), filepath.Join(scratch, "old")
	if err := writeFiles(fresh, name, marker, documents); err != nil {
		return err
	}
	if err := os.Rename(final, old); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, final); err != nil {
		return errors.Join(err, os.Rename(old, final))
	}
	return nil
}

// checkReplaceable allows a folder that is missing, has no files, or has only those of one export.
func checkReplaceable(folder string) error {
	if _, err := os.Lstat(folder); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	found, err := survey(folder)
	switch {
	case err != nil:
		return err
	case len(found.others) > 0:
		return fmt.Errorf("will not replace %s: %s is no part of an export", folder, found.others[0])
	case len(found.exports) == 1 && filepath.Dir(found.exports[0]) == folder, len(found.exports)+len(found.data) == 0:
		return nil
	}
	return fmt.Errorf("will not replace %s: it is not an export", folder)
}

func writeFiles(root, name, marker string, documents map[wire.Database][]target.Document) error {
	if err := os.MkdirAll(filepath.Join(root, partition), 0o700); err != nil {
		return err
	}
	count, began := 0, time.Now().UnixMicro()
	size, err := writeLog(filepath.Join(root, partition, dataFile), func(add func([]byte)) {
		var encoded []byte
		for _, database := range slices.Sorted(maps.Keys(documents)) {
			for _, d := range documents[database] {
				encoded = appendEntity(encoded[:0], database, d.Name, d.Fields)
				add(encoded)
				count++
			}
		}
	})
	if err != nil {
		return err
	}
	about := wire.AppendBytes(nil, 1, wire.AppendInt(wire.AppendInt(wire.AppendBytes(nil, 1, name), 2, began), 3, time.Now().UnixMicro()))
	about = wire.AppendBytes(about, 2, wire.AppendBytes(wire.AppendBytes(nil, 1, ""), 2, dataFile))
	_, err = writeLog(filepath.Join(root, marker), func(add func([]byte)) {
		const version = "3"
		allKinds := wire.AppendInt(wire.AppendInt(nil, 1, 2), 3, 3)
		add([]byte(version))
		add(wire.AppendBytes(nil, 1, wire.AppendInt(wire.AppendInt(wire.AppendBytes(wire.AppendBytes(nil, 1, allKinds), 2, partitionMetadata), 3, int64(count)), 4, size)))
	})
	return errors.Join(err, os.WriteFile(filepath.Join(root, partitionMetadata), about, 0o600))
}

func writeLog(path string, fill func(add func([]byte))) (size int64, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	log := journal.NewWriter(file)
	fill(func(record []byte) {
		// The log keeps its first error, and Close returns it.
		if w, err := log.Next(); err == nil {
			_, _ = w.Write(record)
		}
	})
	err = errors.Join(log.Close(), file.Sync())
	info, statErr := file.Stat()
	if err = errors.Join(err, statErr, file.Close()); err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func appendGroup(dst []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendGroup(protowire.AppendTag(dst, number, protowire.StartGroupType), number, content)
}

func appendPath(dst []byte, element protowire.Number, segments []string) []byte {
	for pair := range slices.Chunk(segments, 2) {
		dst = appendGroup(dst, element, wire.AppendBytes(wire.AppendBytes(nil, element+1, pair[0]), element+3, pair[1]))
	}
	return dst
}

// appendKey wraps a path in the fields that say which database it is in.
func appendKey(dst []byte, database wire.Database, path []byte) []byte {
	project, id := database.IDs()
	if dst = append(wire.AppendBytes(dst, keyApp, "dev~"+project), path...); id != defaultDatabase {
		dst = wire.AppendBytes(dst, keyDatabase, id)
	}
	return dst
}

// appendEntity appends a document or, if name is empty, a map.
func appendEntity(dst []byte, database wire.Database, name document.Name, fields document.Fields) []byte {
	segments := name.Segments()
	key := wire.AppendBytes(nil, keyPath, appendPath(nil, pathElement, segments))
	if len(name) > 0 {
		key = appendKey(nil, database, key)
	} else {
		key = append(wire.AppendBytes(nil, keyApp, ""), key...)
	}
	dst = wire.AppendBytes(dst, entityKey, key)
	for len(fields) > 0 {
		var field []byte
		var value document.Value
		field, value, fields = fields.Next()
		dst = appendField(dst, database, field, value)
	}
	return wire.AppendBytes(dst, entityGroup, appendPath(nil, pathElement, segments[:min(len(segments), 2)]))
}

// appendField repeats the property for each element of an array or a vector.
func appendField(dst []byte, database wire.Database, name []byte, value document.Value) []byte {
	switch elements := value.Elements().All(); {
	case len(elements) > 0:
		for _, element := range elements {
			content, meaning := encodeValue(database, element)
			dst = appendProperty(dst, name, content, meaning, 1)
		}
	case value.Kind() == document.Vector && value.Dimensions() > 0:
		for i := range value.Dimensions() {
			dst = appendProperty(dst, name, wire.AppendDouble(nil, valueDouble, value.Coordinate(i)), meaningCoordinate, 1)
		}
	default:
		content, meaning := encodeValue(database, value)
		dst = appendProperty(dst, name, content, meaning, 0)
	}
	return dst
}

func appendProperty(dst, name, content []byte, meaning, multiple int64) []byte {
	var property []byte
	if meaning != 0 {
		property = wire.AppendInt(nil, propertyMeaning, meaning)
	}
	return wire.AppendBytes(dst, entityRawProperty, wire.AppendBytes(wire.AppendInt(wire.AppendBytes(property, propertyName, name), propertyMultiple, multiple), propertyValue, content))
}

func encodeValue(database wire.Database, value document.Value) (content []byte, meaning int64) {
	switch value.Kind() {
	case document.Bool:
		return wire.AppendInt(nil, valueBool, int64(protowire.EncodeBool(value.Bool()))), 0
	case document.Int:
		return wire.AppendInt(nil, valueInt, value.Int()), 0
	case document.Timestamp:
		return wire.AppendInt(nil, valueInt, value.Int()), meaningTimestamp
	case document.Double:
		return wire.AppendDouble(nil, valueDouble, value.Float()), 0
	case document.String:
		// Even a long one is not marked as text, which Google's emulator would turn into a map.
		return wire.AppendBytes(nil, valueString, value.Bytes()), 0
	case document.Bytes:
		return wire.AppendBytes(nil, valueString, value.Bytes()), meaningBlob
	case document.GeoPoint:
		latitude, longitude := value.GeoPoint()
		return appendGroup(nil, valuePoint, wire.AppendDouble(wire.AppendDouble(nil, pointLatitude, latitude), pointLongitude, longitude)), meaningPoint
	case document.Reference:
		in, path, _ := wire.Split(database.Referent(value.Bytes())) // it was checked when it was stored
		return appendGroup(nil, valueReference, appendKey(nil, in, appendPath(nil, referenceElement, strings.Split(path, "/")))), 0
	case document.Map, document.Vector:
		return wire.AppendBytes(nil, valueString, appendEntity(nil, database, nil, wire.AsMap(value))), meaningMap
	case document.Array: // an empty one
		return nil, meaningEmptyArray
	default:
		return nil, 0
	}
}
