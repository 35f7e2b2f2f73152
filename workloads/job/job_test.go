package job

import (
	"bytes"
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"pgregory.net/rapid"
)

func TestFilesReachTheConfigMapUnchanged(t *testing.T) {
	pieces := []string{"a: 1", "\n", "\n", "\n", "  ", "\t", "\r\n", "---", "# é", `"\`, "{{.}}", "\u2028", "\x01", "😀"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		manifest, err := (&Job{RunID: "r", Files: []File{{"a: b.yaml", text}, {"next", "x\n"}}}).Kubernetes()
		if err != nil {
			t.Fatal(err)
		}
		var configMap struct{ Data map[string]string }
		if err := yaml.NewDecoder(bytes.NewReader(manifest)).Decode(&configMap); err != nil || configMap.Data["file-0"] != text {
			t.Fatalf("got %q, %v", configMap.Data, err)
		}
	})
}

func TestNamesAreDistinctLabelsWithRoomForSuffixes(t *testing.T) {
	label, seen := regexp.MustCompile(`^[a-z]([-a-z0-9]{0,44}[a-z0-9])$`), map[string]bool{}
	for _, id := range []string{"a-b", "a.b", "A-b", "a-b-", "7", strings.Repeat("x", 99) + "1", strings.Repeat("x", 99) + "2"} {
		name := (&Job{RunID: id}).Name()
		if !label.MatchString(name) || seen[name] {
			t.Errorf("%s gives %s", id, name)
		}
		seen[name] = true
	}
}

func TestUnpack(t *testing.T) {
	for name, ok := range map[string]bool{"shop.yaml": true, "../shop.yaml": true, "taken": false} {
		parent := t.TempDir()
		dir := filepath.Join(parent, "inner")
		if err := os.MkdirAll(filepath.Join(dir, "taken"), 0o755); err != nil {
			t.Fatal(err)
		}
		packed, _ := pack([]File{{name, "text"}})
		err := Unpack(packed, dir)
		text, _ := os.ReadFile(filepath.Join(dir, "shop.yaml"))
		if outside, _ := os.ReadDir(parent); (err == nil && string(text) == "text") != ok || len(outside) != 1 {
			t.Errorf("%s: %v, %q, %v", name, err, text, outside)
		}
	}
}

func TestFilesTooLargeForThePlatformAreRefused(t *testing.T) {
	var random strings.Builder
	for random.Len() < 100_000 {
		random.WriteString(rand.Text())
	}
	if _, err := (&Job{Files: []File{{"a", random.String()}}}).CloudRun(); err == nil {
		t.Error("Cloud Run took it")
	}
	if _, err := (&Job{Files: []File{{"a", strings.Repeat("x", maxConfigMap+1)}}}).Kubernetes(); err == nil {
		t.Error("Kubernetes took it")
	}
}
