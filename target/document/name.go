package document

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Name is the path of a document or a collection, encoded so that names sort
// as bytes in Firestore's order: each segment is escaped and ends in a zero.
// The empty Name is the root of the database.
type Name []byte

// NameOf encodes a path such as "users/jeff". It does not check the segments.
func NameOf(path string) Name {
	var name Name
	for segment := range strings.SplitSeq(path, "/") {
		name = name.Append([]byte(segment))
	}
	return name
}

// Append adds a segment to n, in place as the built-in append does.
func (n Name) Append(segment []byte) Name { return appendTerminated(n, segment) }

// Split returns all but the last segment, and that segment, still encoded.
func (n Name) Split() (parent, last Name) {
	at := bytes.LastIndexByte(n[:len(n)-1], terminator) + 1
	return n[:at], n[at:]
}

// Cut returns the first segment, still encoded, and the rest.
func (n Name) Cut() (first, rest Name) {
	if at := bytes.IndexByte(n, terminator); at >= 0 {
		return n[:at+1], n[at+1:]
	}
	return n, nil
}

// AppendClosed appends n so that it sorts before every name that begins with
// it, whatever is appended next. CutName undoes it.
func AppendClosed(dst []byte, n Name) []byte {
	if len(n) > 0 { // spares a call for every entry of a root collection
		dst = append(dst, n...)
	}
	return append(dst, terminator)
}

// ID returns the last segment. It may share n's memory.
func (n Name) ID() []byte {
	_, last := n.Split()
	id, _, _ := cutTerminated(last)
	return id
}

// Segments decodes n. A last segment that was cut short ends in an ellipsis.
func (n Name) Segments() []string {
	var segments []string
	for len(n) > 0 {
		segment, rest, whole := cutTerminated(n)
		segments, n = append(segments, textOf(segment, whole)), rest
	}
	return segments
}

func (n Name) String() string { return strings.Join(n.Segments(), "/") }

// Size is the storage size of the name.
func (n Name) Size() int {
	size := len(n) + nameOverhead
	for rest := n; ; size-- {
		at := bytes.IndexByte(rest, escape)
		if at < 0 || at+2 > len(rest) {
			return size
		}
		rest = rest[at+2:]
	}
}

// Check reports the first of Firestore's rules for names that n breaks.
func (n Name) Check() error {
	segments := n.Segments()
	for _, segment := range segments {
		if err := CheckID(segment); err != nil {
			return err
		}
	}
	if len(segments) > 2*MaxCollectionDepth {
		return fmt.Errorf("subcollections nest at most %d deep", MaxCollectionDepth)
	}
	if n.Size() > MaxNameSize {
		return fmt.Errorf("a document name holds at most %d bytes", MaxNameSize)
	}
	return nil
}

// CheckID reports why id cannot be a collection ID or a document ID.
func CheckID(id string) error {
	switch {
	case id == "":
		return errors.New("an ID cannot be empty")
	case len(id) > MaxIDSize:
		return fmt.Errorf("an ID holds at most %d bytes, and this one has %d", MaxIDSize, len(id))
	case !utf8.ValidString(id):
		return fmt.Errorf("the ID %q is not valid UTF-8", id)
	case strings.Contains(id, "/"):
		return fmt.Errorf("the ID %q holds a slash", id)
	case id == "." || id == ".." || isReserved(id):
		return fmt.Errorf("the ID %q is reserved by Firestore", id)
	}
	return nil
}

func isReserved(s string) bool {
	return len(s) >= 4 && strings.HasPrefix(s, "__") && strings.HasSuffix(s, "__")
}
