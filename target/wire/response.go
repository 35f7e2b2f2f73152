package wire

import (
	"cmp"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
)

// Field numbers in Document, and in the responses to reads and to Listen.
const (
	documentUpdated                   = 4
	responseDocument, responseMissing = 1, 2
	responseSkipped                   = 4
	targetChange, documentChange      = 2, 3
	documentDelete, documentRemove    = 4, 6
	changedDocument                   = 1
)

// Received is a document in a response, whose memory it shares. Its fields stay encoded until they are needed.
type Received struct {
	Resource []byte
	// Encoded is nil if the document is missing.
	Encoded []byte
	// Updated counts from 1970.
	Updated time.Duration
}

func receive(encoded []byte) (Received, error) {
	r, m := Received{Encoded: encoded}, message{rest: encoded}
	for m.next() {
		switch m.Tag {
		case documentName<<3 | delimited:
			r.Resource = m.Bytes
		case documentUpdated<<3 | delimited:
			seconds, nanos, err := pair(m.Bytes, varint)
			if err != nil {
				return r, err
			}
			r.Updated = time.Duration(seconds.Bits)*time.Second + time.Duration(nanos.Bits)
		}
	}
	return r, m.err
}

// ReadLookup reads a BatchGetDocumentsResponse. It may name no document.
func ReadLookup(encoded []byte) (Received, error) {
	m := message{rest: encoded}
	for m.next() {
		switch m.Tag {
		case responseDocument<<3 | delimited:
			return receive(m.Bytes)
		case responseMissing<<3 | delimited:
			return Received{Resource: m.Bytes}, nil
		}
	}
	return Received{}, m.err
}

// ReadResult reads a RunQueryResponse. It may name no document.
func ReadResult(encoded []byte) (r Received, skipped int, err error) {
	m := message{rest: encoded}
	for err == nil && m.next() {
		switch m.Tag {
		case responseDocument<<3 | delimited:
			r, err = receive(m.Bytes)
		case responseSkipped<<3 | varint:
			skipped = int(max(int32(m.Bits), 0))
		}
	}
	return r, skipped, cmp.Or(err, m.err)
}

// ReadCount reads the count in the response to a query that NewAggregation made.
func ReadCount(encoded []byte) (int, error) {
	var response pb.RunAggregationQueryResponse
	err := proto.Unmarshal(encoded, &response)
	return int(max(response.GetResult().GetAggregateFields()[countAlias].GetIntegerValue(), 0)), err
}

// Notice is a ListenResponse.
type Notice struct {
	// Target is set if it is about the listener itself.
	Target *pb.TargetChange
	// Document is set if one has changed.
	Document Received
	// Gone says that one has left the results, and Removed that it still exists.
	Gone, Removed bool
}

// ReadNotice reads a ListenResponse.
func ReadNotice(encoded []byte) (n Notice, err error) {
	switch response := content(encoded); response.Tag {
	case targetChange<<3 | delimited:
		n.Target = &pb.TargetChange{}
		return n, proto.Unmarshal(response.Bytes, n.Target)
	case documentChange<<3 | delimited:
		m := message{rest: response.Bytes}
		for err == nil && m.next() {
			if m.Tag == changedDocument<<3|delimited {
				n.Document, err = receive(m.Bytes)
			}
		}
		return n, cmp.Or(err, m.err)
	case documentDelete<<3 | delimited, documentRemove<<3 | delimited:
		n.Gone, n.Removed = true, response.Number() == documentRemove
	}
	return n, nil
}

// Content decodes the fields of a document that was received.
func (d Root) Content(encoded []byte) (document.Fields, error) {
	_, fields, err := d.document(encoded)
	return fields, err
}

// Position returns the place of one of a query's results, as NewQuery takes it in After.
func (d Root) Position(q *query.Query, name document.Name, encoded []byte) (string, error) {
	fields, err := d.Content(encoded)
	if err != nil {
		return "", err
	}
	var values []byte
	for _, o := range q.FullOrder() {
		switch value := fields.Get(o.Path); {
		case o.Path.IsName():
			values = document.AppendPayload(values, document.Reference, name)
		case len(value) == 0:
			values = document.AppendNull(values)
		default:
			values = append(values, value...)
		}
	}
	return string(values), nil
}
