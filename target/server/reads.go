package server

import (
	"context"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/wire"
)

// mask is the fields to return. A nil one returns all.
type mask []document.FieldPath

func maskOf(m *pb.DocumentMask) (mask, error) {
	if m == nil {
		return nil, nil
	}
	paths, err := wire.Paths(m.GetFieldPaths())
	return paths, invalid(err)
}

func (m mask) apply(d *target.Document) *target.Document {
	if m != nil {
		d.Fields = document.AppendSelected(nil, d.Fields, m)
	}
	return d
}

func getsOf(d wire.Database, resources []string) ([]target.Get, error) {
	gets := make([]target.Get, len(resources))
	for i, resource := range resources {
		var err error
		if gets[i].Name, err = d.Name(resource); err != nil {
			return nil, err
		}
	}
	return gets, nil
}

func (s *Server) lookUp(ctx context.Context, database string, resources []string, m *pb.DocumentMask, seen consistency) (c *call, err error) {
	c = &call{consistency: seen}
	c.Op = trace.Lookup
	if c.database, _, err = wire.Split(database); err != nil {
		return nil, invalid(err)
	}
	if c.Gets, err = getsOf(c.database, resources); err != nil {
		return nil, s.refuse(c.database, err)
	}
	mask, err := maskOf(m)
	if err != nil {
		return nil, err
	}
	if err := s.do(ctx, c); err != nil {
		return nil, err
	}
	for i := range c.documents {
		mask.apply(&c.documents[i])
	}
	return c, nil
}

// GetDocument implements the RPC.
func (s *Server) GetDocument(ctx context.Context, request *pb.GetDocumentRequest) (*pb.Document, error) {
	c, err := s.lookUp(ctx, request.GetName(), []string{request.GetName()}, request.GetMask(), consistency{transaction: request.GetTransaction(), readTime: request.GetReadTime()})
	if err != nil {
		return nil, err
	}
	if !c.documents[0].Exists {
		return nil, status.Errorf(codes.NotFound, "Document %q not found.", request.GetName())
	}
	return s.document(c.database, &c.documents[0]), nil
}

// BatchGetDocuments implements the RPC.
func (s *Server) BatchGetDocuments(request *pb.BatchGetDocumentsRequest, stream pb.Firestore_BatchGetDocumentsServer) error {
	resources := distinct(request.GetDocuments())
	c, err := s.lookUp(stream.Context(), request.GetDatabase(), resources, request.GetMask(), consistency{request.GetTransaction(), request.GetNewTransaction(), request.GetReadTime()})
	if err == nil && c.began != nil {
		err = stream.Send(&pb.BatchGetDocumentsResponse{Transaction: c.began})
	}
	for i := 0; err == nil && i < len(resources); i++ {
		response := &pb.BatchGetDocumentsResponse{ReadTime: s.timestamp(c.time)}
		if c.documents[i].Exists {
			response.Result = &pb.BatchGetDocumentsResponse_Found{Found: s.document(c.database, &c.documents[i])}
		} else {
			response.Result = &pb.BatchGetDocumentsResponse_Missing{Missing: resources[i]}
		}
		err = stream.Send(response)
	}
	return err
}

func distinct(all []string) []string {
	if len(all) < 2 {
		return all
	}
	seen, kept := make(map[string]bool, len(all)), all[:0]
	for _, item := range all {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}
