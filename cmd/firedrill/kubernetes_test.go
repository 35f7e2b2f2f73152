package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/goccy/go-yaml"
)

func TestKubernetesAcceptsTheJob(t *testing.T) {
	needs(t, "etcd", "kube-apiserver", "kubectl")
	flags := startAPIServer(t)
	kubectl := func(stdin []byte, args ...string) []byte {
		return mustRun(t, stdin, "kubectl", append(args, flags...)...)
	}
	// A pod that the strictest security standard would refuse gives a warning, and so an error.
	kubectl(nil, "create", "namespace", "load")
	kubectl(nil, "label", "namespace", "load", "pod-security.kubernetes.io/warn=restricted")
	create := []string{"create", "--namespace=load", "--validate=strict", "--warnings-as-errors", "--filename=-"}
	kubectl(printJob(t, "--metrics-addr", ":9464", "--service-account", "loader", "--run-id", "With_Every.Option-and-a-name-too-long-for-any-label"), create...)

	manifest := printJob(t)
	kubectl(manifest, create...)
	var stored struct{ Items []object }
	if err := yaml.Unmarshal(kubectl(manifest, "get", "--namespace=load", "--filename=-", "--output=json"), &stored); err != nil {
		t.Fatal(err)
	}
	runPods(t, stored.Items)
}

// startAPIServer starts a control plane with no nodes on loopback, and returns kubectl's flags for it.
func startAPIServer(t *testing.T) []string {
	t.Helper()
	dir, token := t.TempDir(), rand.Text()
	etcd, _ := freeAddress(t)
	peers, _ := freeAddress(t)
	inBackground(t, exec.Command("etcd", "--data-dir", filepath.Join(dir, "etcd"),
		"--listen-client-urls", "http://"+etcd, "--advertise-client-urls", "http://"+etcd, "--listen-peer-urls", "http://"+peers,
		"--initial-advertise-peer-urls", "http://"+peers, "--initial-cluster", "default=http://"+peers))

	private, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader) // neither can fail for this curve
	encoded, _ := x509.MarshalECPrivateKey(private)
	key := writeFile(t, filepath.Join(dir, "accounts.key"), string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded})))
	address, port := freeAddress(t)
	inBackground(t, exec.Command("kube-apiserver", "--etcd-servers", "http://"+etcd, "--cert-dir", dir,
		"--bind-address", "127.0.0.1", "--secure-port", port, "--advertise-address", "127.0.0.1", "--endpoint-reconciler-type", "none",
		"--service-cluster-ip-range", "10.0.0.0/24", "--authorization-mode", "RBAC",
		"--token-auth-file", writeFile(t, filepath.Join(dir, "tokens.csv"), token+",test,test,system:masters\n"),
		"--service-account-issuer", "https://"+address, "--service-account-key-file", key, "--service-account-signing-key-file", key))

	// An empty configuration keeps kubectl away from any real cluster.
	flags := []string{
		"--kubeconfig", writeFile(t, filepath.Join(dir, "kubeconfig"), ""), "--cache-dir", filepath.Join(dir, "cache"),
		"--server", "https://" + address, "--certificate-authority", filepath.Join(dir, "apiserver.crt"), "--token", token,
	}
	eventually(t, func() error {
		if output, err := exec.Command("kubectl", append(flags, "get", "--raw=/readyz")...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	})
	return flags
}
