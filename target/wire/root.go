package wire

import (
	"bytes"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/firedrill/firedrill/target/document"
)

// Root is a document that stands in for the top of a database. Every name that it
// encodes, references included, lies under it, and it decodes no document that does not.
type Root struct {
	Database
	path string // empty, or with a slash at its end
}

// Under returns the root at a document's path, such as "runs/7".
func (d Database) Under(path string) Root { return Root{d, path + "/"} }

func (d Database) top() Root { return Root{Database: d} }

func (d Root) appendResource(dst []byte, name document.Name) []byte {
	dst = append(append(append(dst, d.Database...), "/documents/"...), d.path...)
	for len(name) > 0 {
		var segment document.Name
		segment, name = name.Cut()
		dst = append(append(dst, segment.ID()...), '/')
	}
	return dst[:len(dst)-1]
}

// Resource returns the full name of a document under d, or d's own.
func (d Root) Resource(name document.Name) string { return string(d.appendResource(nil, name)) }

func (d Root) appendName(dst []byte, number protowire.Number, name document.Name) []byte {
	return AppendMessage(dst, number, func(dst []byte) []byte { return d.appendResource(dst, name) })
}

// AppendInner appends the name, relative to d, of a document that a server has named.
func (d Root) AppendInner(dst document.Name, resource []byte) (document.Name, error) {
	path := resource
	for _, prefix := range []string{string(d.Database), "/documents/", d.path} {
		if len(path) <= len(prefix) || string(path[:len(prefix)]) != prefix {
			return dst, fmt.Errorf("the server returned %q, which is not under %s", resource, d.Resource(nil))
		}
		path = path[len(prefix):]
	}
	if bytes.Count(path, []byte("/"))%2 == 0 {
		return dst, fmt.Errorf("the server returned %q, which is not the name of a document", resource)
	}
	for segment := range bytes.SplitSeq(path, []byte("/")) {
		dst = dst.Append(segment)
	}
	return dst, nil
}
