package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/tracefile"
)

// assignRoles tells an application's own requests from those by which its tests set the scene and clear it away.
func (t *recording) assignRoles() {
	for _, f := range t.ordered {
		f.excuseLookalikes()
	}
	t.linkResults()
	t.markCleanUp()
	t.markSeeding()
	// A recording of nothing else is of a job that loads or deletes data.
	for _, undo := range []role{cleanUp, seeding} {
		if slices.ContainsFunc(t.requests, func(r *request) bool { return r.own() && r.kind <= tracefile.Query }) {
			break
		}
		for _, r := range t.requests {
			if r.role == undo && r.kind == tracefile.Commit {
				r.role = traffic
			}
		}
	}
	for _, r := range t.requests {
		if r.role == traffic {
			t.countUses(r)
		}
	}
}

// excuseLookalikes takes the few random IDs that happen to look typed for what the rest of their length are.
func (f *family) excuseLookalikes() {
	random, all := map[int]int{}, map[int]int{}
	for _, d := range f.docs {
		if all[len(d.id)]++; d.form.scheme == scattered {
			random[len(d.id)]++
		}
	}
	for _, d := range f.docs {
		if 2*random[len(d.id)] > all[len(d.id)] || len(d.id) == autoIDLength && !strings.ContainsFunc(d.id, isSeparator) && len(wordsOf(d.id)) > 4 {
			d.form = form{scheme: scattered}
		}
	}
}

func (t *recording) countUses(r *request) {
	t.traffic++
	for _, w := range r.writes {
		w.doc.uses++
	}
	for i := 0; r.query == nil && i < len(r.docs); i++ {
		r.docs[i].uses++
	}
}

// lists reports whether a request only lists a collection.
func (r *request) lists() bool {
	if r.kind != tracefile.Query {
		return false
	}
	bare := len(r.query.Aggregations) == 0 && r.query.Nearest == nil && r.query.Offset == 0
	eachFilter(&r.query.Where, func(f *query.Filter) { bare = bare && f.Path.IsName() && f.Operator >= query.Less })
	return bare && !slices.ContainsFunc(r.query.OrderBy, func(o query.Order) bool { return !o.Path.IsName() })
}

// linkResults finds the commits that use up a query's results, as a queue's worker does: by deleting them,
// or by changing what the query filters on.
func (t *recording) linkResults() {
	const recent = 200 // requests, which leaves room for those of other clients
	type sighting struct {
		by *request
		at int
	}
	returned := map[*doc]sighting{}
	for i, r := range t.requests {
		if r.kind == tracefile.Query {
			var seen sighting // any other query shows that the last one's results were only looked at
			if r.session == 0 && !r.lists() && (r.query.Limit != query.NoLimit || r.query.RangeFields() > 0) {
				seen = sighting{r, i}
			}
			for _, d := range r.docs {
				returned[d] = seen
			}
		}
		if r.kind != tracefile.Commit || r.session != 0 || len(r.writes) == 0 {
			continue
		}
		first := r.writes[0]
		if seen := returned[first.doc]; seen.by != nil && i-seen.at <= recent && (first.Kind == target.Delete || leavesResults(first, seen.by.query)) {
			r.after, seen.by.then = seen.by, append(seen.by.then, r)
		}
	}
	// One result in several that happens to be written next is a coincidence.
	// So are results that are deleted along with the rest of their collection.
	sweeps := map[*request]bool{}
	for i, r := range t.requests {
		neighbours := t.requests[max(i-1, 0):min(i+2, len(t.requests))]
		if r.after != nil && r.onlyDeletes() && !t.header.Realistic {
			sweeps[r.after] = sweeps[r.after] || slices.ContainsFunc(neighbours, func(n *request) bool { return n.onlyDeletes() && n.after == nil }) ||
				slices.ContainsFunc(r.writes, func(w *write) bool { return !slices.Contains(r.after.docs, w.doc) })
		}
	}
	for _, r := range t.requests {
		written := 0
		for _, commit := range r.then {
			written += len(commit.writes)
		}
		if written < len(r.docs) || sweeps[r] {
			for _, commit := range r.then {
				commit.after = nil
			}
			r.then = nil
		}
	}
}

func leavesResults(w *write, q *query.Query) (leaves bool) {
	eachFilter(&q.Where, func(f *query.Filter) {
		leaves = leaves || w.Existed && !slices.Equal(w.Before.Get(f.Path), w.After.Get(f.Path))
	})
	return leaves
}

// markCleanUp looks at each stretch in which collections are only listed and deleted from.
func (t *recording) markCleanUp() {
	alive, from := map[*family]int{}, 0
	for i, r := range t.requests {
		clearing := r.kind == tracefile.Clear || r.kind == tracefile.Unlisten || r.lists() || r.onlyDeletes() && r.after == nil && r.session == 0
		if !clearing {
			markStretch(t.requests[from:i], r, alive, from == 0)
			from = i + 1
		}
		if r.kind == tracefile.Clear {
			r.role = cleanUp
			clear(alive)
		}
		for _, w := range r.writes {
			if !r.failed && w.Exists && !w.Existed {
				alive[w.doc.family]++
			} else if !r.failed && w.Kind == target.Delete && w.Existed {
				alive[w.doc.family]--
			}
		}
	}
	markStretch(t.requests[from:], &request{}, alive, from == 0)
}

// markStretch takes for clean-up the deletes of what was listed, those that empty a collection without a look at the
// outcome, and the listings that serve them.
func markStretch(stretch []*request, next *request, alive map[*family]int, first bool) {
	if len(stretch) == 0 {
		return
	}
	listedBy, cleaning, empty := map[*doc]*request{}, first, 0
	for _, r := range stretch {
		for _, d := range r.docs {
			listedBy[d] = r
		}
		if r.lists() && len(r.docs) == 0 {
			empty++
		}
		if r.all(func(w *write) bool {
			checked := next.kind != tracefile.Commit && (next.family == w.doc.family || slices.Contains(next.docs, w.doc))
			return listedBy[w.doc] != nil || alive[w.doc.family] <= 0 && !checked
		}) {
			r.role = cleanUp
			for _, w := range r.writes {
				cmp.Or(listedBy[w.doc], r).role = cleanUp
			}
		}
		cleaning = cleaning || r.role == cleanUp
	}
	for _, r := range stretch {
		if r.lists() && (len(r.docs) == 0 && (cleaning || empty > 1) || r.query.Collection == "") {
			r.role = cleanUp
		}
	}
}

// The fewest documents in a loop that seeds: with IDs that were typed, and with generated ones.
const typedLoop, generatedLoop = 3, 5

// markSeeding looks at each run of requests that only put documents into the same collection.
func (t *recording) markSeeding() {
	counting := map[*family]bool{}
	for _, f := range t.ordered {
		counting[f] = t.countsUp(f)
	}
	typed := func(w *write) bool { return !w.doc.form.generated() && !counting[w.doc.family] }
	puts := func(r *request) bool {
		return r.session == 0 && r.all(func(w *write) bool { return !w.transforms() && (w.creates() || w.Kind == target.Set && typed(w)) })
	}
	last := len(t.requests) - 1
	for last >= 0 && (t.requests[last].role == cleanUp || t.requests[last].kind == tracefile.Unlisten) {
		last--
	}
	settingUp := true // until a test does anything else
	for from, to := 0, 0; from <= last; from = to {
		first := t.requests[from]
		if to = from + 1; first.role == cleanUp || !puts(first) {
			settingUp = first.role == cleanUp || settingUp && first.kind == tracefile.Unlisten
			continue
		}
		documents := len(first.writes)
		for ; to <= last && puts(t.requests[to]) && alike(first, t.requests[to]); to++ {
			documents += len(t.requests[to].writes)
		}
		if to > last {
			break // nothing follows that it could have prepared for
		}
		settingUp = settingUp || first.all(restores)
		for _, r := range t.requests[from:to] {
			// What the application does has marks of its own: a commit for each, the server's time, a refusal to overwrite.
			own := len(r.writes) == 1 && (r.writes[0].stamps() || r.writes[0].Condition == target.IfAbsent)
			switch byHand := r.all(typed); {
			case byHand && !own && (settingUp || documents >= typedLoop), settingUp && len(r.writes) >= generatedLoop:
				r.role = seeding
			case byHand && documents >= typedLoop, settingUp && documents >= generatedLoop:
				r.weight, r.doubtful = 1/float64(to-from), true
			default:
				r.doubtful = byHand
			}
		}
	}
}

func alike(a, b *request) bool {
	return a.writes[0].doc.family == b.writes[0].doc.family && (len(a.writes) == 1) == (len(b.writes) == 1) &&
		a.writes[0].doc.form.generated() == b.writes[0].doc.form.generated()
}

// restores reports whether a write puts back what a document first held, as tests that share fixtures do.
func restores(w *write) bool {
	return w.Existed && len(w.doc.writes) > 0 && slices.Equal(w.After, w.doc.writes[0].After)
}

// countsUp reports whether a family's documents are numbered in the order of their making, all through the trace.
func (t *recording) countsUp(f *family) bool {
	made := slices.DeleteFunc(slices.Clone(f.writes), func(w *write) bool { return !w.creates() || w.doc.form.scheme != numbered })
	if len(made) < steadySeries || made[len(made)-1].request.at-made[0].request.at < (t.length-t.requests[0].at)/2 {
		return false
	}
	between := 0 // requests that are not part of it
	for _, r := range t.requests {
		if r.at > made[0].request.at && r.at < made[len(made)-1].request.at && (len(r.writes) == 0 || r.writes[0].doc.family != f) {
			between++
		}
	}
	const interruptions = 10
	return between >= interruptions && trend(len(made), func(a, b int) int { return cmp.Compare(made[a].doc.form.number, made[b].doc.form.number) }) != 0
}
