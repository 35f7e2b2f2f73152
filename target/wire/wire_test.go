package wire_test

import (
	"bytes"
	"testing"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/wire"
)

const everyKind = `{"name": "projects/p/databases/d/documents/c/a", "fields": {
	"null": {"nullValue": null}, "bool": {"booleanValue": true}, "int": {"integerValue": "-7"}, "double": {"doubleValue": 0.5},
	"time": {"timestampValue": "1969-07-20T20:17:40.000123Z"}, "text": {"stringValue": "é"}, "bytes": {"bytesValue": "AP8="},
	"reference": {"referenceValue": "projects/p/databases/d/documents/c/b"}, "place": {"geoPointValue": {"latitude": -1, "longitude": 2}},
	"array": {"arrayValue": {"values": [{"mapValue": {"fields": {"empty": {"arrayValue": {}}}}}]}},
	"vector": {"mapValue": {"fields": {"__type__": {"stringValue": "__vector__"}, "value": {"arrayValue": {"values": [{"doubleValue": 1}]}}}}}}}`

var database = wire.DatabaseOf("p", "d")

func encodedCommit(tb testing.TB) (*pb.Document, []byte) {
	sent := &pb.Document{}
	if err := protojson.Unmarshal([]byte(everyKind), sent); err != nil {
		tb.Fatal(err)
	}
	encoded, err := proto.Marshal(&pb.CommitRequest{Writes: []*pb.Write{{Operation: &pb.Write_Update{Update: sent}}}})
	if err != nil {
		tb.Fatal(err)
	}
	return sent, encoded
}

// firstWrite converts a commit's first write, and returns it as a reader would get it.
func firstWrite(tb testing.TB, encoded []byte) (write target.Write, read *pb.Document, err error) {
	encoded, request := bytes.Clone(encoded), &pb.CommitRequest{}
	wire.KeepDocumentsEncoded(encoded)
	if err := proto.Unmarshal(encoded, request); err != nil || len(request.GetWrites()) == 0 {
		return write, nil, err
	}
	if write, err = database.Write(request.GetWrites()[0], time.Time{}); err != nil {
		return write, nil, err
	}
	read = database.NewDocument(write.Name, write.Fields)
	if err := wire.Settle(read); err != nil {
		tb.Fatalf("what was accepted cannot be read: %v", err)
	}
	return write, read, nil
}

func TestEveryKindOfValueIsReadAsItWasWritten(t *testing.T) {
	sent, encoded := encodedCommit(t)
	if _, read, err := firstWrite(t, encoded); !proto.Equal(read, sent) {
		t.Errorf("got %v, %v", read, err)
	}
}

func FuzzCommit(f *testing.F) {
	_, encoded := encodedCommit(f)
	f.Add(encoded)
	f.Fuzz(func(t *testing.T, encoded []byte) {
		write, read, _ := firstWrite(t, encoded)
		if read == nil {
			return
		}
		again, err := database.Write(&pb.Write{Operation: &pb.Write_Update{Update: read}}, time.Time{})
		if err != nil || !bytes.Equal(again.Fields, write.Fields) {
			t.Errorf("%v changes when it is written back: %v", read, err)
		}
	})
}
