package security

import (
	"slices"
	"strconv"
)

// expression is a node of a condition.
type expression struct {
	// operator is a symbol such as "&&", or one of the constants below.
	operator string
	name     string
	constant any
	operands []*expression
}

const (
	constant = "constant"
	variable = "variable"
	field    = "field"  // of its operand
	call     = "call"   // of a function of the file's, or a built-in one
	method   = "method" // of its first operand
	choice   = "choice"
	// opaque is whatever can never be settled without data: lists, maps, paths and indexing.
	opaque = "opaque"
)

// From the loosest to the tightest.
var binaryOperators = [][]string{{"||"}, {"&&"}, {"==", "!="}, {"is"}, {"in"}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"}}

var namedConstants = map[string]any{"true": true, "false": false, "null": null{}}

func (p *parser) expression() *expression {
	defer p.nest()()
	e := p.binary(0)
	if !p.accept("?") {
		return e
	}
	yes := p.expression()
	p.expect(":")
	return &expression{operator: choice, operands: []*expression{e, yes, p.expression()}}
}

func (p *parser) binary(level int) *expression {
	if level == len(binaryOperators) {
		return p.unary()
	}
	e := p.binary(level + 1)
	for slices.Contains(binaryOperators[level], p.token.text) {
		operator := p.token.text
		p.advance()
		e = &expression{operator: operator, operands: []*expression{e, p.binary(level + 1)}}
	}
	return e
}

func (p *parser) unary() *expression {
	defer p.nest()()
	if p.accept("!") {
		return &expression{operator: "!", operands: []*expression{p.unary()}}
	}
	if p.accept("-") {
		return &expression{operator: "-", operands: []*expression{{operator: constant, constant: 0.0}, p.unary()}}
	}
	for e := p.primary(); ; {
		switch {
		case p.accept("."):
			e = p.arguments(&expression{operator: field, name: p.name(), operands: []*expression{e}}, method)
		case p.accept("["):
			p.list("]", p.pair)
			e = &expression{operator: opaque}
		default:
			return e
		}
	}
}

// arguments turns e into a call of the given kind, if brackets follow it.
func (p *parser) arguments(e *expression, kind string) *expression {
	if p.accept("(") {
		e.operator = kind
		p.list(")", func() { e.operands = append(e.operands, p.expression()) })
	}
	return e
}

// pair reads an item of a list or a map, or the bounds of a range.
func (p *parser) pair() {
	if !p.at(":") {
		p.expression()
	}
	if p.accept(":") && !p.at("]") {
		p.expression()
	}
}

func (p *parser) primary() *expression {
	switch t := p.token; {
	case t.kind == number:
		p.advance()
		if value, err := strconv.ParseFloat(t.text, 64); err == nil {
			return &expression{operator: constant, constant: value}
		}
	case t.kind == quoted:
		p.advance()
		return &expression{operator: constant, constant: t.text[1 : len(t.text)-1]}
	case namedConstants[t.text] != nil:
		return &expression{operator: constant, constant: namedConstants[p.name()]}
	case t.kind == word:
		e := p.arguments(&expression{operator: variable, name: p.name()}, call)
		if t.text == "b" && p.token.kind == quoted { // bytes
			p.advance()
			break
		}
		return e
	case p.accept("("):
		defer p.expect(")")
		return p.expression()
	case p.accept("["):
		p.list("]", p.pair)
	case p.accept("{"):
		p.list("}", p.pair)
	case p.at("/"):
		p.path()
	default:
		p.fail("a value")
	}
	return &expression{operator: opaque}
}
