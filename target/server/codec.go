package server

import (
	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"

	"github.com/firedrill/firedrill/target/wire"
)

// codec is gRPC's own, but that it leaves a commit's documents encoded.
type codec struct{ encoding.CodecV2 }

func (c codec) Unmarshal(data mem.BufferSlice, into any) error {
	commit, ok := into.(*pb.CommitRequest)
	if !ok {
		return c.CodecV2.Unmarshal(data, into)
	}
	pool := mem.DefaultBufferPool()
	encoded := pool.Get(data.Len())
	defer pool.Put(encoded)
	data.CopyTo(*encoded)
	wire.KeepDocumentsEncoded(*encoded)
	return proto.Unmarshal(*encoded, commit)
}
