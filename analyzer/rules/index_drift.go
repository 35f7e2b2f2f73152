package rules

import (
	"fmt"
	"strings"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/target/index"
)

var indexDrift = Rule{
	Name:    "index-drift",
	Summary: "The index file and the live database differ.",
	Why: "A deploy makes the database match the file. With --force, or a yes at its prompt, it deletes each index, exemption and TTL policy that was made in the console or with gcloud. " +
		"Queries then fail, or documents stop expiring.",
	When:   "firedrill lint --against compares the two by meaning. Whatever a deploy would delete is an error, and whatever it would create is a note.",
	Fix:    "Add to the file what is live and still wanted.",
	given:  func(run *evidence.Evidence) bool { return run.Files != nil && run.Files.Live != nil },
	survey: surveyDrift,
}

func surveyDrift(p *project) (findings []Finding) {
	live, top := p.Files.Live, p.Files.Indexes.At
	for _, d := range lacking(live.Composites, p.Indexes.Composites) {
		f := aboutIndex(Error, d, fmt.Sprintf("Deploying this file deletes the live index %s, and the queries that need it will fail.", d),
			"Unless that is meant, add this to \"indexes\":\n"+d.JSON())
		f.At, f.Edit.Add = top, []index.Definition{d}
		findings = append(findings, f)
	}
	for _, d := range lacking(p.Indexes.Composites, live.Composites) {
		if live.TellsComposites {
			findings = append(findings, aboutIndex(Note, d, fmt.Sprintf("The index %s is not live, so a deploy creates it.", d), "Deploy it before the code that needs it."))
		}
	}
	for _, o := range live.Overrides {
		if lost := p.lostByDeploy(o); lost != "" && o.Collection != index.DatabaseDefault {
			f := aboutOverride(Error, o, "Deploying this file "+lost+".", "")
			if f.At = top; p.Indexes.Override(o.Collection, o.Path) != nil {
				f.At = p.Indexes.Override(o.Collection, o.Path).At
			}
			f.exempt("Unless that is meant, keep it. ", o)
			findings = append(findings, f)
		}
	}
	for _, o := range p.overrides() {
		now := live.Override(o.Collection, o.Path)
		changed := now == nil || o.TTL && !now.TTL || len(index.Without(o.Indexes, now.Indexes)) > 0
		if live.TellsFields && changed && (o.TTL || !index.Same(o.Indexes, live.Singles(o.Collection, o.Path))) {
			f := aboutOverride(Note, o, fmt.Sprintf("The override of %s.%s is not live as it stands here, so a deploy applies it.", o.Collection, overridden(o)),
				"Deploy it before the code that needs it.")
			f.identity = "new"
			findings = append(findings, f)
		}
	}
	return findings
}

// lacking returns each of these, once, that those does not have.
func lacking(these, those []index.Definition) (missing []index.Definition) {
	known := map[string]bool{}
	for _, d := range those {
		known[d.String()] = true
	}
	for _, d := range these {
		if name := d.String(); !known[name] {
			known[name], missing = true, append(missing, d)
		}
	}
	return missing
}

// lostByDeploy says what a deploy takes from a live override, or is "".
func (p *project) lostByDeploy(live index.Override) string {
	var losses []string
	name, inFile, after := live.Collection+"."+overridden(live), p.Indexes.Override(live.Collection, live.Path), p.Indexes.Singles(live.Collection, live.Path)
	if live.TTL && (inFile == nil || inFile.NoTTL) {
		losses = append(losses, "deletes the live TTL policy on "+name+", so that documents stop expiring")
	}
	for _, single := range index.Without(live.Indexes, after) {
		losses = append(losses, "deletes the live index "+single.On(live.Collection, live.Path).String())
	}
	if inFile == nil && len(index.Without(after, live.Indexes)) > 0 {
		losses = append(losses, "deletes the live exemption of "+name+", so that it is indexed again")
	}
	return strings.Join(losses, ", and ")
}
