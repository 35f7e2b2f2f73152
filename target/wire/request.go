package wire

import (
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
)

// Field numbers in CommitRequest and BatchGetDocumentsRequest, and in Write and its parts.
const (
	requestDatabase, requestDocuments                          = 1, 2
	writeDelete, writeMask, writeCondition                     = 2, 3, 4
	writeTransforms, maskPaths, transformPath                  = 7, 1, 1
	conditionExists, conditionUpdated                          = 1, 2
	incrementTransform, unionTransform        protowire.Number = 3, 6
)

// AppendTime appends a timestamp field, to the microsecond as Firestore needs.
func AppendTime(dst []byte, number protowire.Number, at time.Time) []byte {
	return AppendMessage(dst, number, func(dst []byte) []byte {
		return AppendInt(AppendInt(dst, 1, at.Unix()), 2, int64(at.Nanosecond()/1000*1000))
	})
}

// BeginRequest appends the field that a CommitRequest or a BatchGetDocumentsRequest starts with.
func (d Root) BeginRequest(dst []byte) []byte { return AppendBytes(dst, requestDatabase, d.Database) }

// AppendGet adds a document to a BatchGetDocumentsRequest.
func (d Root) AppendGet(dst []byte, name document.Name) []byte {
	return d.appendName(dst, requestDocuments, name)
}

// AppendWrite adds a write to a CommitRequest. Its Version counts from 1970, and its transforms are among its Edits.
func (d Root) AppendWrite(dst []byte, write *target.Write) []byte {
	return AppendMessage(dst, commitWrites, func(dst []byte) []byte {
		switch write.Kind {
		case target.Delete:
			dst = d.appendName(dst, writeDelete, write.Name)
		case target.Verify:
			dst = d.appendName(dst, verifyField, write.Name)
		case target.Set:
			dst = d.appendUpdate(dst, write.Name, write.Fields)
		default:
			dst = d.appendEdits(dst, write)
		}
		if write.Condition == target.Always {
			return dst
		}
		return AppendMessage(dst, writeCondition, func(dst []byte) []byte {
			if write.Condition == target.IfUnchanged {
				return AppendTime(dst, conditionUpdated, time.Unix(0, int64(write.Version)))
			}
			return AppendInt(dst, conditionExists, int64(protowire.EncodeBool(write.Condition == target.IfPresent)))
		})
	})
}

func (d Root) appendUpdate(dst []byte, name document.Name, fields document.Fields) []byte {
	return AppendMessage(dst, writeUpdate, func(dst []byte) []byte {
		return d.appendEntries(d.appendName(dst, documentName, name), documentFields, fields)
	})
}

func (d Root) appendEdits(dst []byte, write *target.Write) []byte {
	assigned := make([]document.Edit, 0, 8)
	dst = AppendMessage(dst, writeMask, func(dst []byte) []byte {
		for _, edit := range write.Edits {
			if edit.Action <= document.Remove {
				dst = AppendMessage(dst, maskPaths, edit.Path.Append)
			}
			if edit.Action == document.Assign {
				assigned = append(assigned, edit)
			}
		}
		return dst
	})
	dst = d.appendUpdate(dst, write.Name, document.AppendEdited(make([]byte, 0, 256), nil, assigned))
	for _, edit := range write.Edits {
		if edit.Action >= document.Increment {
			dst = AppendMessage(dst, writeTransforms, func(dst []byte) []byte { return d.appendTransform(dst, edit) })
		}
	}
	return dst
}

// appendTransform relies on the API numbering the transforms in the order of document.Action.
func (d Root) appendTransform(dst []byte, edit document.Edit) []byte {
	number := incrementTransform + protowire.Number(edit.Action-document.Increment)
	return AppendMessage(AppendMessage(dst, transformPath, edit.Path.Append), number, func(dst []byte) []byte {
		if number < unionTransform {
			return d.appendWire(dst, edit.Operand)
		}
		for _, element := range edit.Operand.Elements().All() {
			dst = AppendMessage(dst, arrayValues, func(dst []byte) []byte { return d.appendWire(dst, element) })
		}
		return dst
	})
}
