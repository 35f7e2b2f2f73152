// Package wire converts between the Firestore API's messages and the database's own forms.
package wire

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"

	"github.com/firedrill/firedrill/target/document"
)

// The API spells a vector as a map with these.
const (
	typeField, vectorType, vectorField = "__type__", "__vector__", "value"
)

// Fields converts a document's content, and checks it against Firestore's rules.
func (d Database) Fields(fields map[string]*pb.Value) (document.Fields, error) {
	size := 0
	for name, value := range fields {
		size += len(name) + len(value.GetStringValue()) + 16
	}
	return d.appendFields(make([]byte, 0, size), fields, 0)
}

// Value converts the operand of a filter or a transform. Its array may hold arrays, as an "in" filter's does.
func (d Database) Value(value *pb.Value) (document.Value, error) {
	array := value.GetArrayValue()
	if array == nil {
		return d.appendValue(nil, value, 0)
	}
	out := document.Begin(nil, document.Array)
	for _, element := range array.GetValues() {
		var err error
		if out, err = d.appendValue(out, element, 0); err != nil {
			return nil, err
		}
	}
	return document.End(out, 0), nil
}

func (d Database) appendFields(dst []byte, fields map[string]*pb.Value, depth int) (_ []byte, err error) {
	names := make([]string, 0, 16)
	for name := range fields {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		if err := document.CheckFieldName(name); err != nil {
			return nil, err
		}
		if dst, err = d.appendValue(document.AppendFieldName(dst, name), fields[name], depth); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

var errTooDeep = fmt.Errorf("maps and arrays nest at most %d deep", document.MaxNesting)

func (d Database) appendValue(dst []byte, value *pb.Value, depth int) ([]byte, error) {
	switch v := value.GetValueType().(type) {
	case *pb.Value_NullValue:
		return document.AppendNull(dst), nil
	case *pb.Value_BooleanValue:
		return document.AppendBool(dst, v.BooleanValue), nil
	case *pb.Value_IntegerValue:
		return document.AppendInt(dst, v.IntegerValue), nil
	case *pb.Value_DoubleValue:
		return document.AppendDouble(dst, v.DoubleValue), nil
	case *pb.Value_TimestampValue:
		return document.AppendTimestamp(dst, v.TimestampValue.AsTime().UnixMicro()), v.TimestampValue.CheckValid()
	case *pb.Value_StringValue:
		return document.AppendString(dst, v.StringValue), nil
	case *pb.Value_BytesValue:
		return document.AppendPayload(dst, document.Bytes, v.BytesValue), nil
	case *pb.Value_ReferenceValue:
		name, err := d.reference(v.ReferenceValue)
		return document.AppendPayload(dst, document.Reference, name), err
	case *pb.Value_GeoPointValue:
		latitude, longitude := v.GeoPointValue.GetLatitude(), v.GeoPointValue.GetLongitude()
		if inRange := math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180; !inRange {
			return nil, errors.New("a geo point's latitude is from -90 to 90, and its longitude from -180 to 180")
		}
		return document.AppendGeoPoint(dst, latitude, longitude), nil
	case *pb.Value_ArrayValue:
		return d.appendArray(dst, v.ArrayValue.GetValues(), depth+1)
	case *pb.Value_MapValue:
		return d.appendMap(dst, v.MapValue.GetFields(), depth+1)
	default:
		return nil, errors.New("a value has no type, or one that the Standard edition cannot store")
	}
}

func (d Database) appendArray(dst []byte, elements []*pb.Value, depth int) (out []byte, err error) {
	if depth > document.MaxNesting {
		return nil, errTooDeep
	}
	out = document.Begin(dst, document.Array)
	for _, element := range elements {
		if _, nested := element.GetValueType().(*pb.Value_ArrayValue); nested {
			return nil, errors.New("Nested arrays are not allowed") //nolint:staticcheck // production's text
		}
		if out, err = d.appendValue(out, element, depth); err != nil {
			return nil, err
		}
	}
	return document.End(out, len(dst)), nil
}

func (d Database) appendMap(dst []byte, fields map[string]*pb.Value, depth int) ([]byte, error) {
	if fields[typeField].GetStringValue() == vectorType {
		return appendVector(dst, fields[vectorField].GetArrayValue().GetValues())
	}
	if depth > document.MaxNesting {
		return nil, errTooDeep
	}
	out, err := d.appendFields(document.Begin(dst, document.Map), fields, depth)
	if err != nil {
		return nil, err
	}
	return document.End(out, len(dst)), nil
}

func appendVector(dst []byte, elements []*pb.Value) ([]byte, error) {
	if len(elements) == 0 || len(elements) > document.MaxDimensions {
		return nil, fmt.Errorf("a vector has 1 to %d dimensions", document.MaxDimensions)
	}
	out := document.Begin(dst, document.Vector)
	for _, element := range elements {
		switch v := element.GetValueType().(type) {
		case *pb.Value_DoubleValue:
			out = document.AppendCoordinate(out, v.DoubleValue)
		case *pb.Value_IntegerValue:
			out = document.AppendCoordinate(out, float64(v.IntegerValue))
		default:
			return nil, errors.New("a vector holds only numbers")
		}
	}
	return document.End(out, len(dst)), nil
}

// lowestID is how the SDKs bound a range of names from below: the least of Datastore's numeric IDs.
const lowestID = "/__id-9223372036854775808__"

// reference keeps one to another database whole. It then has an odd number of
// segments, which no name within a database has.
func (d Database) reference(resource string) (document.Name, error) {
	database, path, err := Split(resource)
	if err != nil || path == "" || strings.Count(path, "/")%2 == 0 || slices.Contains(strings.Split(path, "/"), "") {
		return nil, fmt.Errorf("%q is not the name of a document", resource)
	}
	if database != d {
		return document.NameOf(resource), nil
	}
	if collection, bounded := strings.CutSuffix(path, lowestID); bounded {
		path = collection + "/\x00"
	}
	return document.NameOf(path), nil
}
