package document

import (
	"bytes"
	"encoding/binary"
)

// Valid reports whether bytes from outside, such as a file's, are one well-formed value.
func (v Value) Valid() bool { return len(v) > 0 && validWidth(v, 0) == len(v) }

// Valid reports whether bytes from outside are well-formed fields.
func (f Fields) Valid() bool { return f.valid(0) }

// Valid reports whether bytes from outside are a name of whole segments, none empty.
func (n Name) Valid() bool { return n.depth() >= 0 }

// IsDocumentOrRoot reports whether bytes from outside are a valid name, and not a collection's.
func (n Name) IsDocumentOrRoot() bool { return n.depth()%2 == 0 }

// depth is the number of segments, or -1 if the name is not valid.
func (n Name) depth() (segments int) {
	for ; len(n) > 0; segments++ {
		end := bytes.IndexByte(n, terminator)
		if end <= 0 {
			return -1
		}
		n = n[end+1:]
	}
	return segments
}

func (f Fields) valid(depth int) bool {
	for previous := []byte(nil); len(f) > 0; {
		if len(f) < 2 {
			return false
		}
		start := 2 + int(binary.LittleEndian.Uint16(f))
		if start >= len(f) || bytes.Compare(f[2:start], previous) <= 0 {
			return false
		}
		width := validWidth(f[start:], depth)
		if width < 0 {
			return false
		}
		previous, f = f[2:start], f[start+width:]
	}
	return true
}

// validWidth returns the length of the first value in b, or -1.
func validWidth(b []byte, depth int) int {
	// An operand may be an array of the deepest values.
	if b[0] < byte(Null) || b[0] > byte(Map) || depth > MaxNesting+1 || fixedWidth[b[0]] == 0 && len(b) < headerLen || width(b) > len(b) {
		return -1
	}
	v, ok := Value(b[:width(b)]), true
	switch v.Kind() {
	case Reference:
		ok = len(v.Bytes()) > 0 && Name(v.Bytes()).Valid()
	case Vector:
		ok = len(v.Bytes())%8 == 0 && v.Dimensions() <= MaxDimensions
	case Map:
		ok = v.Fields().valid(depth + 1)
	case Array:
		for rest := v.Elements(); ok && len(rest) > 0; {
			n := validWidth(rest, depth+1)
			ok, rest = n > 0, rest[max(n, 0):]
		}
	}
	if !ok {
		return -1
	}
	return len(v)
}
