package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"github.com/soheilhy/cmux"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/keepalive"
)

const (
	// Over production's 10 MiB, so that a commit that is too large gets production's error and not gRPC's.
	maxRequestBytes = 32 << 20
	// Fixed windows and a pool of workers spare gRPC its probing of bandwidth and a new stack for each call.
	windowBytes, streamWorkers = 16 << 20, 64
	shutdownGrace              = time.Second
)

// Serve answers gRPC and HTTP on one listener, until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	rpc := grpc.NewServer(
		grpc.StreamInterceptor(headersBeforeError),
		grpc.ForceServerCodecV2(codec{encoding.GetCodecV2("proto")}),
		grpc.MaxRecvMsgSize(maxRequestBytes), grpc.NumStreamWorkers(streamWorkers), grpc.WaitForHandlers(true),
		grpc.StaticStreamWindowSize(windowBytes), grpc.StaticConnWindowSize(windowBytes),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	)
	pb.RegisterFirestoreServer(rpc, s)
	address, _ := listener.Addr().(*net.TCPAddr)
	web := &http.Server{Handler: s.handler(address == nil || address.IP.IsLoopback()), ReadHeaderTimeout: time.Minute}

	mux, failed := cmux.New(listener), make(chan error, 3)
	rpcListener, webListener := watchedListener{mux.Match(cmux.HTTP2()), s}, mux.Match(cmux.Any())
	go func() { failed <- rpc.Serve(rpcListener) }()
	go func() { failed <- web.Serve(webListener) }()
	go func() { failed <- mux.Serve() }()
	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	// The reply to a request to shut down is still on its way.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	mux.Close()
	_ = web.Shutdown(grace) // its error is that of closing the shared listener, or of the wait
	_ = web.Close()
	rpc.Stop()
	return err
}

// watchedListener tells the server when a gRPC client's connection ends.
type watchedListener struct {
	net.Listener
	server *Server
}

func (l watchedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, sync.OnceFunc(func() { l.server.disconnected(conn.RemoteAddr().String()) })}, nil
}

type watchedConn struct {
	net.Conn
	closed func()
}

func (c watchedConn) Close() error {
	defer c.closed()
	return c.Conn.Close()
}

// headersBeforeError keeps a stream's error from arriving alone, which Node's SDK takes for
// no response at all, and retries for several seconds.
func headersBeforeError(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	err := handle(server, stream)
	if err != nil {
		_ = stream.SendHeader(nil) // fails if they have been sent
	}
	return err
}
