package traffic

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/klauspost/compress/gzip"

	"github.com/firedrill/firedrill/target/input"
)

const (
	headSize = 64 << 10
	// maxRecord is above a document of 1 MiB, however it is escaped.
	maxRecord = 16 << 20
)

type readCloser struct {
	io.Reader
	io.Closer
}

// openUnpacked opens a file that may be gzipped.
func openUnpacked(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.Join(fmt.Errorf("%s is a folder; name the files in it", path), file.Close())
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, errors.Join(fmt.Errorf("%s is not a file; a pipe must be saved to one first", path), file.Close())
	}
	in := bufio.NewReaderSize(file, headSize)
	if magic, _ := in.Peek(2); string(magic) != "\x1f\x8b" {
		return readCloser{in, file}, nil
	}
	unpacked, err := gzip.NewReader(in)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s is damaged: %w", path, err), file.Close())
	}
	return readCloser{unpacked, file}, nil
}

// Head returns the start of a file, unpacked and as UTF-8.
func Head(path string) ([]byte, error) {
	file, err := openUnpacked(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(input.Decoded(file), headSize)) // whoever reads it all meets any error again
	return head, nil
}

var logKey = regexp.MustCompile(`"protoPayload"\s*:|(?i)"op"\s*:\s*"(create|set|update|delete|get)"`)

// IsLog reports whether a file that begins with head is an audit log or an access log.
func IsLog(head []byte) bool { return logKey.Match(head) }

// A file is in JSON Lines unless it is an array, or its first object is spread over lines.
var notLines = regexp.MustCompile(`^(\s|//.*\n|#.*\n)*(\[\s*[{\]]|\{\s*\n)`)

// records finds the JSON objects in a log.
type records struct {
	*bufio.Scanner
	// line is where the last one began, and next where the scan has come to.
	line, next int
	scanned    int64
}

func newRecords(text io.Reader) *records {
	in := bufio.NewReaderSize(text, headSize)
	head, _ := in.Peek(headSize)
	r := &records{Scanner: bufio.NewScanner(in), next: 1}
	r.Buffer(make([]byte, 1<<20), maxRecord)
	if r.Split(r.splitLines); notLines.Match(head) {
		r.Split(r.splitObjects)
	}
	return r
}

func (r *records) splitLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if advance, token, err = bufio.ScanLines(data, atEOF); advance > 0 {
		r.line, r.next, r.scanned = r.next, r.next+1, r.scanned+int64(advance)
	}
	if token = bytes.TrimSpace(token); advance > 0 && (len(token) == 0 || token[0] == '#' || token[0] == '/') {
		token = []byte{}
	}
	return advance, bytes.TrimSuffix(token, []byte(",")), err
}

// splitObjects passes over whatever lies between objects. Like splitLines it gives an empty token for that.
func (r *records) splitObjects(data []byte, atEOF bool) (advance int, token []byte, err error) {
	switch start := bytes.IndexAny(data, "{/#"); {
	case len(data) == 0:
	case start < 0:
		advance, token = len(data), []byte{}
	case data[start] != '{':
		if end := bytes.IndexByte(data[start:], '\n'); end >= 0 || atEOF {
			advance, token = start+max(end, 1), []byte{}
		}
	default:
		length := objectLength(data[start:])
		if length < 0 && !atEOF {
			return 0, nil, nil
		} else if length < 0 {
			length = len(data) - start
		}
		advance, token = start+length, data[start:start+length]
		r.line = r.next + bytes.Count(data[:start], []byte("\n"))
	}
	r.next, r.scanned = r.next+bytes.Count(data[:advance], []byte("\n")), r.scanned+int64(advance)
	return advance, token, nil
}

// objectLength returns that of the object with which data begins, or -1 if it does not end there.
func objectLength(data []byte) int {
	for i, depth := 0, 0; i < len(data); i++ {
		switch data[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		}
	}
	return -1
}
