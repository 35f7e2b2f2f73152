// Package wire converts between the Firestore API's messages and the database's own forms.
package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/firedrill/firedrill/target/document"
)

// The API spells a vector as a map with these.
const (
	typeField, vectorType, vectorField = "__type__", "__vector__", "value"
)

var (
	errTooDeep = fmt.Errorf("maps and arrays nest at most %d deep", document.MaxNesting)
	errNotUTF8 = errors.New("a string is not valid UTF-8")
)

// Fields converts a document's content, and checks it against Firestore's rules.
func (d Database) Fields(fields map[string]*pb.Value) (converted document.Fields, err error) {
	encoded, err := proto.Marshal(&pb.Document{Fields: fields})
	if err == nil {
		_, converted, err = d.top().document(encoded)
	}
	return converted, err
}

// document converts an encoded Document.
func (d Root) document(encoded []byte) (resource string, fields document.Fields, err error) {
	for m := (message{rest: encoded}); m.next(); {
		if m.Tag == documentName<<3|delimited {
			resource = string(m.Bytes)
		}
	}
	entries, err := appendEntriesOf(make([]entry, 0, 16), encoded, documentFields)
	if err == nil {
		fields, err = d.appendFields(make([]byte, 0, len(encoded)), entries, 0)
	}
	return resource, fields, err
}

// Value converts the operand of a filter or a transform. Its array may hold arrays, as an "in" filter's does.
func (d Database) Value(value *pb.Value) (document.Value, error) {
	if array := value.GetArrayValue(); array != nil {
		return d.top().array(array, 0)
	}
	encoded, err := proto.Marshal(value)
	if err != nil {
		return nil, err
	}
	return d.top().appendValue(nil, encoded, 0)
}

func (d Root) array(array *pb.ArrayValue, depth int) (document.Value, error) {
	encoded, err := proto.Marshal(array)
	if err != nil {
		return nil, err
	}
	return d.appendArray(nil, encoded, depth)
}

// entry is a field's name and its encoded Value.
type entry struct{ name, value []byte }

// appendEntriesOf reads a map field in order of name. Of two entries with one name, the later counts.
func appendEntriesOf(entries []entry, encoded []byte, number uint64) ([]entry, error) {
	m := message{rest: encoded}
	for m.next() {
		if m.Tag == number<<3|delimited {
			name, value, err := pair(m.Bytes, delimited)
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry{name.Bytes, value.Bytes})
		}
	}
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return bytes.Compare(a.name, b.name) })
	return slices.CompactFunc(entries, func(a, b entry) bool { return bytes.Equal(a.name, b.name) }), m.err
}

func (d Root) appendFields(dst []byte, entries []entry, depth int) (_ []byte, err error) {
	for _, e := range entries {
		if err := document.CheckFieldName(string(e.name)); err != nil {
			return nil, err
		}
		if dst, err = d.appendValue(document.AppendFieldName(dst, e.name), e.value, depth); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// content returns the field of an encoded Value, which has only one. It has no tag if the Value is malformed.
func content(encoded []byte) Field {
	m := message{rest: encoded}
	for m.next() { // the last one counts
	}
	if m.err != nil {
		return Field{}
	}
	return m.Field
}

func (d Root) appendValue(dst, encoded []byte, depth int) ([]byte, error) {
	switch v := content(encoded); v.Tag {
	case nullValue<<3 | varint:
		return document.AppendNull(dst), nil
	case booleanValue<<3 | varint:
		return document.AppendBool(dst, v.Bits != 0), nil
	case integerValue<<3 | varint:
		return document.AppendInt(dst, int64(v.Bits)), nil
	case doubleValue<<3 | fixed64:
		return document.AppendDouble(dst, math.Float64frombits(v.Bits)), nil
	case timestampValue<<3 | delimited:
		seconds, nanos, err := pair(v.Bytes, varint)
		stamp := &timestamppb.Timestamp{Seconds: int64(seconds.Bits), Nanos: int32(nanos.Bits)}
		return document.AppendTimestamp(dst, stamp.AsTime().UnixMicro()), cmp.Or(err, stamp.CheckValid())
	case stringValue<<3 | delimited:
		if !utf8.Valid(v.Bytes) {
			return nil, errNotUTF8
		}
		return document.AppendPayload(dst, document.String, v.Bytes), nil
	case bytesValue<<3 | delimited:
		return document.AppendPayload(dst, document.Bytes, v.Bytes), nil
	case referenceValue<<3 | delimited:
		name, err := d.reference(string(v.Bytes))
		return document.AppendPayload(dst, document.Reference, name), err
	case geoPointValue<<3 | delimited:
		return appendGeoPoint(dst, v.Bytes)
	case arrayValue<<3 | delimited:
		return d.appendArray(dst, v.Bytes, depth+1)
	case mapValue<<3 | delimited:
		return d.appendMap(dst, v.Bytes, depth+1)
	default:
		return nil, errors.New("a value has no type, or one that the Standard edition cannot store")
	}
}

func appendGeoPoint(dst, encoded []byte) ([]byte, error) {
	first, second, err := pair(encoded, fixed64)
	latitude, longitude := math.Float64frombits(first.Bits), math.Float64frombits(second.Bits)
	if inRange := math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180; !inRange {
		err = errors.New("a geo point's latitude is from -90 to 90, and its longitude from -180 to 180")
	}
	return document.AppendGeoPoint(dst, latitude, longitude), err
}

// appendArray allows arrays inside it only at depth 0, where it is a list of operands.
func (d Root) appendArray(dst, encoded []byte, depth int) (out []byte, err error) {
	if depth > document.MaxNesting {
		return nil, errTooDeep
	}
	out, m := document.Begin(dst, document.Array), message{rest: encoded}
	for m.next() {
		if m.Tag != arrayValues<<3|delimited {
			continue
		}
		if depth > 0 && content(m.Bytes).Tag == arrayValue<<3|delimited {
			return nil, errors.New("Nested arrays are not allowed") //nolint:staticcheck // production's text
		}
		start := len(out)
		if out, err = d.appendValue(out, m.Bytes, depth); err != nil {
			return nil, err
		}
		if depth > 0 && document.Value(out[start:]).Kind() == document.Vector {
			return nil, errors.New("an array cannot hold a vector")
		}
	}
	return document.End(out, len(dst)), m.err
}

func (d Root) appendMap(dst, encoded []byte, depth int) ([]byte, error) {
	entries, err := appendEntriesOf(make([]entry, 0, 8), encoded, mapFields)
	switch {
	case err != nil:
		return nil, err
	case len(entries) == 2 && string(entries[0].name) == typeField && string(content(entries[0].value).Bytes) == vectorType && string(entries[1].name) == vectorField:
		return appendVector(dst, content(entries[1].value))
	case depth > document.MaxNesting:
		return nil, errTooDeep
	}
	out, err := d.appendFields(document.Begin(dst, document.Map), entries, depth)
	if err != nil {
		return nil, err
	}
	return document.End(out, len(dst)), nil
}

func appendVector(dst []byte, array Field) ([]byte, error) {
	out, dimensions, m := document.Begin(dst, document.Vector), 0, message{rest: array.Bytes}
	for ; array.Tag == arrayValue<<3|delimited && m.next(); dimensions++ {
		switch v := content(m.Bytes); v.Tag {
		case doubleValue<<3 | fixed64:
			out = document.AppendCoordinate(out, math.Float64frombits(v.Bits))
		case integerValue<<3 | varint:
			out = document.AppendCoordinate(out, float64(int64(v.Bits)))
		default:
			return nil, errors.New("a vector holds only numbers")
		}
	}
	if dimensions == 0 || dimensions > document.MaxDimensions {
		return nil, fmt.Errorf("a vector has 1 to %d dimensions", document.MaxDimensions)
	}
	return document.End(out, len(dst)), m.err
}

// lowestID is how the SDKs bound a range of names from below: the least of Datastore's numeric IDs.
const lowestID = "/__id-9223372036854775808__"

// reference keeps one to another database whole. It then has an odd number of
// segments, which no name within a database has.
func (d Root) reference(resource string) (document.Name, error) {
	database, path, err := Split(resource)
	if err != nil || path == "" || !utf8.ValidString(resource) || strings.Count(path, "/")%2 == 0 || slices.Contains(strings.Split(path, "/"), "") {
		return nil, fmt.Errorf("%q is not the name of a document", resource)
	}
	path, inside := strings.CutPrefix(path, d.path)
	if database != d.Database || !inside {
		return document.NameOf(resource), nil
	}
	if collection, bounded := strings.CutSuffix(path, lowestID); bounded {
		path = collection + "/\x00"
	}
	return document.NameOf(path), nil
}
