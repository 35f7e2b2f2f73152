package wire_test

import (
	"strings"
	"testing"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/wire"
)

const runRoot = "projects/p/databases/d/documents/runs/1"

var underRun = wire.DatabaseOf("p", "d").Under("runs/1")

func TestARootTakesOnlyTheDocumentsUnderIt(t *testing.T) {
	for resource, want := range map[string]string{
		runRoot + "/a/b":                       "a/b",
		runRoot + "/a/b/c/d":                   "a/b/c/d",
		runRoot:                                "",
		runRoot + "/a":                         "",
		runRoot + "0/a/b":                      "",
		"projects/p/databases/d/documents/a/b": "",
		"projects/p/databases/dd/documents/runs/1/a/b": "",
	} {
		if name, err := underRun.AppendInner(nil, []byte(resource)); name.String() != want || (err == nil) != (want != "") {
			t.Errorf("%s gives %q and %v", resource, name, err)
		}
	}
}

// Whatever a server sends, nothing panics, and no name comes of it that would be written outside the root.
func FuzzResponse(f *testing.F) {
	found := &pb.Document{Name: runRoot + "/a/b", Fields: map[string]*pb.Value{"r": {ValueType: &pb.Value_ReferenceValue{ReferenceValue: runRoot + "/c/d"}}}}
	for _, seed := range []proto.Message{
		&pb.RunQueryResponse{Document: found, SkippedResults: 3},
		&pb.BatchGetDocumentsResponse{Result: &pb.BatchGetDocumentsResponse_Missing{Missing: found.GetName()}},
		&pb.ListenResponse{ResponseType: &pb.ListenResponse_DocumentChange{DocumentChange: &pb.DocumentChange{Document: found}}},
	} {
		encoded, _ := proto.Marshal(seed)
		f.Add(encoded)
	}
	q := &query.Query{Collection: "a", OrderBy: []query.Order{{Path: []string{"r"}}}}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		result, _, _ := wire.ReadResult(encoded)
		lookup, _ := wire.ReadLookup(encoded)
		notice, _ := wire.ReadNotice(encoded)
		for _, d := range []wire.Received{result, lookup, notice.Document} {
			name, err := underRun.AppendInner(nil, d.Resource)
			if err != nil {
				continue
			}
			if again := underRun.Resource(name); again != string(d.Resource) || !strings.HasPrefix(again, runRoot+"/") {
				t.Errorf("%q comes back as %q", d.Resource, again)
			}
			if position, err := underRun.Position(q, name, d.Encoded); err == nil {
				next := *q
				if next.After = []byte(position); len(underRun.NewQuery(&next).GetStartAt().GetValues()) != 2 {
					t.Errorf("the position %q is not a value and a name", position)
				}
			}
		}
	})
}
