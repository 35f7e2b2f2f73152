package server_test

import (
	"context"
	"path"
	"testing"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/firedrill/firedrill/target/server"
)

func TestListingDocuments(t *testing.T) {
	c := connect(t, serve(t, server.Options{}))
	must(c.commit(nil, set("items/a", integer(2)), set("items/b/parts/x", integer(0)), set("items/c", integer(3)), set("items/d", integer(1))))
	future := &pb.ListDocumentsRequest_ReadTime{ReadTime: timestamppb.New(time.Date(2400, 1, 1, 0, 0, 0, 0, time.UTC))}
	for _, row := range []struct {
		request *pb.ListDocumentsRequest
		want    string
	}{
		{&pb.ListDocumentsRequest{}, "acd"},
		{&pb.ListDocumentsRequest{ShowMissing: true}, "abcd"},
		{&pb.ListDocumentsRequest{OrderBy: "`n` DESC, __name__ desc"}, "cad"},
		{&pb.ListDocumentsRequest{OrderBy: "`a b, c` desc"}, ""},
		{&pb.ListDocumentsRequest{OrderBy: "n bogus"}, "InvalidArgument"},
		{&pb.ListDocumentsRequest{PageToken: "!"}, "InvalidArgument"},
		{&pb.ListDocumentsRequest{PageToken: "!", ShowMissing: true}, "InvalidArgument"},
		{&pb.ListDocumentsRequest{ConsistencySelector: future}, "InvalidArgument"},
	} {
		request, got := row.request, ""
		request.Parent, request.CollectionId, request.PageSize = root, "items", 2
		for more := true; more; more = request.GetPageToken() != "" {
			page, err := c.ListDocuments(c.ctx, request)
			if request.PageToken = page.GetNextPageToken(); err != nil {
				got = status.Code(err).String()
			}
			for _, d := range page.GetDocuments() {
				got += path.Base(d.GetName())
			}
		}
		if got != row.want {
			t.Errorf("%v: got %q, want %q", request, got, row.want)
		}
	}
}

func TestListingInATransactionLocksWhatItFinds(t *testing.T) {
	c := connect(t, serve(t, server.Options{}))
	must(c.commit(nil, set("items/a", integer(1))))
	transaction := c.begin(nil)
	page := must(c.ListDocuments(c.ctx, &pb.ListDocumentsRequest{
		Parent: root, CollectionId: "items", ShowMissing: true, ConsistencySelector: &pb.ListDocumentsRequest_Transaction{Transaction: transaction},
	}))
	if d := page.GetDocuments(); len(d) != 1 || d[0].GetName() != root+"/items/a" || d[0].GetFields()["n"].GetIntegerValue() != 1 {
		t.Fatalf("got %v", d)
	}
	impatient, cancel := context.WithTimeout(c.ctx, 100*time.Millisecond)
	defer cancel()
	if _, err := c.Commit(impatient, &pb.CommitRequest{Database: database, Writes: []*pb.Write{set("items/a", integer(2))}}); status.Code(err) != codes.DeadlineExceeded {
		t.Errorf("a write did not wait for the lock: %v", err)
	}
}
