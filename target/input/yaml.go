package input

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// ParseYAML reads one YAML document, with its anchors and merge keys resolved.
func ParseYAML(file string, text []byte) (*Node, error) {
	if err := CheckText(file, text); err != nil {
		return nil, err
	}
	r := yamlReader{file: file, anchors: map[string]anchor{}}
	// The lexer counts a CRLF after a comment as two lines.
	tokens := lexer.Tokenize(string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))))
	if err := r.checkDepth(tokens); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, problemAt(r.at(syntax.GetToken()), "not valid YAML: %s", syntax.GetMessage())
	} else if err != nil {
		return nil, problemAt(Position{File: file}, "not valid YAML: %v", err)
	}
	var body ast.Node
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if body != nil {
			return nil, problemAt(r.at(doc.Body.GetToken()), "a second YAML document starts here; a file holds one")
		}
		body = doc.Body
	}
	if body == nil {
		return nil, problemAt(Position{file, 1, 1}, "the file holds only comments")
	}
	return r.node(body, 0)
}

type yamlReader struct {
	file    string
	anchors map[string]anchor
	nodes   int
}

type anchor struct {
	node  *Node
	nodes int
}

func (r *yamlReader) at(t *token.Token) Position {
	if t == nil {
		return Position{File: r.file}
	}
	return Position{r.file, t.Position.Line, t.Position.Column}
}

// checkDepth runs before the parser, whose memory grows with the square of the depth.
func (r *yamlReader) checkDepth(tokens token.Tokens) error {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > MaxDepth {
			return tooDeep(r.at(t))
		}
	}
	return nil
}

var exponentForm = regexp.MustCompile(`^[-+]?[0-9]+[eE][-+]?[0-9]+$`)

func (r *yamlReader) node(source ast.Node, depth int) (*Node, error) {
	if source == nil {
		return &Node{Position: Position{File: r.file}}, nil
	}
	node := &Node{Position: r.at(source.GetToken())}
	if r.nodes++; depth > MaxDepth {
		return nil, tooDeep(node.Position)
	}
	switch source := source.(type) {
	case *ast.NullNode:
	case *ast.BoolNode:
		node.Kind, node.Text = Bool, strconv.FormatBool(source.Value)
	case *ast.IntegerNode:
		node.Kind, node.Text = Int, fmt.Sprint(source.Value)
		if digits := source.Token.Value; len(digits) > 1 && digits[0] == '0' && digits[1] <= '9' {
			node.Text = digits // 010 is ten, as in YAML 1.2
		}
	case *ast.FloatNode, *ast.InfinityNode, *ast.NanNode:
		node.Kind, node.Text = Float, fmt.Sprint(source.(ast.ScalarNode).GetValue())
	case *ast.StringNode:
		node.Kind, node.Text = String, source.Value
		if source.Token.Type == token.StringType && exponentForm.MatchString(source.Value) {
			node.Kind = Float
		}
	case *ast.LiteralNode:
		node.Kind, node.Text = String, source.Value.Value
	case *ast.SequenceNode:
		node.Kind = List
		for _, value := range source.Values {
			item, err := r.node(value, depth+1)
			if err != nil {
				return nil, err
			}
			node.Items = append(node.Items, item)
		}
	case *ast.MappingNode:
		return r.mapping(node, source, depth)
	case *ast.AnchorNode:
		before := r.nodes
		value, err := r.node(source.Value, depth)
		r.anchors[source.Name.GetToken().Value] = anchor{value, r.nodes - before}
		return value, err
	case *ast.AliasNode:
		return r.alias(source.Value.GetToken().Value, node.Position)
	default:
		return nil, problemAt(node.Position, "YAML's %s syntax is not supported; quote the text if it is meant literally", source.Type().YAMLName())
	}
	return node, nil
}

func (r *yamlReader) alias(name string, at Position) (*Node, error) {
	anchor, ok := r.anchors[name]
	if !ok {
		return nil, problemAt(at, "no anchor named %q comes before this alias", name)
	}
	if r.nodes += anchor.nodes; r.nodes > MaxNodes {
		return nil, problemAt(at, "aliases expand to more than %d values", MaxNodes)
	}
	return anchor.node, nil
}

func (r *yamlReader) mapping(node *Node, source *ast.MappingNode, depth int) (*Node, error) {
	node.Kind = Map
	var merged []*Node
	for _, pair := range source.Values {
		value, err := r.node(pair.Value, depth+1)
		if err != nil {
			return nil, err
		}
		switch key := pair.Key.GetToken(); {
		case !pair.Key.IsMergeKey():
			node.Keys = append(node.Keys, &Node{Position: r.at(key), Kind: String, Text: key.Value})
			node.Items = append(node.Items, value)
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	if len(node.Keys) > 0 && !source.IsFlowStyle {
		node.Position = node.Keys[0].Position
	}
	return node, merge(node, merged)
}

// merge adds to node the keys that it lacks, from the first map that has each.
func merge(node *Node, maps []*Node) error {
	if len(maps) == 0 {
		return nil
	}
	present := map[string]bool{}
	for _, key := range node.Keys {
		present[key.Text] = true
	}
	for _, other := range maps {
		if other.Kind != Map {
			return problemAt(other.Position, "<< merges maps, not %s", other)
		}
		for i, key := range other.Keys {
			if !present[key.Text] {
				present[key.Text] = true
				node.Keys, node.Items = append(node.Keys, key), append(node.Items, other.Items[i])
			}
		}
	}
	return nil
}
