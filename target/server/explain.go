package server

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/wire"
)

func structOf(fields map[string]any) *structpb.Struct {
	converted, _ := structpb.NewStruct(fields) // strings and maps always convert
	return converted
}

func planSummary(spaces []*keyspace.Space) *pb.PlanSummary {
	summary := &pb.PlanSummary{}
	for _, space := range spaces {
		var properties []string
		for _, field := range withName(*space.Index) {
			mode := map[index.Mode]string{index.Ascending: "ASC", index.Descending: "DESC", index.Contains: "ARRAY_CONTAINS", index.Vector: fmt.Sprintf("VECTOR<%d>", field.Dimension)}[field.Mode]
			properties = append(properties, field.Path.String()+" "+mode)
		}
		scope := map[index.Scope]string{index.Collection: "Collection", index.CollectionGroup: "Collection group"}[space.Index.Scope]
		summary.IndexesUsed = append(summary.IndexesUsed, structOf(map[string]any{"query_scope": scope, "properties": "(" + strings.Join(properties, ", ") + ")"}))
	}
	return summary
}

func withName(d index.Definition) []index.Field {
	name := index.Field{Path: document.FieldPath{document.NameField}, Mode: index.Ascending}
	if d.NameDescending {
		name.Mode = index.Descending
	}
	return append(d.Fields[:len(d.Fields):len(d.Fields)], name)
}

func executionStats(c *call, took time.Duration) *pb.ExecutionStats {
	documents := len(c.documents) + c.scan.Skipped
	if len(c.Query.Aggregations) > 0 {
		documents = 0
	}
	return &pb.ExecutionStats{
		ResultsReturned:   int64(max(len(c.documents), min(len(c.values), 1))),
		ExecutionDuration: durationpb.New(took),
		ReadOperations:    int64(c.reads),
		DebugStats:        structOf(map[string]any{"index_entries_scanned": strconv.Itoa(c.scan.Entries), "documents_scanned": strconv.Itoa(documents)}),
	}
}

// missingIndexError is production's, with its link to the console: that holds an Index of the admin API.
func missingIndexError(d wire.Database, missing index.Definition, message string) error {
	if !missing.Composite {
		return status.Error(codes.FailedPrecondition, message)
	}
	const name, scope, fields, path, order, arrayConfig, vectorConfig = 1, 2, 3, 1, 2, 3, 4
	encoded := wire.AppendBytes(nil, name, fmt.Sprintf("%s/collectionGroups/%s/indexes/_", d, missing.Collection))
	encoded = wire.AppendInt(encoded, scope, map[index.Scope]int64{index.Collection: 1, index.CollectionGroup: 2}[missing.Scope])
	for _, field := range withName(missing) {
		part := wire.AppendBytes(nil, path, field.Path.String())
		switch field.Mode {
		case index.Contains:
			part = wire.AppendInt(part, arrayConfig, 1)
		case index.Vector:
			part = wire.AppendBytes(part, vectorConfig, wire.AppendBytes(wire.AppendInt(nil, 1, int64(field.Dimension)), 2, ""))
		default:
			part = wire.AppendInt(part, order, map[index.Mode]int64{index.Ascending: 1, index.Descending: 2}[field.Mode])
		}
		encoded = wire.AppendBytes(encoded, fields, part)
	}
	project, _ := d.IDs()
	return status.Errorf(codes.FailedPrecondition, "The query requires an index. You can create it here: https://console.firebase.google.com/v1/r/project/%s/firestore/indexes?create_composite=%s (%s)",
		project, base64.RawURLEncoding.EncodeToString(encoded), missing)
}
