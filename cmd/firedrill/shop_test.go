package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestShop follows docs/walkthrough.md, with a lower --max-rate for speed.
func TestShop(t *testing.T) {
	dir := t.TempDir()
	trace, fixed := filepath.Join(dir, "shop.trace"), filepath.Join(dir, "fixed")
	firedrill := func(want []string, args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "firedrill", args...)
		cmd.Env = append(os.Environ(), "GITHUB_STEP_SUMMARY=")
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("firedrill %s: %v\n%s", args[0], err, out)
		}
		for _, pattern := range want {
			if !regexp.MustCompile(pattern).MatchString(strings.Join(strings.Fields(string(out)), " ")) {
				t.Errorf("firedrill %s did not print %s:\n%s", args[0], pattern, out)
			}
		}
	}
	firedrill(nil, "serve", "--out", filepath.Join(dir, "served"), "--indexes", docs+"shop/firestore.indexes.json", "--record", trace,
		"--", "go", "test", "-count=1", docs+"shop")
	firedrill([]string{`createdAt: now`, `id: \{const: sales\}`, `Left out as seeding`}, "infer", trace)
	firedrill([]string{`error hot-document stats`, `offset-pagination products.name`, `sequential-index orders.createdAt`},
		"capacity", trace, "--max-rate", "1200", "--out", filepath.Join(dir, "capacity"))
	firedrill([]string{`Capacity 1,200/s or more`, `Step 1: Shard the counter in stats`, `Shard orders.createdAt \d ways`, `Page through products with a cursor`},
		"fix", trace, "--max-rate", "1200", "--out", fixed)
	firedrill(nil, "run", filepath.Join(fixed, "scenario.yaml"), "--rate", "1100", "--duration", "20s", "--out", filepath.Join(dir, "proof"),
		"--gate", "findings.error == 0", "--gate", "error_rate == 0")
}
