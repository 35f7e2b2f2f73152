package infer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// nameAll gives each flow a name that depends only on what it does, so that two recordings can be compared.
func nameAll(flows []*flow, verb string) map[*flow]string {
	named, uses := map[*flow]string{}, map[string]int{}
	for _, f := range flows {
		named[f] = f.name(verb)
		uses[named[f]]++
	}
	for f, name := range named {
		if uses[name] > 1 {
			named[f] = fmt.Sprintf("%s-%05x", name, random.Label(f.key)&0xfffff)
		}
	}
	return named
}

// name is a verb, the collections, and for a single step the fields that set it apart.
func (f *flow) name(verb string) string {
	const mostParts = 5
	first := f.steps[0]
	switch {
	case verb != "":
	case f.transaction:
		verb = "transaction"
	case len(f.steps) > 1 && first.verb.Writes():
		verb = "batch"
	case first.rounds > len(f.starts):
		verb = string(first.verb) + "-many"
	default:
		verb = string(first.verb)
	}
	var parts []string
	add := func(part string) {
		if part = strings.Join(strings.FieldsFunc(part, isSeparator), "_"); part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	for _, s := range f.steps {
		add(s.collection.id)
	}
	if c := first.collection; len(f.steps) == 1 {
		if first.shared != nil {
			add(c.sharedID(first.shared))
		}
		for i := 0; first.verb == scenario.Update && first.detail != "" && i < len(first.changes); i++ {
			add(first.changes[i].Path[0])
		}
		if first.queries != nil {
			q := first.queries[0].query
			eachFilter(&q.Where, func(filter *query.Filter) { add(c.public(filter.Path)[0]) })
			for _, o := range q.OrderBy {
				if !o.Path.IsName() {
					add(c.public(o.Path)[0])
				}
			}
		}
	}
	return strings.Join(append([]string{verb}, parts[:min(len(parts), mostParts)]...), "-")
}
