package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/analyzer/names"
	"github.com/firedrill/firedrill/workloads/outline"
)

// idScheme is how a collection's documents are named.
type idScheme struct {
	id *outline.Node // nil for Firestore's own IDs
	// fixed is the number of documents if there are never any more, as with a counter's shards.
	fixed      int
	fixedDoubt string
	// daily says that the ID is the date, so that all requests use the same document.
	daily bool
}

func (c *collection) inferIDs() idScheme {
	if ids, only := c.sharedIDs(); only {
		scheme := idScheme{id: outline.Map("in_turn", outline.List(ids...)), fixed: len(ids)}
		if len(ids) == 1 {
			scheme.id = outline.Map("const", ids[0])
			scheme.fixedDoubt = c.docs[slices.IndexFunc(c.docs, func(d *doc) bool { return d.shared })].doubt
		}
		return scheme
	}
	if scheme, ok := c.shards(); ok {
		return scheme
	}
	// The IDs that the application made count for most, and generated ones for more than typed ones.
	var made, all []sample
	for _, d := range c.docs {
		if d.shared {
			continue
		}
		s := sample{text: d.id, form: d.form}
		if len(d.writes) > 0 {
			s.request = d.writes[0].request
		}
		if all = append(all, s); slices.ContainsFunc(d.writes, func(w *write) bool { return w.creates() && w.request.role == traffic }) {
			made = append(made, s)
		}
	}
	if !slices.ContainsFunc(made, generated) && slices.ContainsFunc(all, generated) || len(made) == 0 {
		made = all
	}
	if slices.ContainsFunc(made, generated) {
		made = slices.DeleteFunc(made, func(s sample) bool { return !generated(s) })
	}
	return c.schemeOf(thin(made), len(made))
}

func generated(s sample) bool { return s.form.generated() }

func (c *collection) schemeOf(ids []sample, count int) idScheme {
	if len(ids) == 0 {
		return idScheme{}
	}
	most := commonest(ids)
	first := most[0].form
	switch own := c.ownPrefix(most); {
	case first.timed() && !own, first.scheme == date && first.more:
		return idScheme{id: outline.Of("auto").Note(guess("what stands beside the time in these IDs varies widely in production"))}
	case first.scheme == date:
		doubt := ""
		if !slices.ContainsFunc(most, today) {
			doubt = "the ID is the day of the request, so all of a day's requests use one document"
		}
		return idScheme{id: outline.Map("now", "0s", "as", "date").Note(guess(doubt)), daily: true}
	case first.scheme == isoTime || first.scheme == unixTime:
		doubt := ""
		if first.prefix != "" || !slices.ContainsFunc(most, onTheClock) {
			doubt = "the application puts the time in these IDs, and not only its tests"
		}
		return idScheme{id: outline.Map("join", outline.List(outline.Map("now", "0s", "as", "unix_ms"), "-", outline.Map("text", 8))).Note(guess(doubt))}
	case first.timed():
		return idScheme{id: outline.Of(schemeNames[first.scheme])}
	case first.scheme == numbered && own:
		return c.numberedIDs(most, count)
	case first.generated() && (inOrder(ids) || objectIDs(most)):
		return idScheme{id: outline.Of("ulid").Note("stands for IDs that were written in rising order")}
	case first.scheme == uuid4:
		return idScheme{id: outline.Of("uuid4")}
	case first.generated():
		return idScheme{}
	}
	return typedIDs()
}

func typedIDs() idScheme {
	return idScheme{id: outline.Of("auto").Note(guess("the recorded IDs are fixtures, and production's are scattered"))}
}

func (c *collection) numberedIDs(ids []sample, count int) idScheme {
	step, doubt := c.series(ids, count, func(s sample) int64 { return s.form.number })
	// Test helpers number what they make too, and name it after its collection.
	if step == 0 || doubt != "" && namedAfter(ids[0].form.prefix, c.id) {
		return typedIDs()
	}
	return idScheme{id: sequence("doc%06d", step).Note(guess(doubt))}
}

var schemeNames = map[scheme]string{scattered: "auto", uuid4: "uuid4", ulid: "ulid", uuid7: "uuid7", pushID: "push_id"}

// commonest returns the samples that have the commonest scheme.
func commonest(samples []sample) []sample {
	counts, best := map[scheme]int{}, samples[0].form.scheme
	for _, s := range samples {
		if counts[s.form.scheme]++; counts[s.form.scheme] > counts[best] {
			best = s.form.scheme
		}
	}
	return slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.form.scheme != best })
}

// ownPrefix reports whether what stands before a time or a number is the application's constant, as in "ord_",
// and not the name of a tenant or of a test.
func (c *collection) ownPrefix(samples []sample) bool {
	prefix := samples[0].form.prefix
	name := strings.TrimFunc(prefix, isSeparator)
	if slices.ContainsFunc(samples, func(s sample) bool { return s.form.prefix != prefix }) || hasWord(name, testWords) || strings.ContainsAny(name, "0123456789@") {
		return false
	}
	return name == "" || namedAfter(name, c.id) || !c.mentioned[name] && len(c.byID[name]) == 0 && !formOf(name).generated()
}

// objectIDs reports whether text is MongoDB's IDs, which begin with the time. Any one may be random.
func objectIDs(samples []sample) bool {
	return len(samples) > 2 && !slices.ContainsFunc(samples, func(s sample) bool { return names.Classify(s.text).Shape != names.ObjectID })
}

// inOrder reports whether text of no known scheme was written in rising order, as by a copy job.
func inOrder(samples []sample) bool {
	written := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.request == nil || s.request.role != traffic })
	slices.SortStableFunc(written, func(a, b sample) int { return cmp.Compare(a.request.at, b.request.at) })
	return trend(len(written), func(a, b int) int { return strings.Compare(written[a].text, written[b].text) }) > 0
}

// shards recognises a small, closed set of numbered documents that are changed again and again.
func (c *collection) shards() (idScheme, bool) {
	const usesEach, fewShards = 5, 10
	uses, lowest, highest := 0, int64(1), int64(0)
	for _, d := range c.docs {
		if d.form.scheme != numbered || d.form.prefix != c.docs[0].form.prefix || d.form.number > population {
			return idScheme{}, false
		}
		uses, lowest, highest = uses+d.uses, min(lowest, d.form.number), max(highest, d.form.number)
	}
	if len(c.docs) == 0 || c.parent != nil {
		return idScheme{}, false
	}
	scheme := idScheme{id: outline.Map("sequence", "shard%d"), fixed: int(highest - lowest + 1)}
	thorough := uses >= manyUses && uses >= usesEach*scheme.fixed
	if !thorough {
		scheme.fixed, scheme.fixedDoubt = max(roundUp(scheme.fixed), fewShards), "the number of shards, from the highest that was used"
	}
	named := hasWord(c.id, shardWords) || hasWord(c.docs[0].form.prefix, shardWords)
	return scheme, named || thorough && endsIn(c.id, globalCollections) && !c.mentioned[c.docs[0].id] && len(c.byID[c.docs[0].id]) == 1
}

// steadySeries is how many rising numbers, all through a trace, are more than a test's loop.
const steadySeries = 30

// series returns 1 or -1 if the application gives new documents numbers that rise or fall, and why that is in doubt.
// count is how many there were before they were thinned.
func (t *recording) series(samples []sample, count int, number func(sample) int64) (step int, doubt string) {
	samples = slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.request == nil || s.request.role != traffic })
	if len(samples) == 0 {
		return 0, ""
	}
	// A quantity of 1 or 2 may be what a counter stands at by chance.
	varied := slices.ContainsFunc(samples, func(s sample) bool { return number(s) != number(samples[0]) }) &&
		(len(samples) > 2 || samples[0].write == nil)
	if varied && !slices.ContainsFunc(samples, func(s sample) bool { return !slices.Contains(s.request.counts, number(s)) }) {
		for _, s := range samples {
			s.request.doubtful = false // each came from a shared counter, as no fixture does
		}
		return 1, ""
	}
	samples = slices.DeleteFunc(samples, func(s sample) bool { return s.request.doubtful })
	step = trend(len(samples), func(a, b int) int { return cmp.Compare(number(samples[a]), number(samples[b])) })
	switch {
	case step == 0 || len(samples) < steadySeries:
		return 0, ""
	case count >= manyUses && 4*count >= t.traffic:
		return step, ""
	}
	return step, "the application numbers these, and not only its tests"
}

func sequence(first any, step int) *outline.Node {
	if step > 0 {
		return outline.Map("sequence", first)
	}
	if _, text := first.(string); text {
		return outline.Map("sequence", "doc%09d", "start", 999_999_999, "step", -1)
	}
	return outline.Map("sequence", 999_999_999, "step", -1)
}
