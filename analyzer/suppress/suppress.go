// Package suppress sets findings aside: those that a project's configuration
// excuses, and those that its baseline already had.
package suppress

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/target/input"
)

// The files that are read if they are there.
const (
	ConfigFile   = ".firedrill.yaml"
	BaselineFile = ".firedrill-baseline.json"
)

// Policy is what a project has chosen to live with. The zero Policy sets nothing aside.
type Policy struct {
	suppressions []suppression
	baselinePath string
	baseline     baseline
}

type suppression struct {
	input.Position
	// All but rule may be empty, and then match anything.
	rule, collection, field, fingerprint string
	reason                               string
}

// Files says where a policy is. One that is named must exist, except a baseline that is about to be written.
type Files struct {
	// Folder has those that are not named.
	Folder           string
	Config, Baseline string
	Updating         bool
}

// Read returns the policy in some files.
func Read(files Files) (*Policy, error) {
	p := &Policy{baselinePath: files.Baseline}
	read := func(named, usual string, optional bool, parse func(path string, text []byte) error) error {
		if named == "" {
			named, optional = filepath.Join(files.Folder, usual), true
		}
		text, err := input.ReadFile(named)
		if optional && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return parse(named, text)
	}
	if p.baselinePath == "" {
		p.baselinePath = filepath.Join(files.Folder, BaselineFile)
	}
	if err := read(files.Config, ConfigFile, false, p.parseConfig); err != nil {
		return nil, err
	}
	return p, read(files.Baseline, BaselineFile, files.Updating, p.parseBaseline)
}

func (p *Policy) parseConfig(path string, text []byte) error {
	if !slices.ContainsFunc(strings.Split(string(text), "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line[0] != '#'
	}) {
		return nil // the last suppression has been commented out
	}
	root, err := input.ParseYAML(path, text)
	if err != nil {
		return err
	}
	var check input.Checker
	check.Object(root, "suppress")
	for _, node := range check.List(root.Get("suppress")) {
		if !check.Expect(node, input.Map, `a map with "rule" and "reason"`) {
			continue
		}
		check.Object(node, "rule", "collection", "field", "fingerprint", "reason")
		s := suppression{Position: node.Position, collection: check.Text(node.Get("collection")), field: check.Text(node.Get("field"))}
		s.rule = rules.Names()[check.Choice(check.Require(node, "rule"), "rule", rules.Names()...)]
		if check.Expect(node.Get("fingerprint"), input.String, "a fingerprint in quotes") {
			s.fingerprint = node.Get("fingerprint").Text
		}
		if reason := node.Get("reason"); !reason.Is(input.String) || strings.TrimSpace(reason.Text) == "" {
			check.Problem(node.Position, `a suppression needs a "reason"`)
		} else {
			s.reason = strings.TrimSpace(reason.Text)
		}
		p.suppressions = append(p.suppressions, s)
	}
	return check.Err()
}

func (s suppression) matches(f rules.Finding) bool {
	fits := func(wanted, has string) bool { return wanted == "" || wanted == has }
	return s.rule == f.Rule && fits(s.collection, f.Collection) && fits(s.field, f.Field) && fits(s.fingerprint, f.Fingerprint)
}

func (s suppression) String() string {
	if subject := (rules.Finding{Collection: s.collection, Field: s.field}).Subject(); subject != "" {
		return strings.TrimSpace(s.rule + " on " + subject + " " + s.fingerprint)
	}
	return strings.TrimSpace(s.rule + " " + s.fingerprint)
}

// Excuse returns the reason for which a finding is suppressed, or "".
func (p *Policy) Excuse(f rules.Finding) string {
	if at := slices.IndexFunc(p.suppressions, func(s suppression) bool { return s.matches(f) }); at >= 0 {
		return p.suppressions[at].reason
	}
	return ""
}

// Apply divides findings into those that stand and those that are set aside.
func (p *Policy) Apply(findings []rules.Finding) (standing []rules.Finding, aside []record.Suppressed) {
	standing, known := []rules.Finding{}, p.baseline.severities()
	for _, f := range findings {
		reason := p.Excuse(f)
		// One that has grown worse is news.
		if was, ok := known[f.Fingerprint]; ok && reason == "" && was.AtLeast(f.Severity) {
			reason = "It is in the baseline."
		}
		if reason == "" {
			standing = append(standing, f)
		} else {
			aside = append(aside, record.Suppressed{Finding: f, Reason: reason})
		}
	}
	return standing, aside
}

// Unused returns a finding for each suppression that matches none of findings, although its rule was not skipped.
func (p *Policy) Unused(findings []rules.Finding, skipped []string) (unused []rules.Finding) {
	for _, s := range p.suppressions {
		if !slices.Contains(skipped, s.rule) && !slices.ContainsFunc(findings, s.matches) {
			unused = append(unused, rules.UnusedSuppression(s.Position, s.String()))
		}
	}
	return unused
}
