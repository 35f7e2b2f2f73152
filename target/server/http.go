package server

import (
	"cmp"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/firedrill/firedrill/target/export"
	"github.com/firedrill/firedrill/target/wire"
)

// handler serves the REST API, and the endpoints of Google's emulator.
func (s *Server) handler(loopback bool) http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, do func(*http.Request) error, reply string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			if err := do(request); err != nil {
				writeError(w, err)
			} else {
				_, _ = io.WriteString(w, reply+"\n")
			}
		})
	}
	for pattern, page := range s.options.Pages {
		mux.Handle(pattern, page)
	}
	mux.HandleFunc("/v1/{resource...}", s.serveREST)
	mux.HandleFunc("/v1beta1/{resource...}", s.serveREST)
	handle("GET /{$}", func(*http.Request) error { return nil }, "Ok")
	handle("POST /reset", func(*http.Request) error { s.reset(); return nil }, "Resetting...")
	handle("POST /shutdown", func(*http.Request) error { s.options.Shutdown(); return nil }, "Shutting down...")
	handle("DELETE /emulator/v1/projects/{project}/databases/{id}/documents", s.clearDatabase, "{}")
	handle("/emulator/v1/projects/{action}", s.projectAction, "{}")
	handle("/google.firestore.v1.Firestore/", func(*http.Request) error {
		return status.Error(codes.Unimplemented, "firedrill does not serve WebChannel, which the Firestore SDK uses in browsers. Run the SDK in Node, where it uses gRPC.")
	}, "")
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if fromAnotherSite(request, loopback) {
			writeError(w, status.Error(codes.PermissionDenied, "firedrill does not answer web pages from other origins."))
		} else {
			mux.ServeHTTP(w, request)
		}
	})
}

// fromAnotherSite knows a page's request by its origin, or, where the page has had
// its own name resolve to this machine, by the host that it asks for.
func fromAnotherSite(request *http.Request, loopback bool) bool {
	host, _, err := net.SplitHostPort(request.Host)
	if err != nil {
		host = request.Host
	}
	_, err = netip.ParseAddr(host)
	origin, site := request.Header.Get("Origin"), request.Header.Get("Sec-Fetch-Site")
	return loopback && err != nil && !strings.EqualFold(host, "localhost") || origin != "" && origin != "http://"+request.Host || site == "cross-site" || site == "same-site"
}

func (s *Server) clearDatabase(request *http.Request) error {
	name := wire.DatabaseOf(request.PathValue("project"), request.PathValue("id"))
	// Opened first, so that an import does not fill it afterwards.
	err := s.Open(name)
	s.clear(func(d wire.Database) bool { return d == name })
	return err
}

func (s *Server) projectAction(request *http.Request) error {
	project, action, _ := strings.Cut(request.PathValue("action"), ":")
	switch request.Method + " " + action {
	case "PUT securityRules":
		if s.options.IgnoreRules {
			return nil
		}
		return status.Error(codes.Unimplemented, "firedrill does not evaluate security rules, so tests of them would pass or fail for the wrong reason. Start it with --ignore-rules to accept rules and allow everything.")
	case "POST export":
		var body struct {
			Directory string `json:"export_directory"`
			Name      string `json:"export_name"`
		}
		if err := json.NewDecoder(io.LimitReader(request.Body, maxRequestBytes)).Decode(&body); err != nil || body.Directory == "" || body.Name != "" && !filepath.IsLocal(body.Name) {
			return status.Error(codes.InvalidArgument, "An export needs an export_directory, and may have an export_name inside it.")
		}
		return s.Export(body.Directory, cmp.Or(body.Name, export.DefaultName), func(d wire.Database) bool { return strings.HasPrefix(string(d), "projects/"+project+"/") })
	}
	return status.Error(codes.Unimplemented, "firedrill does not have this endpoint of the emulator.")
}
