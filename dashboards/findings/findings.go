// Package findings writes the linter's findings for other programs.
package findings

import (
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
)

// Report is the outcome of a check, and its form as JSON.
type Report struct {
	Findings   []rules.Finding     `json:"findings"`
	Suppressed []record.Suppressed `json:"suppressed,omitempty"`
	// Checked is the files and folders that were read.
	Checked      []string `json:"checked"`
	SkippedRules []string `json:"skipped_rules"`
	Notes        []string `json:"notes,omitempty"`
}

func explanation(f rules.Finding) string { return f.Message + "\nFix: " + f.Fix }

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	commands        = map[rules.Severity]string{rules.Error: "error", rules.Warning: "warning", rules.Note: "notice"}
)

// Annotations returns the workflow commands with which GitHub Actions marks lines of a pull request.
func (r *Report) Annotations() string {
	var out strings.Builder
	for _, f := range r.Findings {
		var properties []string
		if f.File != "" {
			properties = append(properties, "file="+commandProperty.Replace(f.File))
		}
		if f.Line > 0 {
			properties = append(properties, fmt.Sprintf("line=%d,col=%d", f.Line, f.Column))
		}
		properties = append(properties, "title="+commandProperty.Replace(strings.TrimSpace(f.Rule+" "+f.Subject())))
		fmt.Fprintf(&out, "::%s %s::%s\n", commands[f.Severity], strings.Join(properties, ","), commandData.Replace(explanation(f)))
	}
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "::notice::%s\n", commandData.Replace(note))
	}
	return out.String()
}

type object = map[string]any

// SARIF returns a log in version 2.1.0 of that format, ready to encode as JSON. It leaves out what is
// suppressed, since GitHub's code scanning would show that as open.
func (r *Report) SARIF(version string) any {
	descriptors, numbers := []object{}, map[string]int{}
	for i, rule := range rules.All() {
		numbers[rule.Name] = i
		descriptors = append(descriptors, object{
			"id": rule.Name, "shortDescription": object{"text": rule.Summary}, "fullDescription": object{"text": rule.Why},
			"help": object{"text": rule.When + "\n\n" + rule.Fix},
		})
	}
	results := []object{}
	for _, f := range r.Findings {
		result := object{
			"ruleId": f.Rule, "ruleIndex": numbers[f.Rule], "level": f.Severity, "message": object{"text": withoutLinks.Replace(explanation(f))},
			"partialFingerprints": object{"firedrill/v1": f.Fingerprint},
		}
		if f.File != "" {
			result["locations"] = []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uriOf(f.File)},
				"region":           object{"startLine": max(f.Line, 1), "startColumn": max(f.Column, 1)},
			}}}
		}
		results = append(results, result)
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "firedrill", "version": version, "rules": descriptors}}, "results": results}},
	}
}

// A message in SARIF may hold [a link](target), and a user's text must not become one.
var withoutLinks = strings.NewReplacer("](", "] (")

func uriOf(file string) string {
	location := url.URL{Path: file}
	if path.IsAbs(file) || len(file) > 2 && file[1:3] == ":/" {
		location = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(file, "/")}
	}
	return location.String()
}
