package outline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/firedrill/firedrill/target/input"
)

const width = 110

var (
	// Text that no YAML reader takes for anything else: words, paths, and figures with a unit.
	plain    = regexp.MustCompile(`^([A-Za-z_][\w./*-]*( asc| desc)?|-?([0-9.]+(ms|s|m|h|d))+|[0-9.]+(/[0-9a-z.]+)+)$`)
	reserved = []string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}
	// What is under these keys has a line each, however short.
	spread = []string{"collections", "fields", "flows", "steps", "listeners", "gates", "transaction", "batch", "indexes", "fieldOverrides"}

	nonFinite = map[string]string{"NaN": ".nan", "+Inf": ".inf", "-Inf": "-.inf"}
)

// YAML writes a map as a file.
func (n *Node) YAML() []byte {
	var w writer
	for i, item := range n.Items {
		if i > 0 && (len(item.Items) > 0 || len(n.Items[i-1].Items) > 0) {
			w.WriteString("\n")
		}
		w.entry(item, "", quote(item.Key)+":")
	}
	return []byte(w.String())
}

// String writes n on one line, without its comments.
func (n *Node) String() string {
	parts := make([]string, len(n.Items))
	for i, item := range n.Items {
		if parts[i] = item.String(); n.Kind == input.Map {
			parts[i] = quote(item.Key) + ": " + parts[i]
		}
	}
	switch n.Kind {
	case input.Map:
		return "{" + strings.Join(parts, ", ") + "}"
	case input.List:
		return "[" + strings.Join(parts, ", ") + "]"
	case input.String:
		return quote(n.Text)
	case input.Null:
		return "null"
	case input.Float:
		return floatText(n.Text)
	}
	return n.Text
}

// floatText keeps a whole number from being read back as an integer.
func floatText(text string) string {
	if special, ok := nonFinite[text]; ok {
		return special
	}
	if !strings.ContainsAny(text, ".e") {
		return text + ".0"
	}
	return text
}

func quote(text string) string {
	if plain.MatchString(text) && !slices.Contains(reserved, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD")) // Go's escapes are all YAML's too
}

type writer struct{ strings.Builder }

// entry writes a value after its lead, which is a key or a dash.
func (w *writer) entry(n *Node, indent, lead string) {
	w.comments(n, indent)
	if line := indent + lead + " " + n.String(); len(n.Items) == 0 || len(line) <= width && !n.needsLines() {
		w.WriteString(line + "\n")
		return
	}
	items, inner := n.Items, indent+"  "
	if lead == "-" && n.Kind == input.Map { // its first key shares the dash's line
		first := *items[0]
		w.comments(&first, indent)
		first.Comments, items = nil, items[1:]
		var nested writer
		nested.entry(&first, inner, quote(first.Key)+":")
		w.WriteString(indent + "- " + nested.String()[len(inner):])
	} else {
		w.WriteString(indent + lead + "\n")
	}
	for _, item := range items {
		if n.Kind == input.Map {
			w.entry(item, inner, quote(item.Key)+":")
		} else {
			w.entry(item, inner, "-")
		}
	}
}

func (n *Node) needsLines() bool {
	return slices.Contains(spread, n.Key) && n.spreads() ||
		slices.ContainsFunc(n.Items, func(item *Node) bool { return len(item.Comments) > 0 || item.needsLines() })
}

// spreads spares the short lists inside an index's entry, which share their keys with longer things.
func (n *Node) spreads() bool {
	return len(n.Items) > 0 && n.Items[0].Get("order") == nil && n.Items[0].Get("arrayConfig") == nil
}

// comments keeps each on one line, whatever a user's names in it hold.
func (w *writer) comments(n *Node, indent string) {
	for _, comment := range n.Comments {
		printable := strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return ' '
		}, comment)
		w.WriteString(strings.TrimRight(indent+"# "+printable, " ") + "\n")
	}
}
