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
type message []wire.Field

// decoder keeps the first error, so that its caller need check only once.
type decoder struct{ err error }

func (d *decoder) message(encoded []byte) message {
	m, ok := wire.Decode(encoded)
	if !ok {
		d.err = errMalformed
		return nil
	}
	return m
}

func (m message) get(number protowire.Number) (found wire.Field) {
	for _, f := range m {
		if f.Number() == number {
			found = f
		}
	}
	return found
}

func decodeEntity(encoded []byte) (entity, error) {
	var d decoder
	m := d.message(encoded)
	key := d.message(m.get(entityKey).Bytes)
	e := entity{database: databaseOf(key), name: document.NameOf(d.path(d.message(key.get(keyPath).Bytes), pathElement)), fields: d.fields(m, 0)}
	if !e.name.Valid() {
		d.err = errMalformed
	} else if namespace := key.get(keyNamespace).Bytes; len(namespace) > 0 {
		d.err = fmt.Errorf("it is in the Datastore namespace %q, and Firestore has none", namespace)
	}
	return e, d.err
}

// databaseOf drops the partition, such as "s~" or "dev~", that comes before a project's ID.
func databaseOf(key message) wire.Database {
	app := string(key.get(keyApp).Bytes)
	return wire.DatabaseOf(app[strings.Index(app, "~")+1:], cmp.Or(string(key.get(keyDatabase).Bytes), defaultDatabase))
}

func (d *decoder) path(m message, element protowire.Number) string {
	var segments []string
	for _, f := range m {
		if f.Number() != element {
			continue
		}
		parts := d.message(f.Bytes)
		id := string(parts.get(element + 3).Bytes)
		if numeric := parts.get(element + 2); numeric.Number() != 0 {
			id = fmt.Sprintf("__id%d__", int64(numeric.Bits))
		}
		segments = append(segments, string(parts.get(element+1).Bytes), id)
	}
	return strings.Join(segments, "/")
}

func (d *decoder) fields(entity message, depth int) map[string]*pb.Value {
	fields, vectors := map[string]*pb.Value{}, map[string]bool{}
	for _, f := range entity {
		if f.Number() != entityProperty && f.Number() != entityRawProperty {
			continue
		}
		property := d.message(f.Bytes)
		name, meaning := string(property.get(propertyName).Bytes), property.get(propertyMeaning).Bits
		switch value := d.value(d.message(property.get(propertyValue).Bytes), meaning, depth); {
		case meaning == meaningEmptyArray:
			fields[name] = arrayOf()
		case property.get(propertyMultiple).Bits != 0:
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
	case f.Number() == valueInt && meaning == meaningTimestamp:
		value.ValueType = &pb.Value_TimestampValue{TimestampValue: timestamppb.New(time.UnixMicro(int64(f.Bits)))}
	case f.Number() == valueInt:
		value.ValueType = &pb.Value_IntegerValue{IntegerValue: int64(f.Bits)}
	case f.Number() == valueBool:
		value.ValueType = &pb.Value_BooleanValue{BooleanValue: f.Bits != 0}
	case f.Number() == valueDouble:
		value.ValueType = &pb.Value_DoubleValue{DoubleValue: math.Float64frombits(f.Bits)}
	case f.Number() == valueString && meaning == meaningMap:
		value.ValueType = &pb.Value_MapValue{MapValue: &pb.MapValue{Fields: d.fields(d.message(f.Bytes), depth+1)}}
	case f.Number() == valueString && (meaning == meaningBlob || meaning == meaningByteString || !utf8.Valid(f.Bytes)):
		value.ValueType = &pb.Value_BytesValue{BytesValue: f.Bytes}
	case f.Number() == valueString:
		value.ValueType = &pb.Value_StringValue{StringValue: string(f.Bytes)}
	case f.Number() == valuePoint:
		point := d.message(f.Bytes)
		value.ValueType = &pb.Value_GeoPointValue{GeoPointValue: &latlng.LatLng{
			Latitude: math.Float64frombits(point.get(pointLatitude).Bits), Longitude: math.Float64frombits(point.get(pointLongitude).Bits),
		}}
	case f.Number() == valueReference:
		reference := d.message(f.Bytes)
		value.ValueType = &pb.Value_ReferenceValue{ReferenceValue: string(databaseOf(reference)) + "/documents/" + d.path(reference, referenceElement)}
	default:
		d.err = fmt.Errorf("a value is of an unknown type, number %d", f.Number())
	}
	return value
}
