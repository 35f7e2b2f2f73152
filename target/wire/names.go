package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/firedrill/firedrill/target/document"
)

// Database is a resource name such as "projects/demo/databases/(default)".
type Database string

// DatabaseOf returns a project's database.
func DatabaseOf(project, id string) Database {
	return Database("projects/" + project + "/databases/" + id)
}

// IDs returns the project's ID and the database's.
func (d Database) IDs() (project, id string) {
	project, id, _ = strings.Cut(strings.TrimPrefix(string(d), "projects/"), "/databases/")
	return project, id
}

// Split divides a resource name into its database and the path, if any, after "/documents/".
func Split(resource string) (d Database, path string, err error) {
	rest, ok := strings.CutPrefix(resource, "projects/")
	project, rest, _ := strings.Cut(rest, "/")
	rest, named := strings.CutPrefix(rest, "databases/")
	id, rest, more := strings.Cut(rest, "/")
	table, path, below := strings.Cut(rest, "/")
	if !ok || !named || project == "" || id == "" || more && table != "documents" || below && path == "" {
		return "", "", fmt.Errorf("%q is not of the form projects/PROJECT/databases/DATABASE/documents/PATH", resource)
	}
	return Database(resource[:len("projects//databases/")+len(project)+len(id)]), path, nil
}

// Parent reads the name of a document, or of the database's root.
func Parent(resource string) (Database, document.Name, error) {
	d, path, err := Split(resource)
	if err != nil || path == "" {
		return d, nil, err
	}
	name, err := AppendName(make(document.Name, 0, len(path)+1), path)
	if err != nil {
		return d, nil, fmt.Errorf("the name %q is not valid: %w", resource, err)
	}
	return d, name, nil
}

// InvalidID is the error for a name with an ID that Firestore refuses.
type InvalidID struct {
	Collection, ID string
	error
}

var errCollection = errors.New("it is the name of a collection, not of a document")

// AppendName appends the name of the document at a path such as "users/jeff" to an empty name.
func AppendName(name document.Name, path string) (document.Name, error) {
	var collection, id string
	segments := 0
	for segment := range strings.SplitSeq(path, "/") {
		if err := document.CheckID(segment); err != nil {
			return nil, &InvalidID{cmp.Or(collection, segment), segment, err}
		}
		if segments++; segments%2 == 0 {
			id = segment
		} else if segments > 1 && segments == strings.Count(path, "/")+1 { // as an ID with a slash in it leaves
			return nil, &InvalidID{collection, id + "/" + segment, errCollection}
		} else {
			collection = segment
		}
		name = name.Append([]byte(segment))
	}
	switch {
	case segments == 1:
		return nil, errCollection
	case segments > 2*document.MaxCollectionDepth || len(name) > document.MaxIDSize:
		return name, name.Check()
	}
	return name, nil
}

// Document reads the name of a document.
func Document(resource string) (Database, document.Name, error) {
	d, name, err := Parent(resource)
	if err == nil && len(name) == 0 {
		err = fmt.Errorf("%q is not the name of a document", resource)
	}
	return d, name, err
}

// Name reads the name of a document that must be in d.
func (d Database) Name(resource string) (document.Name, error) {
	in, name, err := Document(resource)
	if err == nil && in != d {
		err = fmt.Errorf("the document %q is not in the database %q", resource, d)
	}
	return name, err
}

// Resource returns the full name of a document in d.
func (d Database) Resource(name document.Name) string {
	var resource strings.Builder
	resource.Grow(len(d) + len("/documents") + len(name))
	resource.WriteString(string(d))
	resource.WriteString("/documents")
	for len(name) > 0 {
		var segment document.Name
		segment, name = name.Cut()
		resource.WriteByte('/')
		resource.Write(segment.ID())
	}
	return resource.String()
}

// Paths reads field paths.
func Paths(texts []string) ([]document.FieldPath, error) {
	paths := make([]document.FieldPath, len(texts))
	for i, text := range texts {
		var err error
		if paths[i], err = Path(text); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Path reads a field path.
func Path(text string) (document.FieldPath, error) {
	if len(text) > document.MaxFieldNameSize {
		return nil, fmt.Errorf("a field path holds at most %d bytes", document.MaxFieldNameSize)
	}
	path, err := document.ParseFieldPath(text)
	if len(path) > document.MaxNesting+1 {
		return nil, errTooDeep
	}
	for i := 0; err == nil && i < len(path) && !path.IsName(); i++ {
		err = document.CheckFieldName(path[i])
	}
	return path, err
}
