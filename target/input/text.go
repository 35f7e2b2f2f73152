package input

import (
	"bytes"
	"sort"
	"unicode/utf8"
)

// lines finds the position of a byte in a file.
type lines struct {
	file   string
	starts []int
}

func linesOf(file string, text []byte) lines {
	starts := []int{0}
	for offset, c := range text {
		if c == '\n' {
			starts = append(starts, offset+1)
		}
	}
	return lines{file, starts}
}

func (l lines) at(offset int) Position {
	line := sort.SearchInts(l.starts, offset+1)
	return Position{l.file, line, offset - l.starts[line-1] + 1}
}

// checkText refuses bytes that a parser would misread or report obscurely.
func checkText(file string, text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return problemAt(Position{file, 1, 1}, "the file is empty")
	}
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRune(text[offset:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return problemAt(linesOf(file, text).at(offset), "this is not UTF-8 text, nor UTF-16 with a byte order mark; save the file as UTF-8")
		}
		offset += size
	}
	return nil
}

func tooDeep(at Position) error { return problemAt(at, "nested more than %d levels deep", MaxDepth) }
