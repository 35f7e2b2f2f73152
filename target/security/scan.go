package security

import (
	"bytes"
	"regexp"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	word
	number
	quoted
	symbol
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

// The groups are in the order of the kinds.
var tokenPattern = regexp.MustCompile(`^(?:([\pL_][\pL\pN_]*)|(0[xX][[:xdigit:]]+|\d*\.?\d+(?:[eE][-+]?\d+)?)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|(&&|\|\||[=!<>]=|(?s:.)))`)

// advance reads the token at p.offset into p.token.
func (p *parser) advance() {
	p.skipSpace()
	p.token = token{offset: p.offset}
	match := tokenPattern.FindSubmatchIndex(p.text[p.offset:])
	for kind := word; match != nil && kind <= symbol; kind++ {
		if match[2*kind] >= 0 {
			p.token.kind, p.token.text = kind, string(p.text[p.offset:p.offset+match[1]])
		}
	}
	p.offset += len(p.token.text)
}

func (p *parser) skipSpace() {
	for {
		rest := bytes.TrimLeft(p.text[p.offset:], " \t\r\n\f\u00a0")
		p.offset = len(p.text) - len(rest)
		switch {
		case bytes.HasPrefix(rest, []byte("//")):
			line, _, _ := bytes.Cut(rest, []byte("\n"))
			p.offset += len(line)
		case bytes.HasPrefix(rest, []byte("/*")):
			comment, _, closed := bytes.Cut(rest[2:], []byte("*/"))
			if !closed {
				p.failAt(p.offset, "this comment is not closed")
				return
			}
			p.offset += len(comment) + len("/**/")
		default:
			return
		}
	}
}

// One segment of a path: a wildcard, the start of an expression, or plain text such as (default).
var segmentPattern = regexp.MustCompile(`^/(\{[^{}/]*\}|\$\(|(?:[^\s/{}()\[\],;*$]|\(\w+\))+)`)

// path reads a path whose first slash is the current token. Paths have no tokens of their own: a segment may hold nearly anything.
func (p *parser) path() (segments []string) {
	for p.offset = p.token.offset; p.err == nil; {
		match := segmentPattern.FindSubmatch(p.text[p.offset:])
		if match == nil {
			break
		}
		p.offset += len(match[0])
		if segments = append(segments, string(match[1])); string(match[1]) == "$(" {
			p.advance()
			p.expression()
			if !p.at(")") { // not accepted, since the path may go on right after it
				p.fail(`")"`)
			}
		}
	}
	if len(segments) == 0 {
		p.fail("a path")
	}
	p.advance()
	return segments
}
