// Package security reads Firestore's security rules, and works out what they
// allow to people who have no claim to the data.
package security

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/target/input"
)

// Rules is what a rules file says about Firestore.
type Rules struct {
	Allows []*Allow
	// Services is the names of all that the file has rules for.
	Services []string
}

// Firestore is the service whose rules are kept.
const Firestore = "cloud.firestore"

// Allow is one allow statement.
type Allow struct {
	input.Position
	// Path is the segments of the matches around it, as in ["users", "{id}"], below the database's documents.
	Path []string
	// Methods has read and write spelled out.
	Methods []string

	condition *expression // nil if there is none
	block     *block
}

// block is the file, a service or a match.
type block struct {
	outer     *block
	path      []string
	functions map[string]*function
}

type function struct {
	parameters []string
	lets       []binding
	result     *expression
	block      *block
}

type binding struct {
	name  string
	value *expression
}

var methods = map[string][]string{
	"read": {"get", "list"}, "get": {"get"}, "list": {"list"},
	"write": {"create", "update", "delete"}, "create": {"create"}, "update": {"update"}, "delete": {"delete"},
}

// maxAllows bounds the time that a file can take.
const maxAllows = 10_000

// parser keeps its first error, and from then on sees only the end of the file.
type parser struct {
	text   []byte
	lines  input.Lines
	offset int
	token  token
	depth  int
	err    error
	rules  Rules
}

// ReadFile reads a rules file.
func ReadFile(path string) (*Rules, error) {
	text, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse reads the text of the named file. Rules for other services, such as Cloud Storage, are checked and left out.
func Parse(file string, text []byte) (*Rules, error) {
	if err := input.CheckText(file, text); err != nil {
		return nil, err
	}
	p := &parser{text: text, lines: input.LinesOf(file, text)}
	top := &block{functions: map[string]*function{}}
	for p.advance(); p.token.kind != endOfFile; {
		switch {
		case p.accept("rules_version"):
			p.expect("=")
			p.expression()
		case p.accept("function"):
			p.function(top)
		case p.accept("service"):
			p.service(top)
		case !p.accept(";"):
			p.fail(`"service"`)
		}
	}
	return &p.rules, p.err
}

func (p *parser) service(top *block) {
	name, before := p.name(), len(p.rules.Allows)
	for p.accept(".") {
		name += "." + p.name()
	}
	p.rules.Services = append(p.rules.Services, name)
	if p.block(top, nil); name != Firestore {
		p.rules.Allows = p.rules.Allows[:before]
	}
}

func (p *parser) block(outer *block, path []string) {
	defer p.nest()()
	b := &block{outer: outer, path: slices.Concat(outer.path, path), functions: map[string]*function{}}
	for p.expect("{"); p.err == nil && !p.accept("}"); {
		switch {
		case p.accept("match"):
			p.block(b, p.path())
		case p.accept("function"):
			p.function(b)
		case p.at("allow"):
			p.allow(b)
		case !p.accept(";"):
			p.fail(`"match", "allow", "function" or "}"`)
		}
	}
}

func (p *parser) allow(b *block) {
	allow := &Allow{Position: p.lines.At(p.token.offset), Path: b.path, block: b}
	if len(b.path) >= 3 && b.path[0] == "databases" && b.path[2] == "documents" {
		allow.Path = b.path[3:]
	} else if at := slices.IndexFunc(b.path, isRecursive); at >= 0 && at < 3 && (at == 0 || b.path[0] == "databases") {
		allow.Path = b.path[at:]
	}
	if p.advance(); len(p.rules.Allows) == maxAllows {
		p.failAt(p.token.offset, fmt.Sprintf("the file has more than the limit of %d allow statements", maxAllows))
	}
	for more := true; more; more = p.accept(",") {
		if methods[p.token.text] == nil {
			p.fail("read, write, get, list, create, update or delete")
		}
		allow.Methods = append(allow.Methods, methods[p.name()]...)
	}
	if p.accept(":") {
		p.expect("if")
		allow.condition = p.expression()
	}
	p.rules.Allows = append(p.rules.Allows, allow)
}

func (p *parser) function(b *block) {
	name, f := p.name(), &function{block: b}
	p.expect("(")
	p.list(")", func() { f.parameters = append(f.parameters, p.name()) })
	for p.expect("{"); p.accept("let"); p.accept(";") {
		let := binding{name: p.name()}
		p.expect("=")
		let.value = p.expression()
		f.lets = append(f.lets, let)
	}
	p.expect("return")
	f.result = p.expression()
	p.accept(";")
	p.expect("}")
	b.functions[name] = f
}

// list reads items between commas, and the symbol that closes them.
func (p *parser) list(closing string, item func()) {
	for p.err == nil && !p.at(closing) {
		if item(); !p.accept(",") {
			break
		}
	}
	p.expect(closing)
}

// nest counts a level, and returns the function that leaves it.
func (p *parser) nest() func() {
	if p.depth++; p.depth > input.MaxDepth {
		p.failAt(p.token.offset, fmt.Sprintf("nested more than %d levels deep", input.MaxDepth))
	}
	return func() { p.depth-- }
}

func (p *parser) at(text string) bool { return p.token.text == text }

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(fmt.Sprintf("%q", text))
	}
}

func (p *parser) name() string {
	name := p.token.text
	if p.token.kind != word {
		p.fail("a name")
	}
	p.advance()
	return name
}

func (p *parser) fail(expected string) {
	found := fmt.Sprintf("%.40q", p.token.text)
	if p.token.kind == endOfFile {
		found = "the end of the file"
	}
	p.failAt(p.token.offset, "not valid security rules: expected "+expected+", found "+found)
}

func (p *parser) failAt(offset int, message string) {
	if p.err == nil {
		p.err = input.Problems{{Position: p.lines.At(offset), Message: message}}
	}
	p.offset, p.token = len(p.text), token{offset: len(p.text)}
}
