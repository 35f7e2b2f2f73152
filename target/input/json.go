package input

import (
	"bytes"
	"regexp"
	"strconv"

	"github.com/tailscale/hujson"
)

var hujsonError = regexp.MustCompile(`(?s)^hujson: line (\d+), column (\d+): (.*)`)

// ParseJSON reads JSON, with comments and trailing commas.
func ParseJSON(file string, text []byte) (*Node, error) {
	if err := CheckText(file, text); err != nil {
		return nil, err
	}
	if offset := tooDeepAt(text); offset >= 0 {
		return nil, tooDeep(LinesOf(file, text).At(offset))
	}
	// The newline ends a comment on the last line.
	root, err := hujson.Parse(append(text[:len(text):len(text)], '\n'))
	if err != nil {
		at, message := Position{File: file}, err.Error()
		if match := hujsonError.FindStringSubmatch(message); match != nil {
			at.Line, _ = strconv.Atoi(match[1])
			at.Column, _ = strconv.Atoi(match[2])
			message = match[3]
		}
		if end := LinesOf(file, text).At(len(bytes.TrimRight(text, " \t\r\n"))); at.Line > end.Line {
			at = end
		}
		return nil, problemAt(at, "not valid JSON: %.200s", message)
	}
	return jsonNode(&root, LinesOf(file, text)), nil
}

// tooDeepAt returns the offset of the first bracket past MaxDepth, or -1. The parser has no such limit, and would run out of stack.
func tooDeepAt(text []byte) int {
	skipTo := func(from int, end string) int {
		before, _, _ := bytes.Cut(text[from:], []byte(end))
		return from + len(before) + len(end) - 1
	}
	for i, depth := 0, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '[' || c == '{':
			if depth++; depth > MaxDepth {
				return i
			}
		case c == ']' || c == '}':
			depth--
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case c == '/' && bytes.HasPrefix(text[i:], []byte("//")):
			i = skipTo(i, "\n")
		case c == '/' && bytes.HasPrefix(text[i:], []byte("/*")):
			i = skipTo(i+2, "*/")
		}
	}
	return -1
}

func jsonNode(value *hujson.Value, lines Lines) *Node {
	node := &Node{Position: lines.At(value.StartOffset)}
	var items []*hujson.Value
	switch value := value.Value.(type) {
	case hujson.Literal:
		node.Kind, node.Text = jsonKind(value), value.String()
	case *hujson.Array:
		node.Kind = List
		for i := range value.Elements {
			items = append(items, &value.Elements[i])
		}
	case *hujson.Object:
		node.Kind = Map
		for i := range value.Members {
			member := &value.Members[i]
			name, _ := member.Name.Value.(hujson.Literal)
			node.Keys = append(node.Keys, &Node{Position: lines.At(member.Name.StartOffset), Kind: String, Text: name.String()})
			items = append(items, &member.Value)
		}
	}
	// The parser gives the last item something after it, if only nothing, when a comma follows.
	if last := len(items) - 1; last >= 0 && items[last].AfterExtra != nil {
		node.TrailingComma = new(lines.At(items[last].EndOffset + len(items[last].AfterExtra)))
	}
	for _, item := range items {
		node.Items = append(node.Items, jsonNode(item, lines))
	}
	return node
}

func jsonKind(literal hujson.Literal) Kind {
	switch literal.Kind() {
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	}
	if _, err := strconv.ParseInt(string(literal), 10, 64); err == nil {
		return Int
	}
	return Float
}
