package ci

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/firedrill/firedrill/dashboards/terminal"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

// maxPage leaves room, in the 65,536 characters that GitHub allows a comment, for a run and a comparison together.
const maxPage = 32_000

// page gathers GitHub's Markdown, block by block. Its methods take Markdown, except where they say text.
type page struct {
	bytes.Buffer
	full bool
}

// markup is what could begin formatting, HTML, a link, an emoji or a formula. A
// backslash does not stop GitHub from notifying @someone or linking #1, so those get a zero-width space.
var markup = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "[", `\[`, "]", `\]`, "|", `\|`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "://", `\://`, "www.", `www\.`, "@", "@&#8203;", "#", `\#&#8203;`)

var listMarker = regexp.MustCompile(`^ *(\d*)([-+=.)])( |$|[-=])`)

// text makes a user's text show as it is, on one line.
func text(plain string) string {
	return listMarker.ReplaceAllString(markup.Replace(terminal.Clean(strings.TrimSpace(plain))), `$1\$2$3`)
}

// block adds a block whole or, once the page is full, not at all, so that no fence or tag is left open.
func (p *page) block(format string, args ...any) {
	block := fmt.Sprintf(format, args...)
	if p.Len()+len(block) <= maxPage {
		p.WriteString(block + "\n\n")
	} else if !p.full {
		p.full = true
		p.WriteString("_Parts are left out for length. The report has them._\n\n")
	}
}

// list adds a list of texts.
func (p *page) list(items []string) {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+text(item))
	}
	if len(lines) > 0 {
		p.block("%s", strings.Join(lines, "\n"))
	}
}

// table adds a table of texts, with the first textColumns to the left and the figures after them to the right.
func (p *page) table(table verdict.Table, textColumns int) {
	var lines []string
	for _, row := range table {
		line := "|"
		for _, cell := range row {
			line += " " + text(cell) + " |"
		}
		if lines = append(lines, line); len(lines) == 1 {
			lines = append(lines, "|"+strings.Repeat("---|", textColumns)+strings.Repeat("--:|", len(row)-textColumns))
		}
	}
	p.block("%s", strings.Join(lines, "\n"))
}

// fenced returns text as a code block, whose fence is longer than any within.
func fenced(language, plain string) string {
	fence := "```"
	for strings.Contains(plain, fence) {
		fence += "`"
	}
	return fence + language + "\n" + terminal.CleanLines(strings.TrimRight(plain, "\n")) + "\n" + fence
}

func (p *page) bytes() []byte { return bytes.TrimSuffix(p.Bytes(), []byte("\n")) }
