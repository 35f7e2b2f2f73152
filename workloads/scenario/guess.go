package scenario

import (
	"bytes"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/outline"
)

// GuessMark begins a comment that says the entry under or beside it is a guess.
const GuessMark = "guess:"

// Aspect is what a guess is about.
type Aspect int

// The aspects.
const (
	OfID         Aspect = iota // how a collection's documents are named
	OfField                    // the values of one field
	OfPopulation               // how many documents there are, and which are chosen
	OfWrite                    // whether the application makes a write
	OfRead                     // how much a query returns, or how many listen
	OfRates                    // every flow's rate
)

// Guess is something that a scenario's comments say is not known.
type Guess struct {
	Aspect     Aspect
	Collection string // its own ID
	Field      string // at the top of the document
	Text       string
}

// RatesGuessed reports whether the flows' rates say nothing of production.
func (s *Scenario) RatesGuessed() bool {
	return slices.ContainsFunc(s.Guesses, func(g Guess) bool { return g.Aspect == OfRates })
}

// Outline returns the scenario's file as a tree.
func (s *Scenario) Outline() *outline.Node {
	if isJSON(s.File) {
		return outline.Read(s.root, nil)
	}
	return outline.Read(s.root, s.Text)
}

func (s *Scenario) readGuesses() {
	if !bytes.Contains(s.Text, []byte(GuessMark)) {
		return
	}
	root := s.Outline()
	s.addGuesses(root.Get("flows"), Guess{Aspect: OfRates})
	for _, body := range root.Get("collections").Items {
		id := body.Key[strings.LastIndex(body.Key, "/")+1:]
		s.addGuesses(body, Guess{Aspect: OfPopulation, Collection: id})
		for _, entry := range body.Items {
			switch entry.Key {
			case "id":
				s.addGuessesIn(entry, Guess{Aspect: OfID, Collection: id})
			case "fields":
				s.addFieldGuesses(entry, id)
			default:
				s.addGuessesIn(entry, Guess{Aspect: OfPopulation, Collection: id})
			}
		}
	}
	steps, surelyAdded := map[input.Position]*Step{}, map[string]bool{}
	s.EachStep(func(step *Step) { steps[step.Position] = step })
	root.Walk(func(n *outline.Node) {
		if step := steps[n.Position]; step != nil && n.Kind == input.Map && step.Collection != nil {
			before := len(s.Guesses)
			s.addStepGuesses(n, step)
			if id := step.Collection.LastID(); step.Adds() && !slices.ContainsFunc(s.Guesses[before:], func(g Guess) bool { return g.Aspect == OfWrite }) {
				surelyAdded[id] = true
			}
		}
	})
	// What another step writes for certain does not rest on one that is in doubt.
	s.Guesses = slices.DeleteFunc(s.Guesses, func(g Guess) bool { return g.Aspect == OfWrite && surelyAdded[g.Collection] })
}

func (s *Scenario) addStepGuesses(n *outline.Node, step *Step) {
	id, own := step.Collection.LastID(), OfRead
	if step.Verb.Writes() {
		own = OfWrite
	}
	s.addGuesses(n, Guess{Aspect: own, Collection: id})
	for _, entry := range n.Items {
		switch {
		case entry.Key == "pick":
			s.addGuessesIn(entry, Guess{Aspect: OfPopulation, Collection: id})
		case entry.Key == "fields" || entry.Key == "set" && entry.Kind == input.Map:
			s.addFieldGuesses(entry, id)
		case entry.Key == "then":
			s.addFieldGuesses(entry.Get("set"), id)
		case entry.Key != "with" && entry.Key != "if_missing":
			s.addGuessesIn(entry, Guess{Aspect: own, Collection: id})
		}
	}
}

func (s *Scenario) addFieldGuesses(fields *outline.Node, collection string) {
	for i := 0; fields != nil && i < len(fields.Items); i++ {
		s.addGuessesIn(fields.Items[i], Guess{Aspect: OfField, Collection: collection, Field: fields.Items[i].Key})
	}
}

func (s *Scenario) addGuessesIn(n *outline.Node, about Guess) {
	n.Walk(func(inner *outline.Node) { s.addGuesses(inner, about) })
}

func (s *Scenario) addGuesses(n *outline.Node, about Guess) {
	for _, comment := range n.Comments {
		if text, marked := strings.CutPrefix(strings.TrimSpace(comment), GuessMark); marked {
			about.Text = strings.TrimSpace(text)
			s.Guesses = append(s.Guesses, about)
		}
	}
}
