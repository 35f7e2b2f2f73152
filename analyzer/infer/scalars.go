package infer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/workloads/outline"
)

const (
	// fewValues is the most that a field with a fixed set of them is taken to have.
	fewValues = 12
	// Counters start anywhere up to this, since in production no two stand at the same number for long.
	counterRange = 100_000
)

func (c *collection) numbers(path document.FieldPath, samples []sample, kind document.Kind) *values {
	low, high, distinct := 0.0, 0.0, map[float64]bool{}
	for _, s := range samples {
		if n := s.value.Float(); !math.IsNaN(n) {
			low, high, distinct[n] = min(low, n), max(high, n), true
		}
	}
	// Rounded outwards, since tests use small numbers, and a large one may be someone's own.
	bound := func(n float64) int64 { return roundUp(int64(min(math.Ceil(n), 1e15))) }
	least, most := int64(0), bound(max(high, 100))
	if low < 0 {
		least = -bound(-low)
	}
	name := "int"
	if kind == document.Double {
		name = "float"
	}
	if c.raised[path.String()] {
		if c.ids.fixed > 0 || c.ids.daily {
			return plainly(0)
		}
		return plainly(outline.Map(name, outline.List(0, counterRange)))
	}
	if kind == document.Double {
		return plainly(outline.Map(name, outline.List(least, most)))
	}

	made := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.write == nil || !s.write.creates() })
	step, doubt := c.series(made, c.timesMade(len(made)), func(s sample) int64 { return s.value.Int() })
	if step != 0 && (doubt == "" || endsIn(lastName(path), serialWords) && !numberedByAFixture(made)) {
		return plainly(sequence(1, step).Note(guess(doubt)))
	}
	// A small set that has been seen through, as a shard field's is.
	seen := slices.Sorted(maps.Keys(distinct))
	for _, operand := range c.compared[path.String()] {
		if operand.value.Kind() == document.Int {
			seen = append(seen, operand.value.Float())
		}
	}
	if low, high := slices.Min(seen), slices.Max(seen); low >= 0 && high <= 100 {
		if hasWord(lastName(path), shardWords) || len(distinct) > 1 && float64(len(samples)) >= 10*(high-low+1) && len(samples) >= manyUses {
			least, most = int64(low), int64(high)
		}
	}
	return plainly(outline.Map(name, outline.List(least, most)))
}

// numberedByAFixture reports whether a number came from a counter in a document that stands for many, such as a tenant's.
func numberedByAFixture(made []sample) bool {
	last := made[len(made)-1]
	return slices.ContainsFunc(last.request.writes, func(w *write) bool {
		return w.Existed && !w.doc.shared && slices.Contains(wholeNumbers(w.Before, wholeNumbers(w.After, nil)), last.value.Int())
	})
}

// timesMade scales a count among the sampled writes up to all of them.
func (c *collection) timesMade(sampled int) int {
	return sampled * max(len(c.writes), mostSamples) / mostSamples
}

func (c *collection) texts(path document.FieldPath, samples []sample) *values {
	compared := slices.DeleteFunc(slices.Clone(c.compared[path.String()]), func(s sample) bool { return s.value.Kind() != document.String })
	if v := c.idsOf(path, samples); v != nil {
		return v
	}
	most := commonest(samples)
	first, name := most[0].form, lastName(path)
	counts := map[string]int{}
	for _, s := range slices.Concat(samples, compared) {
		counts[s.text]++
	}
	unique := 2*len(counts) > len(samples)
	switch own := c.ownPrefix(most); {
	case first.scheme >= ulid && first.scheme <= pushID && own && unique:
		return plainly(schemeNames[first.scheme])
	case first.generated() && unique && inOrder(samples):
		return plainly(outline.Of("ulid").Note("these values were written in rising order"))
	case first.scheme == numbered && own:
		step, doubt := c.series(most, c.timesMade(len(most)), func(s sample) int64 { return s.form.number })
		if step != 0 && (doubt == "" || endsIn(name, serialWords)) {
			return plainly(sequence("doc%06d", step).Note(guess(doubt)))
		}
	}

	repeated := len(samples) >= steadySeries && len(counts) > 1 && len(samples) >= 5*len(counts) && !first.generated() && !endsIn(name, identityWords) &&
		!hasWord(most[0].text, testWords)
	switch {
	case len(counts) <= fewValues && (endsIn(name, choiceWords) || repeated && len(samples) >= manyUses):
		return c.choices(counts)
	case len(compared) > 0:
		many := outline.Map("join", outline.List(anyKey, outline.Map("int", outline.List(1, population))))
		return plainly(many.Note(guess("production has many values here, where the recording had " + fmt.Sprint(len(counts)))))
	case first.scheme == uuid4:
		return plainly("uuid4")
	}
	// Two or three random letters would be a field with few values.
	return plainly(outline.Map("text", lengths(samples, func(s sample) int { return max(len(s.text), 4) })))
}

// choices gives each of a few pieces of text a stand-in, the commonest first.
func (c *collection) choices(counts map[string]int) *values {
	v, choices := &values{labels: map[string]string{}}, outline.List()
	for i, text := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(counts))), func(a, b string) int { return counts[b] - counts[a] }) {
		label := fmt.Sprint("value", i+1)
		for c.mentioned[label] {
			label += "_"
		}
		v.labels[text] = label
		choices.Add(label)
	}
	if v.generator = outline.Map("one_of", choices); len(counts) == 1 {
		v.generator = outline.Map("const", choices.Items[0])
	}
	return v
}

// idsOf recognises a field that holds the ID of its own document, or of those in another collection.
func (c *collection) idsOf(path document.FieldPath, samples []sample) *values {
	votes, own := map[*collection]int{}, 0
	for _, s := range samples {
		if s.write != nil && s.write.doc.id == s.text {
			own++
		}
		for _, d := range c.byID[s.text] {
			if !d.shared {
				votes[c.home(d)]++
			}
		}
	}
	if own == len(samples) {
		return plainly(outline.Map("id_of", c.path))
	}
	var best *collection
	for _, other := range c.collections {
		// Of two collections with the same IDs, the one that the field is named after wins, and then the one higher up.
		if other != c && other.ids.fixed == 0 && !other.ids.daily && (votes[other] > votes[best] ||
			votes[other] > 0 && votes[other] == votes[best] && namedAfter(lastName(path), other.id) && !namedAfter(lastName(path), best.id)) {
			best = other
		}
	}
	if 2*votes[best] <= len(samples) || endsIn(lastName(path), choiceWords) {
		return nil
	}
	best.need()
	return plainly(outline.Map("id_of", best.path))
}

func (c *collection) references(samples []sample) *values {
	d := c.known(document.Name(samples[0].value.Bytes()))
	if d == nil || c.home(d).ids.daily {
		return plainly(outline.Map("text", 40))
	}
	to := c.home(d)
	to.need()
	return plainly(outline.Map("ref_to", to.path))
}

// known returns the document of a name if the trace has named it, and otherwise nil.
func (t *recording) known(name document.Name) (d *doc) {
	for pair := range slices.Chunk(t.segments(name), 2) {
		if d = t.docs[docKey{d, pair[0], pair[1]}]; d == nil {
			break
		}
	}
	return d
}

// noteIncrements finds the numbers that are added to, by a transform or by a transaction that has read them.
func (c *collection) noteIncrements() {
	for _, w := range thin(c.writes) {
		for _, e := range editsOf(w) {
			if e.Action == document.Increment {
				c.raised[e.Path.String()] = true
			}
		}
	}
}

// typicalStep is the median change of a number, as a whole number other than 0.
func typicalStep(writes []*write, path document.FieldPath) int64 {
	steps := []float64{}
	for _, w := range writes {
		if before, after := w.Before.Get(path), w.After.Get(path); before.IsNumber() && after.IsNumber() && !math.IsNaN(after.Float()-before.Float()) {
			steps = append(steps, after.Float()-before.Float())
		}
	}
	if len(steps) == 0 {
		return 1
	}
	return cmp.Or(int64(max(min(math.Round(quantile(steps, 0.5)), 1000), -1000)), 1)
}
