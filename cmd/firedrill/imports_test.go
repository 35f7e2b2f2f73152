package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/firedrill/firedrill/"

// A folder may import itself, and those of a lower layer.
var layers = map[string]int{"target": 1, "keyviz": 2, "workloads": 2, "analyzer": 3, "dashboards": 4, "cmd": 5}

// The core is the reference database and all that it imports. It is handed the time and
// its randomness, and has one thread, which is what lets a seed reproduce a run.
const core = "target"

var (
	importsBannedInCore = []string{"sync", "net", "math/rand", "crypto/rand", "google.golang.org", "cloud.google.com"}
	clockFunctions      = []string{"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"}
)

// sources returns the module's files, other than tests, by package.
func sources(t *testing.T) (*token.FileSet, map[string][]*ast.File) {
	t.Helper()
	root, positions, packages := os.DirFS("../.."), token.NewFileSet(), map[string][]*ast.File{}
	for folder := range layers {
		err := fs.WalkDir(root, folder, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
				return err
			}
			text, err := fs.ReadFile(root, name)
			if err != nil {
				return err
			}
			file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
			packages[path.Dir(name)] = append(packages[path.Dir(name)], file)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return positions, packages
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, `"`) }

func TestImportsPointOneWay(t *testing.T) {
	positions, packages := sources(t)
	for name, files := range packages {
		from, _, _ := strings.Cut(name, "/")
		for _, file := range files {
			for _, spec := range file.Imports {
				imported, ours := strings.CutPrefix(importPath(spec), module)
				to, _, _ := strings.Cut(imported, "/")
				if ours && to != from && (layers[to] == 0 || layers[to] >= layers[from]) {
					t.Errorf("%s: %s may not import %s", positions.Position(spec.Pos()), from, imported)
				}
			}
		}
	}
}

func TestTheCoreHasNoClockThreadOrNetwork(t *testing.T) {
	positions, packages := sources(t)
	reached := []string{core}
	check := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ImportSpec:
			imported, ours := strings.CutPrefix(importPath(node), module)
			if ours && !slices.Contains(reached, imported) {
				reached = append(reached, imported)
			}
			if slices.ContainsFunc(importsBannedInCore, func(banned string) bool { return strings.HasPrefix(imported+"/", banned+"/") }) {
				t.Errorf("%s: the core may not import %s", positions.Position(node.Pos()), imported)
			}
		case *ast.GoStmt, *ast.ChanType:
			t.Errorf("%s: the core has one thread", positions.Position(node.Pos()))
		case *ast.SelectorExpr:
			if from, ok := node.X.(*ast.Ident); ok && from.Name == "time" && slices.Contains(clockFunctions, node.Sel.Name) {
				t.Errorf("%s: the core is told the time, and may not call time.%s", positions.Position(node.Pos()), node.Sel.Name)
			}
		}
		return true
	}
	for i := 0; i < len(reached); i++ {
		for _, file := range packages[reached[i]] {
			ast.Inspect(file, check)
		}
	}
	if !slices.Contains(reached, "target/cluster") {
		t.Errorf("only %v were checked", reached)
	}
}
