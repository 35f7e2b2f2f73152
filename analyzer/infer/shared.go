package infer

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
)

// A test suite's "tenants/acme" and its "counters/orders" are both one document that every test touches. In
// production the first stands for thousands, and the second is still one. A fixture gives itself away: other
// documents and queries mention its ID, it has a name or a description, and it is called what test data is called.

// manyUses is more than a test gives one document by chance.
const manyUses = 100

// findShared marks the documents that production has only one of.
func (t *recording) findShared() {
	t.indexMentions()
	t.foldDataCollections()
	for _, f := range t.ordered { // parents come first
		used := slices.DeleteFunc(slices.Clone(f.docs), func(d *doc) bool { return d.uses == 0 && !d.hasChildren })
		fixtures := map[string]bool{} // by their fields
		for _, d := range used {
			if len(d.writes) > 0 && (d.form.scheme != word || t.isFixture(d)) {
				fixtures[fieldNames(d)] = true
			}
		}
		for _, d := range used {
			if fixtures[fieldNames(d)] && len(used) > 1 && !t.isGlobal(d) {
				continue // one more of their kind
			}
			if (d.parent == nil || d.parent.shared) && (d.form.scheme == word || len(used) == 1) {
				d.shared, d.doubt = t.isShared(d, len(used) == 1)
			}
		}
	}
	// What a counter handed out shows up as an ID or a field soon after.
	const soon = 3 // requests
	for i, r := range t.requests {
		for _, w := range r.writes {
			if w.doc.shared && r.role == traffic {
				numbers := wholeNumbers(w.Before, wholeNumbers(w.After, nil))
				for _, later := range t.requests[i:min(i+soon, len(t.requests))] {
					later.counts = append(later.counts, numbers[:min(len(numbers), fewValues)]...)
				}
			}
		}
	}
}

// fieldNames lists those that a document was first given.
func fieldNames(d *doc) string {
	var names []string
	if len(d.writes) > 0 {
		eachLeaf(d.writes[0].After, nil, func(path document.FieldPath, _ document.Value) { names = append(names, path[0]) })
	}
	return strings.Join(slices.Compact(names), ".")
}

func (t *recording) isGlobal(d *doc) bool {
	return d.form.scheme == word && (onlyWords(d.id, globalIDs) || t.isCollectionID(d.id))
}

func (t *recording) isFixture(d *doc) bool {
	return looksPersonal(d.id) || d.form.scheme == word && isAddress(d.id) || hasWord(d.id, testWords) ||
		!t.isGlobal(d) && (t.mentioned[d.id] || len(t.byID[d.id]) > 1 || hasWord(d.family.id, clientWords))
}

func (t *recording) isShared(d *doc, alone bool) (shared bool, doubt string) {
	const guess = "every request uses this same document; if it stands for many, give the collection a preload and drop the fixed ID"
	counts, global, fixture := isCounter(d), t.isGlobal(d), t.isFixture(d)
	home := endsIn(d.family.id, globalCollections)
	// "stats/sales" counts things, where "stats/ivan" may be anyone's.
	tally := global || strings.HasSuffix(d.id, "s") || hasWord(d.id, globalIDs) || endsIn(d.id, serialWords)
	dominant := alone && d.uses >= manyUses && 2*d.uses >= t.traffic && !d.hasChildren

	switch named := d.form.scheme == word && !fixture; {
	case d.form.scheme == date:
		return false, "" // a new one each day, which its collection's ID scheme says
	case named && (home && tally || global && !d.hasChildren) && counts, dominant && !fixture && (home || counts):
		return true, ""
	case named && (home || global && (alone || !d.hasChildren)), dominant && !fixture && !namedAfter(d.id, d.family.id):
		return true, guess
	case named && alone && counts && !d.hasChildren && !namedAfter(d.id, d.family.id):
		return true, guess
	}
	return false, ""
}

func onlyWords(name string, vocabulary []string) bool {
	words := wordsOf(name)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !among(vocabulary, word) })
}

func (t *recording) isCollectionID(id string) bool {
	return slices.ContainsFunc(t.ordered, func(f *family) bool { return f.id == id })
}

// isCounter reports whether a document holds no text, and has numbers that the application raises and never lowers.
func isCounter(d *doc) bool {
	raised, lowered := 0, 0
	for _, w := range d.writes {
		described := false
		eachLeaf(w.After, nil, func(path document.FieldPath, value document.Value) {
			described = described || value.Kind() == document.String && !formOf(string(value.Bytes())).generated()
			if before := w.Before.Get(path); value.IsNumber() && w.request.role == traffic {
				if before.IsNumber() && value.Float() < before.Float() {
					lowered++
				} else if before.IsNumber() && value.Float() > before.Float() || !w.Existed && (w.transforms() || w.request.session != 0) {
					raised++
				}
			}
		})
		if described {
			return false
		}
	}
	return raised > 3*lowered
}

// indexMentions notes every piece of text that a field or a filter holds, and which families have each ID.
func (t *recording) indexMentions() {
	for _, f := range t.ordered {
		for _, d := range f.docs {
			if others := t.byID[d.id]; !slices.ContainsFunc(others, func(other *doc) bool { return other.family == f }) {
				t.byID[d.id] = append(others, d)
			}
		}
	}
	var mention func(value document.Value)
	mention = func(value document.Value) {
		switch value.Kind() {
		case document.String:
			if len(value.Bytes()) <= longestName && !t.mentioned[string(value.Bytes())] {
				t.mentioned[string(value.Bytes())] = true
			}
		case document.Reference:
			t.mentioned[string(document.Name(value.Bytes()).ID())] = true
		case document.Array:
			for _, element := range value.Elements().All() {
				mention(element)
			}
		case document.Map:
			for fields := value.Fields(); len(fields) > 0; {
				_, value, fields = fields.Next()
				mention(value)
			}
		}
	}
	for _, r := range t.requests {
		for _, w := range r.writes {
			mention(document.AppendPayload(nil, document.Map, w.After))
		}
		if r.query != nil {
			eachFilter(&r.query.Where, func(f *query.Filter) { mention(f.Value) })
		}
	}
}

// eachLeaf visits the fields that are not maps, at every depth. The path is valid only during the visit.
func eachLeaf(fields document.Fields, outer document.FieldPath, visit func(document.FieldPath, document.Value)) {
	for len(fields) > 0 {
		name, value, rest := fields.Next()
		if path := append(outer, string(name)); value.Kind() == document.Map { //nolint:gocritic // the path's memory is meant to be used again
			eachLeaf(value.Fields(), path, visit)
		} else {
			visit(path, value)
		}
		fields = rest
	}
}

func wholeNumbers(fields document.Fields, numbers []int64) []int64 {
	eachLeaf(fields, nil, func(_ document.FieldPath, value document.Value) {
		if value.Kind() == document.Int {
			numbers = append(numbers, value.Int())
		}
	})
	return numbers
}
