package export

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/genproto/googleapis/type/latlng"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/wire"
)

// Field numbers in EntityProto and its parts.
const (
	entityKey, entityProperty, entityRawProperty, entityGroup = 13, 14, 15, 16
	keyApp, keyPath, keyNamespace, keyDatabase                = 13, 14, 20, 23
	// An element of a key's path is a group; its fields follow in this order: collection, numeric ID, ID.
	pathElement, referenceElement = 1, 14

	propertyMeaning, propertyName, propertyMultiple, propertyValue = 1, 3, 4, 5
	valueInt, valueBool, valueString, valueDouble                  = 1, 2, 3, 4
	valuePoint, pointLatitude, pointLongitude, valueReference      = 5, 6, 7, 12
)

// What a property's meaning can say its value is.
const (
	meaningTimestamp, meaningPoint, meaningBlob, meaningByteString = 7, 9, 14, 16
	meaningMap, meaningEmptyArray, meaningCoordinate               = 19, 24, 31
)

const defaultDatabase = "(default)"

var errMalformed = errors.New("it is not in the form that Firestore writes")

type entity struct {
	database wire.Database
	name     document.Name
	fields   map[string]*pb.Value
}

// message is a decoded protobuf message: its fields in order.
type message []field

type field struct {
	number  protowire.Number
	integer uint64
	bytes   []byte // also the content of a group
}

// decoder keeps the first error, so that its caller need check only once.
type decoder struct{ err error }

func (d *decoder) message(encoded []byte) (m message) {
	for len(encoded) > 0 {
		number, kind, n := protowire.ConsumeTag(encoded)
		f, size := field{number: number}, -1
		switch rest := encoded[max(n, 0):]; {
		case n < 0:
		case kind == protowire.VarintType:
			f.integer, size = protowire.ConsumeVarint(rest)
		case kind == protowire.Fixed64Type:
			f.integer, size = protowire.ConsumeFixed64(rest)
		case kind == protowire.BytesType:
			f.bytes, size = protowire.ConsumeBytes(rest)
		case kind == protowire.StartGroupType:
			f.bytes, size = protowire.ConsumeGroup(number, rest)
		default:
			size = protowire.ConsumeFieldValue(number, kind, rest)
		}
		if size < 0 {
			d.err = errMalformed
			return nil
		}
		m, encoded = append(m, f), encoded[n+size:]
	}
	return m
}

func (m message) get(number protowire.Number) (found field) {
	for _, f := range m {
		if f.number == number {
			found = f
		}
	}
	return found
}

func decodeEntity(encoded []byte) (entity, error) {
	var d decoder
	m := d.message(encoded)
	key := d.message(m.get(entityKey).bytes)
	e := entity{database: databaseOf(key), name: document.NameOf(d.path(d.message(key.get(keyPath).bytes), pathElement)), fields: d.fields(m, 0)}
	if !e.name.Valid() {
		d.err = errMalformed
	} else if namespace := key.get(keyNamespace).bytes; len(namespace) > 0 {
		d.err = fmt.Errorf("it is in the Datastore namespace %q, and Firestore has none", namespace)
	}
	return e, d.err
}

// databaseOf drops the partition, such as "s~" or "dev~", that comes before a project's ID.
func databaseOf(key message) wire.Database {
	app := string(key.get(keyApp).bytes)
	return wire.DatabaseOf(app[strings.Index(app, "~")+1:], cmp.Or(string(key.get(keyDatabase).bytes), defaultDatabase))
}

func (d *decoder) path(m message, element protowire.Number) string {
	var segments []string
	for _, f := range m {
		if f.number != element {
			continue
		}
		parts := d.message(f.bytes)
		id := string(parts.get(element + 3).bytes)
		if numeric := parts.get(element + 2); numeric.number != 0 {
			id = fmt.Sprintf("__id%d__", int64(numeric.integer))
		}
		segments = append(segments, string(parts.get(element+1).bytes), id)
	}
	return strings.Join(segments, "/")
}

func (d *decoder) fields(entity message, depth int) map[string]*pb.Value {
	fields, vectors := map[string]*pb.Value{}, map[string]bool{}
	for _, f := range entity {
		if f.number != entityProperty && f.number != entityRawProperty {
			continue
		}
		property := d.message(f.bytes)
		name, meaning := string(property.get(propertyName).bytes), property.get(propertyMeaning).integer
		switch value := d.value(d.message(property.get(propertyValue).bytes), meaning, depth); {
		case meaning == meaningEmptyArray:
			fields[name] = arrayOf()
		case property.get(propertyMultiple).integer != 0:
			fields[name] = arrayOf(append(fields[name].GetArrayValue().GetValues(), value)...)
			if meaning == meaningCoordinate {
				vectors[name] = true
			}
		default:
			fields[name] = value
		}
	}
	for name := range vectors {
		fields[name] = &pb.Value{ValueType: &pb.Value_MapValue{MapValue: &pb.MapValue{Fields: vectorOf(fields[name])}}}
	}
	// The other form of a vector: an entity with this one property.
	if elements := fields["__vector__"]; elements != nil && depth > 0 {
		if vectors["__vector__"] {
			return elements.GetMapValue().GetFields()
		}
		return vectorOf(elements)
	}
	return fields
}

func vectorOf(coordinates *pb.Value) map[string]*pb.Value {
	return map[string]*pb.Value{"__type__": {ValueType: &pb.Value_StringValue{StringValue: "__vector__"}}, "value": coordinates}
}

func arrayOf(values ...*pb.Value) *pb.Value {
	return &pb.Value{ValueType: &pb.Value_ArrayValue{ArrayValue: &pb.ArrayValue{Values: values}}}
}

func (d *decoder) value(m message, meaning uint64, depth int) *pb.Value {
	value := &pb.Value{ValueType: &pb.Value_NullValue{}}
	if depth > document.MaxNesting+1 {
		d.err = errors.New("its maps are nested too deeply")
	}
	if len(m) == 0 || d.err != nil {
		return value
	}
	switch f := m[0]; {
	case f.number == valueInt && meaning == meaningTimestamp:
		value.ValueType = &pb.Value_TimestampValue{TimestampValue: timestamppb.New(time.UnixMicro(int64(f.integer)))}
	case f.number == valueInt:
		value.ValueType = &pb.Value_IntegerValue{IntegerValue: int64(f.integer)}
	case f.number == valueBool:
		value.ValueType = &pb.Value_BooleanValue{BooleanValue: f.integer != 0}
	case f.number == valueDouble:
		value.ValueType = &pb.Value_DoubleValue{DoubleValue: math.Float64frombits(f.integer)}
	case f.number == valueString && meaning == meaningMap:
		value.ValueType = &pb.Value_MapValue{MapValue: &pb.MapValue{Fields: d.fields(d.message(f.bytes), depth+1)}}
	case f.number == valueString && (meaning == meaningBlob || meaning == meaningByteString || !utf8.Valid(f.bytes)):
		value.ValueType = &pb.Value_BytesValue{BytesValue: f.bytes}
	case f.number == valueString:
		value.ValueType = &pb.Value_StringValue{StringValue: string(f.bytes)}
	case f.number == valuePoint:
		point := d.message(f.bytes)
		value.ValueType = &pb.Value_GeoPointValue{GeoPointValue: &latlng.LatLng{
			Latitude: math.Float64frombits(point.get(pointLatitude).integer), Longitude: math.Float64frombits(point.get(pointLongitude).integer),
		}}
	case f.number == valueReference:
		reference := d.message(f.bytes)
		value.ValueType = &pb.Value_ReferenceValue{ReferenceValue: string(databaseOf(reference)) + "/documents/" + d.path(reference, referenceElement)}
	default:
		d.err = fmt.Errorf("a value is of an unknown type, number %d", f.number)
	}
	return value
}
