package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/firedrill/firedrill/target/wire"
)

// route is the RPC that a REST request stands for.
type route struct {
	rpc string
	// bodyField is the request's field that the body is, if it is not the whole.
	bodyField protoreflect.Name
	// fields is what the path gives.
	fields map[string]string
}

// actions maps what follows the colon to its RPC, and to the field that the path fills.
var actions = map[string][2]string{
	"batchGet": {"BatchGetDocuments", "database"}, "batchWrite": {"BatchWrite", "database"}, "beginTransaction": {"BeginTransaction", "database"},
	"commit": {"Commit", "database"}, "rollback": {"Rollback", "database"},
	"runQuery": {"RunQuery", "parent"}, "runAggregationQuery": {"RunAggregationQuery", "parent"},
	"partitionQuery": {"PartitionQuery", "parent"}, "listCollectionIds": {"ListCollectionIds", "parent"},
}

func routeOf(method, resource string) (route, bool) {
	if at := strings.LastIndex(resource, ":"); at >= 0 && method == http.MethodPost {
		if action, ok := actions[resource[at+1:]]; ok {
			if resource = resource[:at]; action[1] == "database" {
				resource = strings.TrimSuffix(resource, "/documents")
			}
			return route{rpc: action[0], fields: map[string]string{action[1]: resource}}, true
		}
	}
	_, path, err := wire.Split(resource)
	last := strings.LastIndex(resource, "/")
	switch isCollection := strings.Count(path, "/")%2 == 0; {
	case err != nil || path == "":
		return route{rpc: "ListDocuments", fields: map[string]string{"parent": resource}}, err == nil && method == http.MethodGet
	case isCollection:
		r := route{rpc: "ListDocuments", fields: map[string]string{"parent": resource[:last], "collection_id": resource[last+1:]}}
		if method == http.MethodPost {
			r.rpc, r.bodyField = "CreateDocument", "document"
		}
		return r, method == http.MethodGet || method == http.MethodPost
	case method == http.MethodPatch:
		return route{"UpdateDocument", "document", map[string]string{"document.name": resource}}, true
	default:
		rpc, ok := map[string]string{http.MethodGet: "GetDocument", http.MethodDelete: "DeleteDocument"}[method]
		return route{rpc: rpc, fields: map[string]string{"name": resource}}, ok
	}
}

// The published API has no "verify", so it is respelled as a transform of nothing, which means the same here.
var verifyWrite = regexp.MustCompile(`([{,]\s*)"verify"\s*:\s*("projects/(?:\\.|[^"\\])*")`)

func (r route) decode(request *http.Request, into proto.Message) error {
	body, err := io.ReadAll(http.MaxBytesReader(nil, request.Body, maxRequestBytes))
	if err == nil && len(bytes.TrimSpace(body)) > 0 {
		message := into.ProtoReflect()
		if r.bodyField != "" {
			message = message.Mutable(message.Descriptor().Fields().ByName(r.bodyField)).Message()
		}
		if r.rpc == "Commit" {
			body = verifyWrite.ReplaceAll(body, []byte(`$1"transform":{"document":$2}`))
		}
		err = protojson.Unmarshal(body, message.Interface())
	}
	if err == nil {
		err = runtime.PopulateQueryParameters(into, request.URL.Query(), utilities.NewDoubleArray(nil))
	}
	for field, value := range r.fields {
		if err == nil {
			err = runtime.PopulateFieldFromPath(into, field, value)
		}
	}
	return invalid(err)
}

func (s *Server) serveREST(w http.ResponseWriter, request *http.Request) {
	r, ok := routeOf(request.Method, request.PathValue("resource"))
	if !ok {
		writeError(w, status.Error(codes.NotFound, "This is not a method of the Firestore REST API that firedrill serves."))
		return
	}
	stream, service := &restStream{route: r, request: request}, &pb.Firestore_ServiceDesc
	var err error
	if at := slices.IndexFunc(service.Methods, func(m grpc.MethodDesc) bool { return m.MethodName == r.rpc }); at >= 0 {
		var response any
		if response, err = service.Methods[at].Handler(s, request.Context(), stream.RecvMsg, nil); err == nil {
			err = stream.SendMsg(response)
		}
	} else {
		stream.body = []byte("[")
		err = service.Streams[slices.IndexFunc(service.Streams, func(d grpc.StreamDesc) bool { return d.StreamName == r.rpc })].Handler(s, stream)
		stream.body = append(stream.body, ']')
	}
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(append(stream.body, '\n')) // a client that has gone needs no telling
}

// restStream stands in for gRPC's stream. Its messages make one JSON array.
type restStream struct {
	grpc.ServerStream
	route   route
	request *http.Request
	body    []byte
}

func (r *restStream) Context() context.Context { return r.request.Context() }

func (r *restStream) RecvMsg(into any) error { return r.route.decode(r.request, into.(proto.Message)) }

func (r *restStream) SendMsg(message any) (err error) {
	if err := wire.Settle(message.(proto.Message)); err != nil {
		return err
	}
	if len(r.body) > 1 {
		r.body = append(r.body, ",\n"...)
	}
	r.body, err = protojson.MarshalOptions{}.MarshalAppend(r.body, message.(proto.Message))
	return err
}

func writeError(w http.ResponseWriter, err error) {
	outcome := status.Convert(err)
	httpStatus := runtime.HTTPStatusFromCode(outcome.Code())
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(httpStatus)
	_ = json.NewEncoder(w).Encode(map[string]any{"error": map[string]any{"code": httpStatus, "message": outcome.Message(), "status": code.Code(outcome.Code()).String()}})
}
