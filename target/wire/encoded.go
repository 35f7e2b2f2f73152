package wire

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

var errMalformed = errors.New("a document is not a well-formed protocol buffer")

// Field is one field of an encoded message. Its content is in Bits or in Bytes, as its type has it.
type Field struct {
	Tag   uint64
	Bits  uint64
	Bytes []byte // also the content of a group
}

// Number is the field's number in its message.
func (f Field) Number() protowire.Number { return protowire.Number(f.Tag >> 3) }

// Decode returns an encoded message's fields in order, if it is well formed.
func Decode(encoded []byte) (fields []Field, ok bool) {
	m := message{rest: encoded}
	for m.next() {
		fields = append(fields, m.Field)
	}
	return fields, m.err == nil
}

// Tags are a field's number, shifted, and one of these.
const varint, fixed64, delimited = uint64(protowire.VarintType), uint64(protowire.Fixed64Type), uint64(protowire.BytesType)

// message reads an encoded message a field at a time.
type message struct {
	Field
	rest []byte
	err  error
}

func (m *message) next() bool {
	if len(m.rest) == 0 {
		return false
	}
	number, kind, n := protowire.ConsumeTag(m.rest)
	if n > 0 {
		m.Field, m.rest = Field{Tag: protowire.EncodeTag(number, kind)}, m.rest[n:]
		switch kind {
		case protowire.BytesType:
			m.Bytes, n = protowire.ConsumeBytes(m.rest)
		case protowire.VarintType:
			m.Bits, n = protowire.ConsumeVarint(m.rest)
		case protowire.Fixed64Type:
			m.Bits, n = protowire.ConsumeFixed64(m.rest)
		case protowire.StartGroupType:
			m.Bytes, n = protowire.ConsumeGroup(number, m.rest)
		default:
			n = protowire.ConsumeFieldValue(number, kind, m.rest)
		}
	}
	if n < 0 {
		m.rest, m.err = nil, errMalformed
		return false
	}
	m.rest = m.rest[n:]
	return true
}

// pair reads fields 1 and 2, of one type: a map's entry, a timestamp or a geo point.
func pair(encoded []byte, kind uint64) (first, second Field, err error) {
	m := message{rest: encoded}
	for m.next() {
		switch m.Tag {
		case 1<<3 | kind:
			first = m.Field
		case 2<<3 | kind:
			second = m.Field
		}
	}
	return first, second, m.err
}

// Field numbers in CommitRequest, Write and Document. A Write has no encodedUpdate of its own.
const commitWrites, writeUpdate, encodedUpdate, documentName = 2, 1, 15, 1

// KeepDocumentsEncoded renumbers, in place, the documents of an encoded CommitRequest. Decoding it then
// leaves them as bytes for Write to convert, which spares building a map of values only to throw it away.
func KeepDocumentsEncoded(commit []byte) {
	for request := (message{rest: commit}); request.next(); {
		if request.Tag != commitWrites<<3|delimited {
			continue
		}
		for write := (message{rest: request.Bytes}); len(write.rest) > 0; write.next() {
			if uint64(write.rest[0]) == writeUpdate<<3|delimited {
				write.rest[0] = byte(encodedUpdate<<3 | delimited)
			}
		}
	}
}
