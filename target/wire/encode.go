package wire

import (
	"bytes"
	"math"
	"slices"
	"strings"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target/document"
)

// Field numbers in google.firestore.v1's Document, Value and their parts.
const (
	documentFields                         = 2
	mapFields, arrayValues                 = 1, 1
	entryKey, entryValue                   = 1, 2
	booleanValue, integerValue             = 1, 2
	doubleValue, referenceValue            = 3, 5
	mapValue, geoPointValue, arrayValue    = 6, 8, 9
	timestampValue, nullValue, stringValue = 10, 11, 17
	bytesValue                             = 18
)

// NewDocument returns a message with the given fields. They are attached already
// encoded, which spares building a map of values only to encode it, so they show
// only once the message has been through Settle or the network.
func (d Database) NewDocument(name document.Name, fields document.Fields) *pb.Document {
	message := &pb.Document{Name: d.Resource(name)}
	message.ProtoReflect().SetUnknown(d.top().appendEntries(make([]byte, 0, len(fields)+len(fields)/8), documentFields, fields))
	return message
}

// NewValue returns a value as a message. The same holds for it as for NewDocument's.
func (d Database) NewValue(value document.Value) *pb.Value { return d.top().newValue(value) }

func (d Root) newValue(value document.Value) *pb.Value {
	message := &pb.Value{}
	message.ProtoReflect().SetUnknown(d.appendWire(nil, value))
	return message
}

// Settle makes the encoded parts of a message readable.
func Settle(message proto.Message) error {
	encoded, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	return proto.Unmarshal(encoded, message)
}

// AppendMessage appends a field whose content is made by fill.
func AppendMessage(dst []byte, number protowire.Number, fill func([]byte) []byte) []byte {
	dst = append(protowire.AppendTag(dst, number, protowire.BytesType), 0)
	start := len(dst)
	dst = fill(dst)
	length := uint64(len(dst) - start)
	if extra := protowire.SizeVarint(length) - 1; extra > 0 {
		dst = slices.Insert(dst, start, make([]byte, 8)[:extra]...)
	}
	protowire.AppendVarint(dst[:start-1], length)
	return dst
}

// AppendBytes appends a string or bytes field.
func AppendBytes[T ~string | ~[]byte](dst []byte, number protowire.Number, content T) []byte {
	return append(protowire.AppendVarint(protowire.AppendTag(dst, number, protowire.BytesType), uint64(len(content))), content...)
}

// AppendInt appends an integer, boolean or enum field.
func AppendInt(dst []byte, number protowire.Number, n int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, number, protowire.VarintType), uint64(n))
}

// AppendDouble appends a double field.
func AppendDouble(dst []byte, number protowire.Number, f float64) []byte {
	return protowire.AppendFixed64(protowire.AppendTag(dst, number, protowire.Fixed64Type), math.Float64bits(f))
}

func (d Root) appendEntries(dst []byte, number protowire.Number, fields document.Fields) []byte {
	for len(fields) > 0 {
		var name []byte
		var value document.Value
		name, value, fields = fields.Next()
		dst = AppendMessage(dst, number, func(dst []byte) []byte {
			return AppendMessage(AppendBytes(dst, entryKey, name), entryValue, func(dst []byte) []byte { return d.appendWire(dst, value) })
		})
	}
	return dst
}

func (d Root) appendWire(dst []byte, value document.Value) []byte {
	switch value.Kind() {
	case document.Bool:
		return AppendInt(dst, booleanValue, int64(protowire.EncodeBool(value.Bool())))
	case document.Int:
		return AppendInt(dst, integerValue, value.Int())
	case document.Double:
		return AppendDouble(dst, doubleValue, value.Float())
	case document.Timestamp:
		micros := (value.Int()%1e6 + 1e6) % 1e6
		return AppendMessage(dst, timestampValue, func(dst []byte) []byte { return AppendInt(AppendInt(dst, 1, (value.Int()-micros)/1e6), 2, micros*1000) })
	case document.String:
		return AppendBytes(dst, stringValue, value.Bytes())
	case document.Bytes:
		return AppendBytes(dst, bytesValue, value.Bytes())
	case document.Reference:
		return d.appendReference(dst, value.Bytes())
	case document.GeoPoint:
		latitude, longitude := value.GeoPoint()
		return AppendMessage(dst, geoPointValue, func(dst []byte) []byte { return AppendDouble(AppendDouble(dst, 1, latitude), 2, longitude) })
	case document.Array:
		return AppendMessage(dst, arrayValue, func(dst []byte) []byte {
			for _, element := range value.Elements().All() {
				dst = AppendMessage(dst, arrayValues, func(dst []byte) []byte { return d.appendWire(dst, element) })
			}
			return dst
		})
	case document.Map, document.Vector:
		return AppendMessage(dst, mapValue, func(dst []byte) []byte { return d.appendEntries(dst, mapFields, AsMap(value)) })
	default:
		return AppendInt(dst, nullValue, 0)
	}
}

func (d Root) appendReference(dst []byte, name document.Name) []byte {
	if bytes.Count(name, []byte{0})%2 != 0 {
		return AppendBytes(dst, referenceValue, d.Referent(name))
	}
	return d.appendName(dst, referenceValue, name)
}

// Referent returns the full name of what a reference in d points to.
func (d Database) Referent(name document.Name) string {
	if segments := name.Segments(); len(segments)%2 != 0 {
		return strings.Join(segments, "/")
	}
	return d.Resource(name)
}

// AsMap returns the fields of a map, or those by which the API spells a vector.
func AsMap(value document.Value) document.Fields {
	if value.Kind() != document.Vector {
		return value.Fields()
	}
	fields := document.AppendFieldName(document.AppendString(document.AppendFieldName(nil, typeField), vectorType), vectorField)
	out := document.Begin(fields, document.Array)
	for i := range value.Dimensions() {
		out = document.AppendDouble(out, value.Coordinate(i))
	}
	return document.End(out, len(fields))
}
