// Package catalog holds the built-in workloads. Each is an ordinary scenario
// file whose first line is a comment that sums it up.
package catalog

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/input"
)

//go:embed *.yaml
var files embed.FS

// Starter is the workload that a new scenario begins from.
const Starter = "starter"

// Workload is one built-in scenario.
type Workload struct {
	Name    string
	Summary string
	Text    []byte
}

// Names lists the workloads, each just before its twin.
func Names() []string {
	entries, _ := files.ReadDir(".") // embedded, so it cannot fail
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = strings.TrimSuffix(entry.Name(), ".yaml")
	}
	slices.Sort(names)
	return names
}

// Get returns the workload with the given name.
func Get(name string) (Workload, error) {
	text, err := files.ReadFile(name + ".yaml")
	if err != nil {
		return Workload{}, fmt.Errorf("there is no built-in workload %q; %s", name, input.Suggest(name, Names()))
	}
	firstLine, _, _ := strings.Cut(string(text), "\n")
	return Workload{name, strings.TrimPrefix(firstLine, "# "), text}, nil
}
