// Package input reads the YAML and JSON files that users write into one tree
// with positions, and gathers every problem found in it.
package input

import (
	"fmt"
	"io"
	"os"
)

// Limits on an input file, all far above what people write.
const (
	MaxFileSize = 4 << 20
	MaxDepth    = 100
	MaxNodes    = 1_000_000 // counted with YAML aliases expanded
)

// Position is a place in a file. Line and Column count from 1; 0 is unknown.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	if p.Column == 0 {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Kind is the type of a Node.
type Kind uint8

// The kinds of node.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
)

// Node is a value in a file.
type Node struct {
	Position
	Kind  Kind
	Text  string  // of a scalar; a number is in the form that strconv reads
	Keys  []*Node // of a Map, in the file's order
	Items []*Node // of a List, or the value for each of Keys
	// TrailingComma is where a List or a Map in JSON has a comma after its last item.
	TrailingComma *Position
}

// Get returns the value under key, or nil. As in JavaScript, the last one wins.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	for i := len(n.Keys) - 1; i >= 0; i-- {
		if n.Keys[i].Text == key {
			return n.Items[i]
		}
	}
	return nil
}

// Is reports whether n is present and of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// String describes n in a message.
func (n *Node) String() string {
	switch n.Kind {
	case Null:
		return "nothing"
	case List:
		return "a list"
	case Map:
		return "a map"
	case String:
		return fmt.Sprintf("%.60q", n.Text)
	default:
		return n.Text
	}
}

// ReadFile returns a file's text as UTF-8, whichever byte order mark it has.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(Decoded(file), MaxFileSize+1))
	if len(text) > MaxFileSize {
		return nil, problemAt(Position{File: path}, "the file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	return text, err
}
