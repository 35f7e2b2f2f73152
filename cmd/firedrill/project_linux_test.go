package main

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/firedrill/firedrill/target/trace"
)

// serviceAccount returns a key, and the variable that makes it the Application Default Credentials. Such a key signs its own tokens.
func serviceAccount(t *testing.T) (*rsa.PublicKey, string) {
	key, err := rsa.GenerateKey(rand.Reader, 1024)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "load@example.invalid", "quota_project_id": "payer", "token_uri": "http://127.0.0.1:0/unused",
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	return &key.PublicKey, "GOOGLE_APPLICATION_CREDENTIALS=" + writeFile(t, filepath.Join(t.TempDir(), "key.json"), string(text))
}

func authorized(ctx context.Context, key *rsa.PublicKey) bool {
	header := func(name string) string { return strings.Join(metadata.ValueFromIncomingContext(ctx, name), ",") }
	token := strings.Split(strings.TrimPrefix(header("authorization"), "Bearer "), ".")
	if len(token) != 3 || header("x-goog-user-project") != "payer" || header("google-cloud-resource-prefix") != "projects/shop/databases/test" {
		return false
	}
	claims, _ := base64.RawURLEncoding.DecodeString(token[1])
	signature, _ := base64.RawURLEncoding.DecodeString(token[2])
	signed := sha256.Sum256([]byte(token[0] + "." + token[1]))
	return rsa.VerifyPKCS1v15(key, crypto.SHA256, signed[:], signature) == nil && strings.Contains(string(claims), "/auth/datastore")
}

// serveTLS admits only the holder of a key. It returns its address, and the variable that makes a client trust it.
func serveTLS(t *testing.T, key *rsa.PublicKey) (address, trust string) {
	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	rpc := grpc.NewServer(
		grpc.Creds(credentials.NewServerTLSFromCert(&web.TLS.Certificates[0])),
		grpc.InTapHandle(func(ctx context.Context, _ *tap.Info) (context.Context, error) {
			if !authorized(ctx, key) {
				return ctx, status.Error(codes.Unauthenticated, "not this key")
			}
			return ctx, nil
		}))
	pb.RegisterFirestoreServer(rpc, newTestServer(func(*trace.Event) {}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go rpc.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(rpc.Stop)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})
	return listener.Addr().String(), "SSL_CERT_FILE=" + writeFile(t, filepath.Join(t.TempDir(), "root.pem"), string(certificate))
}

func TestAProjectIsReachedByTLSWithDefaultCredentials(t *testing.T) {
	t.Parallel()
	key, account := serviceAccount(t)
	_, stranger := serviceAccount(t)
	address, trust := serveTLS(t, key)
	run := func(env ...string) *process {
		return launch(t, env, "run", scenarioFile(t, everyStep), "--project", "shop", "--database", "test", "--api-host", address, "--yes", "--max-lag", "1m")
	}
	if s := run(account, trust).exits(0).summary(); s.Total.Failed > 0 || s.Total.OK == 0 || s.Listeners["all"].Polls != 3 {
		t.Errorf("%+v, and the listeners heard %+v", s.Total, s.Listeners)
	}
	run(stranger, trust).exits(3).awaitOutput("UNAUTHENTICATED: not this key")
	run(account).exits(3).awaitOutput("certificate signed by unknown authority")
	run(account+".absent", trust).exits(3).awaitOutput("cannot get Application Default Credentials")
}
