package rules

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/target/index"
)

// project is what a survey looks at: a database's files, and whatever was seen of its collections.
type project struct {
	*evidence.Evidence
	collections map[string]*evidence.Collection
	// signed counts the findings so far by their first fingerprint.
	signed map[string]int
}

func newProject(run *evidence.Evidence, found []Finding) *project {
	p := &project{run, map[string]*evidence.Collection{}, map[string]int{}}
	for _, c := range run.Collections {
		p.collections[c.ID] = c
	}
	for _, f := range found {
		p.signed[f.Fingerprint] = -1
	}
	return p
}

// file signs a survey's findings. It leaves out one that traffic has shown better, and numbers those that are alike.
func (p *project) file(rule *Rule, findings []Finding) (filed []Finding) {
	for _, f := range findings {
		if f.sign(rule); p.signed[f.Fingerprint] < 0 || !p.covers(f.Collection) {
			continue
		}
		p.signed[f.Fingerprint]++
		if nth := p.signed[f.Fingerprint]; nth > 1 {
			f.identity += fmt.Sprint(" #", nth)
		}
		if p.Files != nil && p.Files.Database != "" {
			f.identity += " in " + p.Files.Database
		}
		f.sign(rule)
		filed = append(filed, f)
	}
	return filed
}

// covers keeps a run's findings to the collections that it used. The linter answers for the whole file.
func (p *project) covers(collection string) bool {
	return p.Files != nil || collection == "" || p.collections[collection] != nil
}

// queried reports whether a query was seen to use an index that matches.
func (p *project) queried(collection string, match func(*index.Definition) bool) bool {
	c := p.collections[collection]
	return c != nil && slices.ContainsFunc(c.Spaces, func(space *evidence.Space) bool { return space.Queried && match(space.Index) })
}

// overrides leaves out any that a later one replaces.
func (p *project) overrides() (inForce []index.Override) {
	for i, o := range p.Indexes.Overrides {
		if p.Indexes.Override(o.Collection, o.Path) == &p.Indexes.Overrides[i] {
			inForce = append(inForce, o)
		}
	}
	return inForce
}

func hasIndexes(run *evidence.Evidence) bool { return run.IndexesGiven }

func aboutIndex(severity Severity, d index.Definition, message, fix string) Finding {
	return Finding{Severity: severity, Collection: d.Collection, Message: message, Fix: fix, At: d.At, identity: d.String()}
}

func aboutOverride(severity Severity, o index.Override, message, fix string) Finding {
	return Finding{Severity: severity, Collection: o.Collection, Field: overridden(o), Message: message, Fix: fix, At: o.At}
}

func overridden(o index.Override) string {
	if len(o.Path) == 0 {
		return "*"
	}
	return o.Path.String()
}
