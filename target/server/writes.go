package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strconv"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/wire"
)

const autoIDLen = 20

// newCommit converts writes to the database that a resource name is in.
func (s *Server) newCommit(resource string, writes ...*pb.Write) (c *call, err error) {
	c = &call{}
	c.Writes = make([]target.Write, len(writes))
	c.database, _, err = wire.Split(resource)
	for i := 0; err == nil && i < len(writes); i++ {
		c.Writes[i], err = c.database.Write(writes[i], s.epoch)
	}
	return c, s.refuse(c.database, err)
}

func (s *Server) writeResults(c *call) []*pb.WriteResult {
	results, values := make([]*pb.WriteResult, len(c.Writes)), c.values
	for i := range c.Writes {
		if results[i] = (&pb.WriteResult{}); c.documents[i].Exists {
			results[i].UpdateTime = s.timestamp(c.documents[i].Updated)
		}
		for _, transform := range c.Writes[i].Transforms {
			value := values[0]
			if values = values[1:]; transform.Action >= document.ArrayUnion {
				value = document.AppendNull(nil)
			}
			results[i].TransformResults = append(results[i].TransformResults, c.database.NewValue(value))
		}
	}
	return results
}

// Commit implements the RPC.
func (s *Server) Commit(ctx context.Context, request *pb.CommitRequest) (*pb.CommitResponse, error) {
	c, err := s.newCommit(request.GetDatabase(), request.GetWrites()...)
	if c.transaction = request.GetTransaction(); err != nil {
		// A commit ends its transaction, whatever becomes of it.
		_, _ = s.Rollback(ctx, &pb.RollbackRequest{Database: request.GetDatabase(), Transaction: c.transaction})
		return nil, err
	}
	if err := s.do(ctx, c); err != nil {
		return nil, err
	}
	return &pb.CommitResponse{WriteResults: s.writeResults(c), CommitTime: s.timestamp(c.time)}, nil
}

// BatchWrite implements the RPC. All the writes are sent before any is awaited.
func (s *Server) BatchWrite(ctx context.Context, request *pb.BatchWriteRequest) (*pb.BatchWriteResponse, error) {
	calls, written := make([]*call, len(request.GetWrites())), map[string]bool{}
	for i, write := range request.GetWrites() {
		c, err := s.newCommit(request.GetDatabase(), write)
		if err != nil {
			return nil, err
		}
		if written[string(c.Writes[0].Name)] {
			return nil, status.Error(codes.InvalidArgument, "The same document cannot be written more than once in a single request.")
		}
		calls[i], written[string(c.Writes[0].Name)] = c, true
	}
	for _, c := range calls {
		if err := s.submit(ctx, c); err != nil {
			return nil, err
		}
	}
	response := &pb.BatchWriteResponse{}
	for _, c := range calls {
		result, outcome := &pb.WriteResult{}, status.New(codes.OK, "")
		if err := s.await(ctx, c); err != nil {
			outcome = status.Convert(err)
		} else {
			result = s.writeResults(c)[0]
		}
		response.WriteResults, response.Status = append(response.WriteResults, result), append(response.Status, outcome.Proto())
	}
	return response, nil
}

// Write implements the RPC. Its first message is only a handshake.
func (s *Server) Write(stream pb.Firestore_WriteServer) error {
	handshake, err := stream.Recv()
	if err != nil {
		return endOfStream(err)
	}
	if _, _, err := wire.Split(handshake.GetDatabase()); err != nil || len(handshake.GetWrites()) > 0 {
		return invalid(cmp.Or(err, errors.New("the first request on a write stream cannot have writes")))
	}
	response := &pb.WriteResponse{StreamId: "0"}
	for n := int64(0); ; n++ {
		response.StreamToken = strconv.AppendInt(nil, n, 10)
		if err := stream.Send(response); err != nil {
			return err
		}
		var request *pb.WriteRequest
		for len(request.GetWrites()) == 0 { // one without any only acknowledges
			if request, err = stream.Recv(); err != nil {
				return endOfStream(err)
			}
		}
		c, err := s.newCommit(handshake.GetDatabase(), request.GetWrites()...)
		if c.Origin.Mobile = true; err != nil {
			return err
		}
		if err := s.do(stream.Context(), c); err != nil {
			return err
		}
		response = &pb.WriteResponse{WriteResults: s.writeResults(c), CommitTime: s.timestamp(c.time)}
	}
}

func endOfStream(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// CreateDocument implements the RPC.
func (s *Server) CreateDocument(ctx context.Context, request *pb.CreateDocumentRequest) (*pb.Document, error) {
	id := request.GetDocumentId()
	if id == "" {
		id = rand.Text()[:autoIDLen]
	}
	if err := errors.Join(document.CheckID(request.GetCollectionId()), document.CheckID(id)); err != nil {
		return nil, invalid(err)
	}
	return s.UpdateDocument(ctx, &pb.UpdateDocumentRequest{
		Document:        &pb.Document{Name: request.GetParent() + "/" + request.GetCollectionId() + "/" + id, Fields: request.GetDocument().GetFields()},
		Mask:            request.GetMask(),
		CurrentDocument: &pb.Precondition{ConditionType: &pb.Precondition_Exists{Exists: false}},
	})
}

// UpdateDocument implements the RPC.
func (s *Server) UpdateDocument(ctx context.Context, request *pb.UpdateDocumentRequest) (*pb.Document, error) {
	mask, err := maskOf(request.GetMask())
	if err != nil {
		return nil, err
	}
	c, err := s.newCommit(request.GetDocument().GetName(), &pb.Write{
		Operation: &pb.Write_Update{Update: request.GetDocument()}, UpdateMask: request.GetUpdateMask(), CurrentDocument: request.GetCurrentDocument(),
	})
	if c.keepContent = true; err != nil {
		return nil, err
	}
	if err := s.do(ctx, c); err != nil {
		return nil, err
	}
	return s.document(c.database, mask.apply(&c.documents[0])), nil
}

// DeleteDocument implements the RPC.
func (s *Server) DeleteDocument(ctx context.Context, request *pb.DeleteDocumentRequest) (*emptypb.Empty, error) {
	c, err := s.newCommit(request.GetName(), &pb.Write{Operation: &pb.Write_Delete{Delete: request.GetName()}, CurrentDocument: request.GetCurrentDocument()})
	if err != nil {
		return nil, err
	}
	return &emptypb.Empty{}, s.do(ctx, c)
}
