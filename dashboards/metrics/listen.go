package metrics

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// Listen serves /metrics at PORT, :PORT or HOST:PORT until stop is called. Without a host, only this machine can connect.
func (d *database) Listen(address string) (url string, stop func(), err error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return "", nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", d.Handler())
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // it ends only when it is stopped
	return "http://" + listener.Addr().String() + "/metrics", func() { _ = server.Close() }, nil
}
