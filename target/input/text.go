package input

import (
	"bytes"
	"io"
	"sort"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decoded returns text as UTF-8, whichever byte order mark it has.
func Decoded(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}

// EncodeLike undoes Decoded: it gives text the encoding that original has.
func EncodeLike(original, text []byte) ([]byte, error) {
	for mark, as := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(original, []byte(mark)) {
			return as.NewEncoder().Bytes(text)
		}
	}
	return text, nil
}

// Lines finds the position of a byte in a file.
type Lines struct {
	file   string
	starts []int
}

// LinesOf finds the lines of a file's text.
func LinesOf(file string, text []byte) Lines {
	starts := []int{0}
	for offset, c := range text {
		if c == '\n' {
			starts = append(starts, offset+1)
		}
	}
	return Lines{file, starts}
}

// At returns the position of the byte at an offset.
func (l Lines) At(offset int) Position {
	line := sort.SearchInts(l.starts, offset+1)
	return Position{l.file, line, offset - l.starts[line-1] + 1}
}

// CheckText refuses bytes that a parser would misread or report obscurely.
func CheckText(file string, text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return problemAt(Position{file, 1, 1}, "the file is empty")
	}
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRune(text[offset:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return problemAt(LinesOf(file, text).At(offset), "this is not UTF-8 text, nor UTF-16 with a byte order mark; save the file as UTF-8")
		}
		offset += size
	}
	return nil
}

func tooDeep(at Position) error { return problemAt(at, "nested more than %d levels deep", MaxDepth) }
