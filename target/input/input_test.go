package input_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/firedrill/firedrill/target/input"
)

func dump(n *input.Node) string {
	var parts []string
	for i, item := range n.Items {
		if parts = append(parts, dump(item)); n.Kind == input.Map {
			parts[i] = n.Keys[i].Text + ":" + parts[i]
		}
	}
	switch n.Kind {
	case input.Map:
		return "{" + strings.Join(parts, " ") + "}"
	case input.List:
		return "[" + strings.Join(parts, " ") + "]"
	case input.Float:
		return n.Text + "f"
	default:
		return n.String()
	}
}

func parse(name, text string) (*input.Node, error) {
	if strings.HasSuffix(name, ".json") {
		return input.ParseJSON(name, []byte(text))
	}
	return input.ParseYAML(name, []byte(text))
}

func TestValues(t *testing.T) {
	for _, test := range [][3]string{
		{"a.yaml", "a: 1\nb: [x, '2', 2.5, 1e3, true, ~, 0x10, 010, 1_000]", `{a:1 b:["x" "2" 2.5f 1e3f true nothing 16 010 1000]}`},
		{"a.yaml", "---\nbase: &b {x: 1, y: 2}\nuse:\n  <<: *b\n  y: 3\nagain: *b\n", `{base:{x:1 y:2} use:{y:3 x:1} again:{x:1 y:2}}`},
		{"a.yaml", "a: |\n  text\nno: yes\n", `{a:"text\n" no:"yes"}`},
		{"a.json", "/* c */ {\"a\": [1, 2.5, \"\\u00e9\", null,], // c\n} // end", `{a:[1 2.5f "é" nothing]}`},
	} {
		if node, err := parse(test[0], test[1]); err != nil {
			t.Errorf("%q: %v", test[1], err)
		} else if got := dump(node); got != test[2] {
			t.Errorf("%q reads as %s, want %s", test[1], got, test[2])
		}
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for _, test := range [][3]string{
		{"a.yaml", " \n", "a.yaml:1:1: the file is empty"},
		{"a.yaml", "# nothing\n", "a.yaml:1:1: the file holds only comments"},
		{"a.yaml", "a: 1\nb: [1, 2\n", "a.yaml:2:4: not valid YAML"},
		{"a.yaml", "# c\r\n# c\r\na: *b\r\n", `a.yaml:3:4: no anchor named "b"`},
		{"a.yaml", "a: 1\n---\nb: 2\n", "a.yaml:3:2: a second YAML document"},
		{"a.yaml", "a: 1\nb: caf\xe9\n", "a.yaml:2:7: this is not UTF-8"},
		{"a.yaml", bomb, "aliases expand to more than"},
		{"a.yaml", strings.Repeat("[", 100_000), "a.yaml:1:101: nested more than 100"},
		{"a.json", strings.Repeat("[", 500) + strings.Repeat("]", 500), "nested more than 100"},
		{"a.json", "{\n  \"a\": 1\n  \"b\": 2}", "a.json:3:3: not valid JSON"},
	} {
		if _, err := parse(test[0], test[1]); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%.40q gives %v, want %s", test[1], err, test[2])
		}
	}
}

func TestByteOrderMarks(t *testing.T) {
	const text = "name: café\r\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, little, big} {
		path := filepath.Join(t.TempDir(), "a.yaml")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := input.ReadFile(path); string(got) != text {
			t.Errorf("%q reads as %q, %v", saved, got, err)
		}
	}
}

func TestDurationsReadBackAsWritten(t *testing.T) {
	for text, want := range map[string]time.Duration{"250ms": 250e6, "1m30s": 90e9, "20m": 1200e9, "10m10s": 610e9, "1h": time.Hour, "1h30m": 90 * time.Minute, "30d": 720 * time.Hour} {
		if got, err := input.ParseDuration(text); got != want || input.FormatDuration(got) != text {
			t.Errorf("%s reads as %v (%v), and is written %s", text, got, err, input.FormatDuration(got))
		}
	}
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"Duration": "duration", "durtaion": "duration", "nwo": "now", "flow": "flows", "banana": "", "x": ""} {
		if got := input.Nearest(word, []string{"duration", "now", "flows"}); got != want {
			t.Errorf("%s suggests %q, want %q", word, got, want)
		}
	}
}

func fuzz(f *testing.F, name, seed string) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		node, err := parse(name, text)
		if _, ok := errors.AsType[input.Problems](err); !ok && node == nil {
			t.Errorf("neither a value nor a problem: %v", err)
		}
	})
}

func FuzzParseYAML(f *testing.F) {
	fuzz(f, "a.yaml", "a: &x [1, {b: c}]\nd:\n  <<: {e: *x}\n  f: |\n    g\n")
}
func FuzzParseJSON(f *testing.F) { fuzz(f, "a.json", `{"a": [1, 2.5, "x", null], /* c */}`) }

func TestJSONThatWouldExhaustTheStackIsRefused(t *testing.T) {
	for _, opening := range []string{"[", `{"a":`, `["]",/*]*/`, "[//]\n"} {
		text := strings.Repeat(opening, input.MaxFileSize/len(opening))
		if _, err := input.ParseJSON("f", []byte(text)); err == nil || !strings.Contains(err.Error(), "nested more than 100") {
			t.Errorf("%s over and over gives %v", opening, err)
		}
	}
}
