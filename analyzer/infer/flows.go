package infer

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// step is the reads or writes of one shape in a flow, over all of its starts.
type step struct {
	verb       scenario.Verb
	collection *collection
	shared     *doc
	// detail tells it from others with the same verb and collection.
	detail string
	rounds int

	writes  []*write
	changes []change
	queries []*request
}

func (s *step) key() string {
	key := string(s.verb) + " " + s.collection.path + s.detail
	if s.shared != nil {
		key += " of " + s.collection.sharedID(s.shared)
	}
	return key
}

// merge adds the rounds of next to the step of its shape, or else adds it to steps.
func merge(steps []*step, next *step) []*step {
	at := slices.IndexFunc(steps, func(s *step) bool {
		return s.verb == next.verb && s.collection == next.collection && s.shared == next.shared && s.detail == next.detail
	})
	if next.rounds = max(next.rounds, 1); at < 0 {
		return append(steps, next)
	}
	s := steps[at]
	s.rounds, s.writes, s.queries = s.rounds+next.rounds, append(s.writes, next.writes...), append(s.queries, next.queries...)
	if !slices.EqualFunc(s.changes, next.changes, func(a, b change) bool { return a.Action == b.Action && slices.Equal(a.Path, b.Path) }) {
		s.changes = tidy(append(s.changes, next.changes...))
	}
	return steps
}

// flow is all the requests, or transactions, of one shape.
type flow struct {
	key         string
	steps       []*step
	transaction bool
	mobile      bool
	stale       time.Duration
	// starts is when each began, and weight what they count for together.
	starts []time.Duration
	weight float64
	// doubt says why the application may not do this at all.
	doubt string
}

// gatherFlows sorts the traffic by shape. A transaction counts once, by the attempt that went through.
func (t *recording) gatherFlows() {
	open := map[uint64][]*request{}
	var sessions []uint64
	for _, r := range t.requests {
		switch {
		case r.role != traffic || r.after != nil || r.kind > tracefile.Query:
		case r.session == 0:
			t.addStart([]*request{r})
		default:
			if open[r.session] == nil {
				sessions = append(sessions, r.session)
			}
			open[r.session] = append(open[r.session], r)
		}
	}
	for _, session := range sessions {
		if !slices.ContainsFunc(open[session], func(r *request) bool { return r.failed }) {
			t.addStart(open[session])
		}
	}
}

func (t *recording) addStart(requests []*request) {
	first := requests[0]
	next := flow{transaction: first.session != 0, mobile: first.mobile}
	if !next.transaction && !next.mobile && first.stale > 0 {
		next.stale = min(max(first.stale.Round(time.Second), time.Second), time.Hour)
	}
	for _, r := range requests {
		if r.query != nil && r.query.Collection != "" {
			next.steps = merge(next.steps, t.queryStep(r))
		}
		for i := 0; r.query == nil && i < len(r.docs); i++ {
			next.steps = merge(next.steps, t.getStep(r.docs[i]))
		}
		// A mobile client's transaction shows only as a commit that checks what was read.
		for _, w := range r.writes {
			if r.mobile && (w.Kind == target.Verify || w.Condition == target.IfUnchanged) {
				next.transaction, next.steps = true, merge(next.steps, t.getStep(w.doc))
			}
		}
		for _, w := range r.writes {
			if w.Kind != target.Verify {
				next.steps = merge(next.steps, t.writeStep(w))
			}
		}
	}
	if len(next.steps) == 0 {
		return
	}
	f := t.flowLike(&next)
	f.starts, f.weight = append(f.starts, first.at), f.weight+first.weight
	if !first.doubtful {
		f.doubt = ""
	} else if len(f.starts) == 1 {
		f.doubt = "the application makes this write, and it is not the tests' seeding"
	}
}

func (t *recording) getStep(d *doc) *step {
	s := &step{verb: scenario.Get, collection: t.home(d)}
	if d.shared {
		s.shared = d
	}
	return s
}

// flowLike adds the steps of one start to the flow of its shape.
func (t *recording) flowLike(start *flow) *flow {
	var keys []string
	for _, s := range start.steps {
		keys = append(keys, s.key())
	}
	// One document and several are different operations, but several and several more are not.
	if !start.transaction && len(start.steps) == 1 && start.steps[0].rounds > 1 {
		keys = append(keys, "together")
	}
	for name, is := range map[string]bool{"transaction": start.transaction, "mobile": start.mobile, "stale": start.stale > 0} {
		if is {
			keys = append(keys, name)
		}
	}
	slices.Sort(keys)
	start.key = strings.Join(keys, "\n")
	f := t.flowsByKey[start.key]
	if f == nil {
		t.flowsByKey[start.key], t.flows = start, append(t.flows, start)
		return start
	}
	for _, s := range start.steps {
		f.steps = merge(f.steps, s)
	}
	return f
}

// balance adds flows that make what others delete, since a collection that ran empty would look like a hotspot.
func (t *recording) balance() {
	for _, f := range t.flows {
		for _, s := range f.steps {
			c, rounds := s.collection, f.weight*float64(s.rounds)/float64(len(f.starts))
			switch {
			case s.verb == scenario.Create:
				c.created += rounds
			case s.verb == scenario.Delete && s.deleteOrder() == "":
				c.deleted += rounds
			case s.verb == scenario.Query && len(s.queries[0].then) > 0 && s.queries[0].then[0].writes[0].Kind == target.Delete:
				c.deleted += f.weight
			}
		}
	}
	for _, c := range t.collections {
		if c.deleted > c.created && c.ids.fixed == 0 && !c.ids.daily {
			f := t.flowLike(&flow{steps: []*step{{verb: scenario.Create, collection: c, rounds: 1}}})
			if len(f.starts) == 0 {
				f.doubt = "what is deleted was once created, though the recording did not show it"
			}
			f.starts, f.weight = append(f.starts, 0), f.weight+c.deleted-c.created
		}
	}
}

func (f *flow) outline(rate *outline.Node) *outline.Node {
	steps, writes, several := outline.List(), false, len(f.steps) > 1
	picked := map[*collection]bool{}
	for _, s := range f.steps {
		rounds := float64(s.rounds) / float64(len(f.starts))
		// A second update in one collection is of another document.
		n := s.outline(rounds, picked[s.collection])
		if s.verb.Writes() {
			picked[s.collection], s.collection.locked = true, s.collection.locked || f.transaction && s.verb != scenario.Create
			n.Note(guess(f.doubt))
		} else if f.stale > 0 {
			n.Set("stale", input.FormatDuration(f.stale))
		}
		writes, several = writes || s.verb.Writes(), several || n.Get("repeat") != nil
		steps.Add(n)
	}
	switch {
	case f.transaction && !writes:
		steps = outline.List(outline.Map("transaction", steps, "read_only", true))
	case f.transaction:
		steps = outline.List(outline.Map("transaction", steps))
	case several:
		steps = outline.List(outline.Map("batch", steps))
	}
	n := outline.Map("rate", rate)
	if f.mobile {
		n.Set("client", "mobile")
	}
	return n.Set("steps", steps)
}

// outline writes a step that is done some times in each start, on average.
func (s *step) outline(rounds float64, another bool) *outline.Node {
	repeat := min(int(math.Round(rounds)), scenario.MaxRepeat/10)
	n := outline.Map(string(s.verb), s.collection.path)
	if s.queries != nil {
		n = s.search(false)
	} else if pick := s.pick(repeat > 1 || another); pick != nil {
		n.Set("pick", pick)
	}
	c := s.collection
	if c.parent.need(); s.verb != scenario.Create {
		c.need()
	}
	if s.verb == scenario.Update {
		// Where the document may be missing through no fault of the application's, that must not count as an error.
		_, only := c.sharedIDs()
		if c.deleted > 0 || c.parent != nil || c.ids.daily || s.shared != nil && !only || c.indexes.TTLField(c.id) != nil {
			n.Set("upsert", true)
		}
		n.Set("set", s.edits())
	}
	if repeat > 1 && s.shared == nil {
		n.Set("repeat", repeat)
	}
	return n
}

func (s *step) pick(afresh bool) *outline.Node {
	c := s.collection
	switch ids, only := c.sharedIDs(); {
	case s.verb == scenario.Create || c.ids.daily || s.shared != nil && only && len(ids) == 1:
		return nil
	case s.shared != nil:
		return outline.Map("id", c.sharedID(s.shared)).Note(guess(s.shared.doubt))
	case s.verb == scenario.Delete && s.deleteOrder() != "" || afresh:
		if s.verb == scenario.Delete {
			return outline.Of(cmp.Or(s.deleteOrder(), "uniform"))
		}
		return outline.Of("uniform")
	}
	return nil
}
