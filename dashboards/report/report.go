// Package report draws a run, or two side by side, as one HTML file that needs no network.
package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io/fs"
	"math"
	"sync"

	"github.com/firedrill/firedrill/analyzer/compare"
	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/dashboards/verdict"
)

//go:embed *.html *.css script third_party/echarts/echarts.min.js
var files embed.FS

// Render returns the report on a run.
func Render(run *record.Run) ([]byte, error) { return render("page", newPage(false, run)) }

// RenderPair returns a page that shows two runs side by side, on the same scales.
func RenderPair(before, after *record.Run) ([]byte, error) {
	return render("page", newPage(false, before, after))
}

// RenderComparison returns the page of a pair, under the verdict of their comparison.
func RenderComparison(before, after *record.Run, c *compare.Comparison) ([]byte, error) {
	p := newPage(false, before, after)
	p.Comparison = &comparison{verdict.OfComparison(c), verdict.ComparisonNotes(c), verdict.ComparisonTables(c, math.MaxInt)}
	return render("page", p)
}

func render(name string, p *page) ([]byte, error) {
	var out bytes.Buffer
	err := loadShell().templates.ExecuteTemplate(&out, name, p)
	return out.Bytes(), err
}

// shell is what every page has in common.
type shell struct {
	templates *template.Template
	Styles    template.CSS
	Scripts   []template.JS
	// Policy lets only those scripts run, and lets nothing load.
	Policy string
}

var loadShell = sync.OnceValue(func() *shell {
	s := &shell{
		templates: template.Must(template.ParseFS(files, "*.html")),
		Styles:    template.CSS(joined("*.css")),
		Policy:    "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; img-src data:; script-src",
	}
	// The files of ours share one scope. Only main.js does anything, and it waits for the document.
	for _, script := range []string{"'use strict';\n" + joined("script/*.js"), joined("third_party/echarts/*.js")} {
		sum := sha256.Sum256([]byte(script))
		s.Policy += " 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
		s.Scripts = append(s.Scripts, template.JS(script))
	}
	return s
})

// joined returns the embedded files that match a pattern. A browser hashes a
// script after it has changed CRLF to LF, so a checkout's line ends must not show.
func joined(pattern string) string {
	names, _ := fs.Glob(files, pattern) // the pattern is valid
	var text []byte
	for _, name := range names {
		content, _ := files.ReadFile(name) // it was just listed
		text = append(text, content...)
	}
	return string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}
