package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
)

const pageSize = 2000

var nameField = &pb.StructuredQuery_FieldReference{FieldPath: document.NameField}

// Root is what a run has left in a database.
type Root struct {
	RunID, Scenario string
	Created         time.Time
}

// Roots returns the roots that firedrill has marked as its own.
func (s *Service) Roots(ctx context.Context) ([]Root, error) {
	var roots []Root
	all := &pb.StructuredQuery{From: []*pb.StructuredQuery_CollectionSelector{{CollectionId: RunsCollection}}}
	err := s.each(ctx, s.documents(), all, func(d *pb.Document) error {
		if id := path.Base(d.GetName()); isMarked(d) && CheckRunID(id) == nil {
			roots = append(roots, Root{id, d.GetFields()[scenarioField].GetStringValue(), d.GetCreateTime().AsTime()})
		}
		return nil
	})
	return roots, err
}

// Clean deletes everything under a root, and tells deleted of each document. The root
// itself goes last, so that a clean that is cut short can be run again.
func (s *Service) Clean(ctx context.Context, r Root, pace Pace, deleted func()) error {
	root := s.Database.Under(RootPath(r.RunID))
	b := s.newBatcher(ctx, root, pace)
	// With no collection named, this finds documents at any depth, even under those that are missing.
	descendants := &pb.StructuredQuery{
		From:   []*pb.StructuredQuery_CollectionSelector{{AllDescendants: true}},
		Select: &pb.StructuredQuery_Projection{Fields: []*pb.StructuredQuery_FieldReference{nameField}},
	}
	err := s.each(ctx, root.Resource(nil), descendants, func(d *pb.Document) error {
		if d.GetName() == root.Resource(nil) {
			return nil
		}
		name, err := root.AppendInner(nil, []byte(d.GetName()))
		if err != nil {
			return err
		}
		deleted()
		return b.add(&target.Write{Kind: target.Delete, Name: name})
	})
	if err := cmp.Or(b.finish(), err); err != nil {
		return fmt.Errorf("cannot clean %s: %w", RootPath(r.RunID), err)
	}
	return persist(ctx, func(ctx context.Context) error {
		_, err := s.commit(ctx, &pb.Write{Operation: &pb.Write_Delete{Delete: root.Resource(nil)}})
		return err
	})
}

// each visits a query's results in order of name. Each page starts after the last, so it steps over no deleted data.
func (s *Service) each(ctx context.Context, parent string, q *pb.StructuredQuery, visit func(*pb.Document) error) error {
	q.Limit = wrapperspb.Int32(pageSize)
	q.OrderBy = []*pb.StructuredQuery_Order{{Field: nameField, Direction: pb.StructuredQuery_ASCENDING}}
	for {
		var page []*pb.Document
		err := persist(ctx, func(ctx context.Context) (err error) {
			page, err = s.runQuery(ctx, parent, q)
			return err
		})
		for i := 0; err == nil && i < len(page); i++ {
			err = visit(page[i])
		}
		if err != nil || len(page) < pageSize {
			return err
		}
		q.StartAt = &pb.Cursor{Values: []*pb.Value{{ValueType: &pb.Value_ReferenceValue{ReferenceValue: page[pageSize-1].GetName()}}}}
	}
}

func (s *Service) runQuery(ctx context.Context, parent string, q *pb.StructuredQuery) (page []*pb.Document, err error) {
	request := &pb.RunQueryRequest{Parent: parent, QueryType: &pb.RunQueryRequest_StructuredQuery{StructuredQuery: q}}
	stream, err := s.api.RunQuery(about(s.routed(ctx, false), "parent", parent), request)
	for err == nil {
		var response *pb.RunQueryResponse
		if response, err = stream.Recv(); response.GetDocument() != nil {
			page = append(page, response.GetDocument())
		}
	}
	if errors.Is(err, io.EOF) {
		return page, nil
	}
	return nil, err
}
