package server

import (
	"cmp"
	"context"
	"fmt"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/wire"
)

func newQuery(parent string, structured *pb.StructuredQuery, seen consistency) (c *call, err error) {
	c = &call{consistency: seen}
	c.Op = trace.Query
	c.database, c.Query, err = wire.Query(parent, structured)
	return c, invalid(err)
}

// runQuery runs a query unless options ask only for its plan, and explains it if there are any.
func (s *Server) runQuery(ctx context.Context, c *call, options *pb.ExplainOptions) (*pb.ExplainMetrics, error) {
	switch {
	case c.Query.Collection == "" && options != nil:
		return nil, status.Error(codes.InvalidArgument, "A query that names no collection cannot be explained.")
	case c.Query.Collection == "":
		return nil, s.queryAllCollections(ctx, c)
	case options == nil:
		return nil, s.do(ctx, c)
	}
	began, planning := time.Now(), &call{database: c.database}
	planning.Op, planning.Query, planning.PlanOnly = trace.Query, c.Query, true
	if err := s.do(ctx, planning); err != nil {
		return nil, err
	}
	metrics := &pb.ExplainMetrics{PlanSummary: planSummary(planning.indexes)}
	if c.PlanOnly = !options.GetAnalyze(); c.PlanOnly {
		return metrics, nil
	}
	err := s.do(ctx, c)
	metrics.ExecutionStats = executionStats(c, time.Since(began))
	return metrics, err
}

// RunQuery implements the RPC.
func (s *Server) RunQuery(request *pb.RunQueryRequest, stream pb.Firestore_RunQueryServer) error {
	c, err := newQuery(request.GetParent(), request.GetStructuredQuery(), consistency{request.GetTransaction(), request.GetNewTransaction(), request.GetReadTime()})
	if err != nil {
		return err
	}
	var distanceField document.FieldPath
	if text := request.GetStructuredQuery().GetFindNearest().GetDistanceResultField(); text != "" {
		if distanceField, err = wire.Path(text); err != nil || distanceField.IsName() {
			return invalid(cmp.Or(err, document.CheckFieldName(document.NameField)))
		}
	}
	metrics, err := s.runQuery(stream.Context(), c, request.GetExplainOptions())
	if err == nil && c.began != nil {
		err = stream.Send(&pb.RunQueryResponse{Transaction: c.began})
	}
	readTime, skipped := s.timestamp(c.time), int32(c.scan.Skipped)
	for i := 0; err == nil && i < len(c.documents); i++ {
		d := &c.documents[i]
		if distanceField != nil {
			withDistance := document.AppendEdited(nil, d.Fields, []document.Edit{{Path: distanceField, Operand: document.AppendDouble(nil, d.Distance)}})
			d.Fields = withDistance
			mask(c.Query.Select).apply(d)
		}
		err, skipped = stream.Send(&pb.RunQueryResponse{Document: s.document(c.database, d), ReadTime: readTime, SkippedResults: skipped}), 0
	}
	switch {
	case err != nil:
		return err
	case c.PlanOnly:
		return stream.Send(&pb.RunQueryResponse{ExplainMetrics: metrics})
	case len(c.documents) == 0 || metrics != nil:
		return stream.Send(&pb.RunQueryResponse{ReadTime: readTime, SkippedResults: skipped, ExplainMetrics: metrics})
	}
	return nil
}

// RunAggregationQuery implements the RPC.
func (s *Server) RunAggregationQuery(request *pb.RunAggregationQueryRequest, stream pb.Firestore_RunAggregationQueryServer) error {
	structured := request.GetStructuredAggregationQuery()
	c, err := newQuery(request.GetParent(), structured.GetStructuredQuery(), consistency{request.GetTransaction(), request.GetNewTransaction(), request.GetReadTime()})
	if err != nil {
		return err
	}
	aliases, err := addAggregations(c.Query, structured.GetAggregations())
	if err != nil {
		return err
	}
	metrics, err := s.runQuery(stream.Context(), c, request.GetExplainOptions())
	if err != nil {
		return err
	}
	response := &pb.RunAggregationQueryResponse{Transaction: c.began, ExplainMetrics: metrics}
	if !c.PlanOnly {
		response.ReadTime, response.Result = s.timestamp(c.time), &pb.AggregationResult{AggregateFields: map[string]*pb.Value{}}
		for alias, at := range aliases {
			response.Result.AggregateFields[alias] = c.database.NewValue(c.values[at])
		}
	}
	return stream.Send(response)
}

// addAggregations returns where each alias's value will be.
func addAggregations(q *query.Query, aggregations []*pb.StructuredAggregationQuery_Aggregation) (map[string]int, error) {
	if len(aggregations) == 0 || q.Collection == "" {
		return nil, status.Error(codes.InvalidArgument, "An aggregation query needs a collection and at least one aggregation.")
	}
	aliases, unnamed := map[string]int{}, 0
	for i, source := range aggregations {
		aggregation, err := wire.Aggregation(source)
		if source.GetAlias() == "" {
			unnamed++
		}
		alias := cmp.Or(source.GetAlias(), fmt.Sprint("field_", unnamed))
		if _, repeated := aliases[alias]; repeated {
			err = fmt.Errorf("aggregation aliases contain duplicate alias: %s", alias)
		}
		if err := cmp.Or(err, document.CheckFieldName(alias)); err != nil {
			return nil, invalid(err)
		}
		q.Aggregations, aliases[alias] = append(q.Aggregations, aggregation), i
	}
	return aliases, nil
}
