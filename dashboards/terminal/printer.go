// Package terminal prints runs and rules as text.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

const maxWidth = 100

var (
	bold   = lipgloss.NewStyle().Bold(true)
	faint  = lipgloss.NewStyle().Faint(true)
	red    = bold.Foreground(lipgloss.Red)
	yellow = bold.Foreground(lipgloss.Yellow)
	green  = bold.Foreground(lipgloss.Green)
	cyan   = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
)

// Clean shows control characters as escapes, so that text from a user's files
// cannot move the cursor, recolour the screen or forge a line.
func Clean(text string) string {
	var clean strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// CleanLines is Clean for text whose line breaks and tabs are meant.
func CleanLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "  "), "\n")
	for i := range lines {
		lines[i] = Clean(lines[i])
	}
	return strings.Join(lines, "\n")
}

// page gathers text, to be written at once.
type page struct {
	strings.Builder
	out   io.Writer
	width int
}

func newPage(out io.Writer) *page {
	p := &page{out: out, width: maxWidth}
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width >= 40 {
			p.width = min(width, maxWidth)
		}
	}
	return p
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// paragraph wraps at spaces only, so that names and paths can be searched for and copied.
func (p *page) paragraph(indent, styled string) {
	line := ""
	for word := range strings.SplitSeq(styled, " ") {
		if line != "" && lipgloss.Width(indent+line+" "+word) > p.width {
			p.line("%s%s", indent, line)
			line = ""
		}
		if line != "" {
			line += " "
		}
		line += word
	}
	p.line("%s%s", indent, line)
}

// table aligns the first textColumns to the left, and the figures after them to the right.
func (p *page) table(rows [][]string, textColumns int, header bool) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], lipgloss.Width(Clean(cell)))
		}
	}
	for n, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cell = Clean(cell)
			padding := strings.Repeat(" ", widths[i]-lipgloss.Width(cell))
			if cells[i] = padding + cell; i < textColumns {
				cells[i] = cell + padding
			}
		}
		line := strings.TrimRight(strings.Join(cells, "  "), " ")
		if n == 0 && header {
			line = faint.Render(line)
		}
		p.line("%s", line)
	}
}

// flush drops the colours if the output is not a terminal.
func (p *page) flush() error {
	_, err := lipgloss.Fprint(p.out, p.String())
	return err
}

// List prints names, each with a line about it.
func List(out io.Writer, rows [][]string) error {
	p := newPage(out)
	p.table(rows, len(rows[0]), false)
	return p.flush()
}
