// Package remote sends the reference database's requests to a real Firestore API instead.
//
// It uses gRPC directly, because the SDKs retry in silence and so hide throttling. Every name
// that it sends goes through a wire.Root, so a write cannot name a document outside the run's own root.
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	transport "google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/wire"
)

// ProductionHost is Cloud Firestore.
const ProductionHost = "firestore.googleapis.com:443"

const (
	connectTimeout = 10 * time.Second
	// Fixed windows spare gRPC its probing of bandwidth.
	windowBytes = 16 << 20

	// The headers by which Google routes a request.
	prefixHeader, paramsHeader, transactionHeader = "google-cloud-resource-prefix", "x-goog-request-params", "x-goog-is-transaction"
)

// Address is a database, and the way to it.
type Address struct {
	Host     string // with its port
	Database wire.Database
	// Secure means TLS and Application Default Credentials. Otherwise it is plaintext, as for an emulator.
	Secure bool
}

// Service is a database that has answered.
type Service struct {
	Address
	// Collections is the IDs of its first few root collections, other than that of the runs.
	Collections []string

	options []grpc.DialOption
	headers []string
	conn    *grpc.ClientConn
	api     pb.FirestoreClient
}

// Connect finds credentials and makes one request, so that whatever is wrong shows at once.
func Connect(ctx context.Context, address Address) (*Service, error) {
	s := &Service{Address: address, headers: []string{prefixHeader, string(address.Database)}}
	s.options = []grpc.DialOption{
		grpc.WithUserAgent("firedrill"), grpc.WithDisableRetry(), grpc.WithDisableServiceConfig(), grpc.WithIdleTimeout(0),
		grpc.WithStaticStreamWindowSize(windowBytes), grpc.WithStaticConnWindowSize(windowBytes),
	}
	ctx, cancel := context.WithTimeout(ctx, 2*connectTimeout) // so that the connection's own error comes first
	defer cancel()
	err := s.authorize(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot get Application Default Credentials (try \"gcloud auth application-default login\"): %w", err)
	}
	if s.conn, err = s.dial(connectTimeout); err != nil {
		return nil, err
	}
	s.api = pb.NewFirestoreClient(s.conn)
	if s.Collections, err = s.collectionsUnder(ctx, s.documents()); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot use %s at %s: %w", s.Database, s.Host, err)
	}
	s.Collections = slices.DeleteFunc(s.Collections, func(id string) bool { return id == RunsCollection })
	return s, nil
}

func (s *Service) authorize(ctx context.Context) error {
	if !s.Secure {
		// An emulator takes this for an administrator, whom Security Rules let through.
		s.headers = append(s.headers, "authorization", "Bearer owner")
		s.options = append(s.options, grpc.WithTransportCredentials(insecure.NewCredentials()))
		return nil
	}
	found, err := credentials.DetectDefault(&credentials.DetectOptions{
		Scopes:           []string{"https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/datastore"},
		UseSelfSignedJWT: true,
	})
	if err != nil {
		return err
	}
	if _, err := found.Token(ctx); err != nil {
		return err
	}
	quotaProject, err := found.QuotaProjectID(ctx)
	if quotaProject != "" {
		s.headers = append(s.headers, "x-goog-user-project", quotaProject)
	}
	s.options = append(s.options, grpc.WithTransportCredentials(transport.NewTLS(&tls.Config{})), grpc.WithPerRPCCredentials(bearer{found}))
	return err
}

// bearer sends a token, which the provider caches and renews ahead of time.
type bearer struct{ auth.TokenProvider }

func (b bearer) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	token, err := b.Token(ctx)
	if err != nil {
		return nil, err
	}
	return map[string]string{"authorization": cmp.Or(token.Type, "Bearer") + " " + token.Value}, nil
}

func (bearer) RequireTransportSecurity() bool { return true }

// dial returns a connection that waits for each handshake as long as given.
func (s *Service) dial(patience time.Duration) (*grpc.ClientConn, error) {
	// By default a server that came back could go unnoticed for two minutes.
	params := grpc.WithConnectParams(grpc.ConnectParams{
		Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
		MinConnectTimeout: patience,
	})
	// With no resolver in between, a failure to connect names its own cause.
	return grpc.NewClient("passthrough:///"+s.Host, append(slices.Clip(s.options), params)...)
}

// Close ends the connection.
func (s *Service) Close() { _ = s.conn.Close() } // it fails only if closed already

func (s *Service) documents() string { return string(s.Database) + "/documents" }

// routed adds the headers that every request has.
func (s *Service) routed(ctx context.Context, transactional bool) context.Context {
	return metadata.AppendToOutgoingContext(ctx, append(slices.Clip(s.headers), transactionHeader, strconv.FormatBool(transactional))...)
}

// about adds the header that names what a request is about.
func about(ctx context.Context, key, resource string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, paramsHeader, key+"="+url.QueryEscape(resource))
}

func (s *Service) collectionsUnder(ctx context.Context, parent string) ([]string, error) {
	const enough = 6
	listed, err := s.api.ListCollectionIds(about(s.routed(ctx, false), "parent", parent), &pb.ListCollectionIdsRequest{Parent: parent, PageSize: enough})
	return listed.GetCollectionIds(), plain(err)
}

// rpcError words a gRPC error as summary.json does.
type rpcError struct{ *status.Status }

func (e rpcError) Error() string { return codeOf(e.Code()).String() + ": " + e.Message() }

func (e rpcError) GRPCStatus() *status.Status { return e.Status }

func plain(err error) error {
	if err == nil {
		return nil
	}
	return rpcError{status.Convert(err)}
}

func codeOf(code codes.Code) trace.Code {
	if int(code) >= trace.Codes {
		code = codes.Unknown
	}
	return trace.Code(code)
}

// persist is for the work around a run, which is not measured. It tries again while the error is one that passes.
func persist(ctx context.Context, attempt func(context.Context) error) error {
	const attempts, longestWait = 12, 10 * time.Second
	for n, wait := 1, 100*time.Millisecond; ; n, wait = n+1, min(2*wait, longestWait) {
		limited, cancel := context.WithTimeout(ctx, time.Minute)
		err := attempt(limited)
		cancel()
		if n == attempts || !isTransient(status.Code(err)) {
			return plain(err)
		}
		if err := Sleep(ctx, wait/2+rand.N(wait)); err != nil {
			return err
		}
	}
}

func isTransient(code codes.Code) bool {
	return slices.Contains([]codes.Code{codes.Aborted, codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Internal}, code)
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, length time.Duration) error {
	if length > 0 {
		select {
		case <-time.After(length):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
