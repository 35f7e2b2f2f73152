// Package outline is a scenario file as a tree that can be built, edited and written as YAML, with its comments.
package outline

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"

	"github.com/firedrill/firedrill/target/input"
)

// Node is a value, with its key if it is in a map.
type Node struct {
	// Position is where the value was read from, if it was.
	input.Position
	Key   string
	Kind  input.Kind
	Text  string
	Items []*Node
	// Comments is those written above it, or at the end of its first line.
	Comments []string
}

// Of makes a node of a string, a number, a bool or nil. A *Node stands for itself.
func Of(value any) *Node {
	switch value := value.(type) {
	case *Node:
		return value
	case string:
		return &Node{Kind: input.String, Text: value}
	case bool:
		return &Node{Kind: input.Bool, Text: strconv.FormatBool(value)}
	case int:
		return Of(int64(value))
	case int64:
		return &Node{Kind: input.Int, Text: strconv.FormatInt(value, 10)}
	case float64:
		if math.Abs(value) >= 1e15 {
			return &Node{Kind: input.Float, Text: strconv.FormatFloat(value, 'e', 3, 64)}
		}
		return &Node{Kind: input.Float, Text: strconv.FormatFloat(value, 'f', -1, 64)}
	}
	return &Node{}
}

// List makes a list.
func List(items ...any) *Node { return (&Node{Kind: input.List}).Add(items...) }

// Map makes a map of keys and values in turn.
func Map(pairs ...any) *Node {
	n := &Node{Kind: input.Map}
	for pair := range slices.Chunk(pairs, 2) {
		n.Set(pair[0].(string), pair[1])
	}
	return n
}

// Add appends to a list.
func (n *Node) Add(items ...any) *Node {
	for _, item := range items {
		n.Items = append(n.Items, Of(item))
	}
	return n
}

// Get returns the value under key, or nil.
func (n *Node) Get(key string) *Node {
	if n == nil || n.Kind != input.Map {
		return nil
	}
	for _, item := range slices.Backward(n.Items) {
		if item.Key == key {
			return item
		}
	}
	return nil
}

// Set puts a value under key, where the old one was or else last. The old one's comments go with it.
func (n *Node) Set(key string, value any) *Node {
	item := *Of(value)
	item.Key, n.Kind = key, input.Map
	if old := n.Get(key); old != nil {
		*old = item
	} else {
		n.Items = append(n.Items, &item)
	}
	return n
}

// Ensure returns the value under key, which it first makes empty if there is none.
func (n *Node) Ensure(key string) *Node {
	if n.Get(key) == nil {
		n.Set(key, Map())
	}
	return n.Get(key)
}

// Delete removes keys from a map.
func (n *Node) Delete(keys ...string) {
	n.Items = slices.DeleteFunc(n.Items, func(item *Node) bool { return slices.Contains(keys, item.Key) })
}

// Note adds a comment, unless it is empty.
func (n *Node) Note(comment string) *Node {
	if comment != "" && !slices.Contains(n.Comments, comment) {
		n.Comments = append(slices.Clip(n.Comments), comment)
	}
	return n
}

// Walk visits n and all inside it, in the file's order.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, item := range n.Items {
		item.Walk(visit)
	}
}

// Read returns a parsed file's tree, with its aliases written out. The comments come from text, if that is YAML.
func Read(root *input.Node, text []byte) *Node {
	r := reader{comments: lexer.Tokenize(strings.ReplaceAll(string(text), "\r\n", "\n"))}
	r.comments = slices.DeleteFunc(r.comments, func(t *token.Token) bool { return t.Type != token.CommentType })
	return r.node(root)
}

type reader struct{ comments token.Tokens }

func (r *reader) node(source *input.Node) *Node {
	n := &Node{Position: source.Position, Kind: source.Kind, Text: source.Text}
	for i, item := range source.Items {
		key, line := "", item.Line
		if source.Kind == input.Map {
			key, line = source.Keys[i].Text, source.Keys[i].Line
		}
		// The outermost thing that begins on a line takes the comments up to its end.
		var comments []string
		for ; len(r.comments) > 0 && r.comments[0].Position.Line <= line; r.comments = r.comments[1:] {
			comments = append(comments, strings.TrimPrefix(strings.TrimRight(r.comments[0].Value, " \t\n"), " "))
		}
		child := r.node(item)
		child.Key, child.Comments = key, comments
		n.Items = append(n.Items, child)
	}
	return n
}
