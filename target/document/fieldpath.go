package document

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// FieldPath leads through maps to a field: one name for each level.
type FieldPath []string

// NameField is the field path that stands for a document's own name.
const NameField = "__name__"

// ParseFieldPath reads names joined by dots. A name in backticks may hold
// anything, with a backslash before a backtick or a backslash.
func ParseFieldPath(text string) (FieldPath, error) {
	var path FieldPath
	for rest := text; ; rest = rest[1:] {
		name, after, err := cutFieldName(rest)
		if err != nil {
			return nil, fmt.Errorf("field path %q: %w", text, err)
		}
		if path, rest = append(path, name), after; rest == "" {
			return path, nil
		}
	}
}

// cutFieldName returns the first name and what follows, from the dot on.
func cutFieldName(text string) (name, rest string, err error) {
	if !strings.HasPrefix(text, "`") {
		name, _, _ = strings.Cut(text, ".")
		if name == "" || strings.Contains(name, "`") {
			return "", "", errors.New("expected a name, or a name in backticks, between the dots")
		}
		return name, text[len(name):], nil
	}
	var quoted []byte
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '`':
			if rest = text[i+1:]; len(quoted) == 0 || rest != "" && rest[0] != '.' {
				return "", "", errors.New("backticks must enclose one whole name")
			}
			return string(quoted), rest, nil
		case text[i] == '\\' && i+1 < len(text):
			i++
		}
		quoted = append(quoted, text[i])
	}
	return "", "", errors.New("a backtick is not closed")
}

var backtickEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`")

// String returns the form that Firestore's API and index files use.
func (p FieldPath) String() string { return string(p.Append(nil)) }

// Append appends what String returns.
func (p FieldPath) Append(dst []byte) []byte {
	for i, name := range p {
		if i > 0 {
			dst = append(dst, '.')
		}
		if !isBare(name) {
			name = "`" + backtickEscaper.Replace(name) + "`"
		}
		dst = append(dst, name...)
	}
	return dst
}

// IsName reports whether p is the document's name rather than a field.
func (p FieldPath) IsName() bool { return len(p) == 1 && p[0] == NameField }

// HasPrefix reports whether p is outer, or lies inside it.
func (p FieldPath) HasPrefix(outer FieldPath) bool {
	return len(p) >= len(outer) && slices.Equal(p[:len(outer)], outer)
}

func isBare(name string) bool {
	for i, c := range []byte(name) {
		letter := c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}

// CheckFieldName reports why name cannot be the name of a field.
func CheckFieldName(name string) error {
	switch {
	case name == "":
		return errors.New("a field name cannot be empty")
	case len(name) > MaxFieldNameSize:
		return fmt.Errorf("a field name holds at most %d bytes, and this one has %d", MaxFieldNameSize, len(name))
	case !utf8.ValidString(name):
		return fmt.Errorf("the field name %q is not valid UTF-8", name)
	case isReserved(name):
		return fmt.Errorf("the field name %q is reserved by Firestore", name)
	}
	return nil
}
