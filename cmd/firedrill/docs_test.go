package main

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/workloads/scenario"
)

var update = flag.Bool("update", false, "rewrite the parts of the manual that are made from the code")

const (
	docs        = "../../docs/"
	beginMarker = "<!-- Made from the code: go test ./cmd/firedrill -run Manual -update -->\n"
	endMarker   = "<!-- End of the part made from the code. -->\n"
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(docs + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestManualMatchesTheCode(t *testing.T) {
	for name, want := range map[string]string{"rules.md": rulesSection(), "model.md": constantsTable()} {
		before, rest, _ := strings.Cut(readPage(t, name), beginMarker)
		got, after, _ := strings.Cut(rest, endMarker)
		if *update {
			if err := os.WriteFile(docs+name, []byte(before+beginMarker+want+endMarker+after), 0o600); err != nil {
				t.Fatal(err)
			}
		} else if got != want {
			t.Errorf("docs/%s is out of date; run this test with -update", name)
		}
	}
}

func rulesSection() string {
	var text strings.Builder
	for _, rule := range rules.All() {
		fmt.Fprintf(&text, "\n## %s\n\n%s\n\n", rule.Name, rule.Summary)
		for _, section := range rule.Sections() {
			fmt.Fprintf(&text, "- **%s.** %s\n", section.Title, strings.ReplaceAll(section.Text, "*", `\*`))
		}
	}
	return text.String() + "\n"
}

func constantsTable() string {
	var text strings.Builder
	text.WriteString("\n| Constant | Value | Basis | Meaning |\n|---|---|---|---|\n")
	profile := model.Default()
	for _, constant := range profile.Constants() {
		var value string
		switch v := constant.Value.(type) {
		case *time.Duration:
			value = input.FormatDuration(*v)
		case *float64:
			value = fmt.Sprint(*v)
		case *int64:
			value = strconv.FormatInt(*v, 10)
		}
		fmt.Fprintf(&text, "| `%s` | %s | %s | %s |\n", constant.Name, value, constant.Basis, constant.Meaning)
	}
	return text.String() + "\n"
}

func TestScenariosInTheManualAreValid(t *testing.T) {
	count := 0
	for _, name := range []string{"../README.md", "scenarios.md", "steps.md"} {
		for _, block := range strings.Split(readPage(t, name), "```yaml\n")[1:] {
			if text, _, _ := strings.Cut(block, "```"); strings.Contains(text, "\nflows:") {
				count++
				if _, err := scenario.Parse(name, []byte(text), scenario.Options{}); err != nil {
					t.Error(err)
				}
			}
		}
	}
	if count == 0 {
		t.Error("the manual has no scenario")
	}
}
