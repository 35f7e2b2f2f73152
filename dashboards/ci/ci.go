// Package ci writes runs and comparisons for continuous integration: Markdown
// for pull requests and GitHub's step summary, and JUnit XML for test reports.
package ci

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/firedrill/firedrill/analyzer/record"
)

// The files that Publish adds to a run's folder.
const (
	MarkdownFile = "summary.md"
	JUnitFile    = "junit.xml"
)

// Publish writes a run's Markdown and JUnit files into its folder, and adds it to GitHub's step summary.
func Publish(dir string, s *record.Summary) error {
	page := Markdown(s)
	return errors.Join(
		record.WriteFile(filepath.Join(dir, MarkdownFile), page),
		record.WriteFile(filepath.Join(dir, JUnitFile), JUnit(s)),
		AddToStepSummary(page))
}

// AddToStepSummary shows Markdown on the page of a GitHub Actions job. Elsewhere it does nothing.
func AddToStepSummary(page []byte) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		_, err = fmt.Fprintf(file, "\n%s", page)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write to $GITHUB_STEP_SUMMARY: %w", err)
	}
	return nil
}
