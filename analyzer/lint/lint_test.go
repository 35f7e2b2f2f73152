package lint_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/firedrill/firedrill/analyzer/lint"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/input"
)

// indexFile has count composite indexes, and then the first again.
func indexFile(count int) []byte {
	const entry = "    {\r\n      \"collectionGroup\": \"c%d\",\r\n      \"queryScope\": \"COLLECTION\",\r\n      \"fields\": [\r\n" +
		"        {\"fieldPath\": \"é%d\", \"order\": \"ASCENDING\"},\r\n        {\"fieldPath\": \"b\", \"order\": \"ASCENDING\"},\r\n        {\"fieldPath\": \"c\", \"order\": \"DESCENDING\"}\r\n      ]\r\n    }"
	text := []byte("{\r\n  \"indexes\": [\r\n")
	for i := range count {
		text = fmt.Appendf(text, entry+",\r\n", i/10, i)
	}
	return fmt.Appendf(text, entry+"\r\n  ]\r\n}\r\n", 0, 0)
}

func check(t testing.TB, path string) *lint.Result {
	t.Helper()
	inputs, err := lint.Find([]string{path})
	if err != nil {
		t.Fatal(err)
	}
	result, err := lint.Check(t.Context(), inputs, lint.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestAFixKeepsTheEncodingAndTheMode(t *testing.T) {
	fixed := indexFile(0)
	for _, mark := range []string{"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		path := filepath.Join(t.TempDir(), "indexes.json")
		before, _ := input.EncodeLike([]byte(mark), indexFile(1))
		want, _ := input.EncodeLike([]byte(mark), fixed)
		if err := os.WriteFile(path, before, 0o600); err != nil || !bytes.HasPrefix(before, []byte(mark)) {
			t.Fatal(err)
		}
		changes, err := check(t, path).Changes(func(f rules.Finding) bool { return f.Safe })
		if err != nil || len(changes) != 1 || changes[0].Write() != nil {
			t.Fatal(changes, err)
		}
		got, _ := os.ReadFile(path)
		if info, _ := os.Stat(path); !bytes.Equal(got, want) || info.Mode().Perm() != 0o600 {
			t.Errorf("with the mark %q the file became %q, of mode %v", mark, got, info.Mode())
		}
	}
}

func BenchmarkLint(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count, "-indexes"), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "indexes.json")
			if err := os.WriteFile(path, indexFile(count), 0o600); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if found := check(b, path).Findings; len(found) != 2 {
					b.Fatal("want the copy and the quota, and got", found)
				}
			}
		})
	}
}
