package index

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/firedrill/firedrill/target/input"
)

// Edit is a change to an index file.
type Edit struct {
	Add []Definition
	// Set is overrides that take the place of any on the same field.
	Set []Override
	// Remove is where the entries to take out are.
	Remove []input.Position
}

// Join returns an edit that does both. Where they set one field, the later wins.
func (e Edit) Join(later Edit) Edit {
	return Edit{slices.Concat(e.Add, later.Add), slices.Concat(e.Set, later.Set), slices.Concat(e.Remove, later.Remove)}
}

// Empty reports whether the edit does nothing.
func (e Edit) Empty() bool { return len(e.Add)+len(e.Set)+len(e.Remove) == 0 }

// Apply edits the text of the named file. It keeps every comment, and the order and
// layout of all that it does not change.
func (e Edit) Apply(file string, text []byte) ([]byte, error) {
	tree, err := input.ParseJSON(file, text)
	if err != nil {
		return nil, err
	}
	config := Read(&input.Checker{}, tree) // entries that are wrong are left as they are
	// The newline ends a comment on the last line.
	root, err := hujson.Parse(append(slices.Clip(text), '\n'))
	object, ok := root.Value.(*hujson.Object)
	if err != nil || !ok || member(object, "result") != nil && member(object, "status") != nil {
		return nil, errors.New(file + " is a listing, not a file to deploy, so it cannot be fixed")
	}
	w := newWriter(file, text, object)
	for _, key := range []string{"indexes", "fieldOverrides"} {
		if value := member(object, key); value != nil {
			remove(value, func(item *hujson.Value) bool { return slices.Contains(e.Remove, w.at(item)) })
		}
	}
	for _, definition := range config.With(e.Add).Composites[len(config.Composites):] {
		w.add(w.list(object, "indexes"), 2, definition.JSON())
	}
	for i, override := range e.Set {
		if (&Config{Overrides: e.Set}).Override(override.Collection, override.Path) == &e.Set[i] {
			w.set(w.list(object, "fieldOverrides"), config.Override(override.Collection, override.Path), override)
		}
	}
	edited := root.Pack()
	edited = edited[:len(edited)-1]
	if crlf := []byte("\r\n"); w.newline == "\r\n" && bytes.Count(text, crlf) == bytes.Count(text, crlf[1:]) {
		// A comment that moved may have needed a line ending of its own.
		edited = bytes.ReplaceAll(bytes.ReplaceAll(edited, crlf, crlf[1:]), crlf[1:], crlf)
	}
	return edited, nil
}

// writer makes entries that are laid out like a file's own.
type writer struct {
	lines input.Lines
	// Both are empty for a file that is all on one line.
	newline, indent string
}

func newWriter(file string, text []byte, root *hujson.Object) writer {
	w := writer{lines: input.LinesOf(file, text), newline: "\n", indent: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		w.newline = "\r\n"
	}
	if len(root.Members) > 0 {
		before := root.Members[0].Name.BeforeExtra
		if last := bytes.LastIndexByte(before, '\n'); !bytes.Contains(bytes.TrimSpace(text), []byte("\n")) {
			w.newline, w.indent = "", ""
		} else if last >= 0 && isBlank(before[last:]) {
			w.indent = string(before[last+1:])
		}
	}
	return w
}

func (w writer) at(value *hujson.Value) input.Position { return w.lines.At(value.StartOffset) }

func (w writer) lineStart(depth int) string { return w.newline + strings.Repeat(w.indent, depth) }

// list returns the list under a key at the top of the file, and makes it if it is missing or null.
func (w writer) list(root *hujson.Object, key string) *hujson.Array {
	if member(root, key) == nil {
		name := hujson.Value{BeforeExtra: w.open(&root.AfterExtra, 1), Value: hujson.String(key)}
		root.Members = append(root.Members, hujson.ObjectMember{Name: name, Value: hujson.Value{BeforeExtra: hujson.Extra(" ")}})
	}
	return asList(member(root, key))
}

func asList(value *hujson.Value) *hujson.Array {
	if _, ok := value.Value.(*hujson.Array); !ok {
		value.Value = &hujson.Array{}
	}
	return value.Value.(*hujson.Array)
}

// open returns what goes before a new last item. Comments before the closing bracket stay ahead of it.
func (w writer) open(closing *hujson.Extra, depth int) hujson.Extra {
	comments := string(bytes.TrimRight(*closing, " \t\r\n"))
	*closing = hujson.Extra(w.lineStart(depth - 1))
	if comments != "" && w.newline == "" {
		comments += "\n"
	}
	return hujson.Extra(comments + w.lineStart(depth))
}

func (w writer) add(list *hujson.Array, depth int, entry string) {
	if w.newline != "" {
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(entry), strings.Repeat(w.indent, depth), w.indent) // it is our own JSON
		entry = strings.ReplaceAll(indented.String(), "\n", w.newline)
	}
	value, _ := hujson.Parse([]byte(entry))
	value.StartOffset, value.BeforeExtra = 0, w.open(&list.AfterExtra, depth)
	list.Elements = append(list.Elements, value)
}

// set changes only the list of indexes in an override that is there already.
func (w writer) set(overrides *hujson.Array, present *Override, wanted Override) {
	at := slices.IndexFunc(overrides.Elements, func(item hujson.Value) bool { return present != nil && w.at(&item) == present.At })
	if at < 0 {
		w.add(overrides, 2, wanted.JSON())
		return
	}
	indexes, added := member(overrides.Elements[at].Value.(*hujson.Object), "indexes"), Without(wanted.Indexes, present.Indexes)
	if len(Without(present.Indexes, wanted.Indexes)) > 0 {
		remove(indexes, func(*hujson.Value) bool { return true })
		added = wanted.Indexes
	}
	for _, single := range added {
		w.add(asList(indexes), 4, oneLine(single.fileField()))
	}
}

func member(object *hujson.Object, key string) (last *hujson.Value) {
	for i := range object.Members {
		if name, _ := object.Members[i].Name.Value.(hujson.Literal); name.String() == key {
			last = &object.Members[i].Value
		}
	}
	return last
}

// remove takes items out of a list, and hands their comments on to whatever follows them.
func remove(value *hujson.Value, unwanted func(*hujson.Value) bool) {
	list, ok := value.Value.(*hujson.Array)
	if !ok || len(list.Elements) == 0 {
		return
	}
	var kept []hujson.Value
	var comments []byte
	for _, item := range list.Elements {
		if unwanted(&item) {
			comments = appendComments(comments, &item)
			continue
		}
		item.BeforeExtra, comments = join(comments, item.BeforeExtra), nil
		kept = append(kept, item)
	}
	if last := len(kept) - 1; last >= 0 && list.Elements[len(list.Elements)-1].AfterExtra == nil {
		// Anything left after the last item would be written with a comma.
		comments, kept[last].AfterExtra = join(bytes.TrimRight(kept[last].AfterExtra, " \t\r\n"), comments), nil
	}
	list.Elements, list.AfterExtra = kept, join(comments, list.AfterExtra)
	if len(kept) == 0 && isBlank(list.AfterExtra) {
		list.AfterExtra = nil
	}
}

func appendComments(comments []byte, value *hujson.Value) []byte {
	for inner := range value.All() {
		var closing hujson.Extra
		switch v := inner.Value.(type) {
		case *hujson.Array:
			closing = v.AfterExtra
		case *hujson.Object:
			closing = v.AfterExtra
		}
		for _, extra := range []hujson.Extra{inner.BeforeExtra, closing, inner.AfterExtra} {
			if !isBlank(extra) {
				comments = join(comments, extra)
			}
		}
	}
	return comments
}

// join leaves no blank line between comments and what follows, and never lets a line comment swallow that.
func join(comments, following []byte) []byte {
	if len(comments) == 0 {
		return following
	}
	comments = bytes.TrimRight(comments, " \t\r\n")
	ending := ""
	if rest := bytes.TrimLeft(following, " \t\r"); !bytes.HasPrefix(rest, []byte("\n")) {
		ending = "\n"
	}
	return slices.Concat(comments, []byte(ending), following)
}

func isBlank(extra []byte) bool { return len(bytes.TrimSpace(extra)) == 0 }
