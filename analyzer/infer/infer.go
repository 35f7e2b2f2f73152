// Package infer turns a trace into a scenario that behaves like the application that was recorded.
//
// Most traces are of test suites, which differ from production in ways that would pass for hotspots: a few fixtures
// take all the traffic, loops seed and clear whole collections, and the clock may stand still. So requests are first
// given roles, and documents are told apart as shared or as fixtures. Then IDs and fields are described, and requests
// of one shape become a flow. Wherever the evidence runs out, the harmless reading is taken and marked as a guess.
package infer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/analyzer/words"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// mostFlows bounds those without a query. No query is ever left out, since its indexes must be known.
const mostFlows = 100

// recording is a trace, and what has been worked out about it.
type recording struct {
	header    tracefile.Header
	indexes   *index.Config
	requests  []*request
	length    time.Duration
	truncated bool
	// traffic counts the requests that are the application's own.
	traffic int

	docs          map[docKey]*doc
	families      map[familyKey]*family
	ordered       []*family // each after its parent
	collectionIDs map[string]string
	sandboxes     map[string]bool
	// byID has one document of each family in which an ID is used, and mentioned all the text that values hold.
	byID      map[string][]*doc
	mentioned map[string]bool
	dataNames map[string]bool

	places      map[placeKey]*collection
	collections []*collection
	flowsByKey  map[string]*flow
	flows       []*flow
	remarks     []string
}

// Scenario reads a trace and returns the text of a scenario with the given name.
func Scenario(in io.Reader, name string) ([]byte, error) {
	reader, err := tracefile.NewReader(in)
	if err != nil {
		return nil, err
	}
	t := &recording{
		header: reader.Header, docs: map[docKey]*doc{}, families: map[familyKey]*family{}, collectionIDs: map[string]string{},
		byID: map[string][]*doc{}, mentioned: map[string]bool{}, dataNames: map[string]bool{}, sandboxes: map[string]bool{},
		places: map[placeKey]*collection{}, flowsByKey: map[string]*flow{},
	}
	t.indexes = index.Main(t.header.Indexes)
	if err := t.read(reader); err != nil {
		return nil, err
	}
	t.assignRoles()
	t.findShared()
	t.gatherCollections()
	t.gatherFlows()
	if len(t.flows) == 0 {
		return nil, errors.New("the trace holds no read or write to make a flow of")
	}
	t.dropRareFlows()
	t.balance()
	t.remarkOnTheTrace(reader.CutShort)
	return t.checked(t.outline(name))
}

func (t *recording) dropRareFlows() {
	slices.SortStableFunc(t.flows, func(a, b *flow) int { return cmp.Compare(b.weight, a.weight) })
	plain, before := 0, len(t.flows)
	t.flows = slices.DeleteFunc(t.flows, func(f *flow) bool {
		if slices.ContainsFunc(f.steps, func(s *step) bool { return s.queries != nil }) {
			return false
		}
		if plain++; plain > mostFlows {
			delete(t.flowsByKey, f.key)
		}
		return plain > mostFlows
	})
	if dropped := before - len(t.flows); dropped > 0 {
		t.remark("The rarest %s of lookups and writes were left out.", words.Plural(dropped, "kind"))
	}
}

func (t *recording) remark(format string, args ...any) {
	t.remarks = append(t.remarks, fmt.Sprintf(format, args...))
}

func (t *recording) remarkOnTheTrace(cutShort bool) {
	counts, seeded := map[role]int{}, map[string]bool{}
	for _, r := range t.requests {
		if r.kind != tracefile.Unlisten {
			counts[r.role]++
		}
		for i := 0; r.role == seeding && i < len(r.writes); i++ {
			seeded[r.writes[i].doc.family.id] = true
		}
	}
	if counts[seeding] > 0 {
		t.remark("Left out as seeding: %s to %s.", words.Plural(counts[seeding], "request"), words.Short(strings.Join(slices.Sorted(maps.Keys(seeded)), ", ")))
	}
	if counts[cleanUp] > 0 {
		t.remark("Left out as clean-up: %s.", words.Plural(counts[cleanUp], "request"))
	}
	if t.truncated {
		t.remark("The trace is long, and only its first %s were read.", words.Plural(len(t.requests), "request"))
	} else if cutShort {
		t.remark("The trace ends in the middle of a request, and was read up to there.")
	}
	t.remarks = append([]string{
		fmt.Sprintf("Inferred by firedrill from %s. It holds none of their text values.", words.Plural(counts[traffic], "recorded request")),
		"Correct each entry that is marked as a guess, or delete its comment if it is right. Until then, a finding",
		"that rests on it is at most a warning.",
	}, t.remarks...)
}

func (t *recording) outline(name string) *outline.Node {
	root := outline.Map("name", name, "duration", "10m", "warm", true)
	if _, length := t.span(); t.header.Realistic && length > 10*time.Minute {
		root.Set("duration", input.FormatDuration(min(length, 24*time.Hour).Round(time.Second)))
	}
	if len(t.header.Indexes) > 0 {
		if file, err := input.ParseJSON("", t.indexes.File()); err == nil {
			root.Set("indexes", outline.Read(file, nil))
		}
	}

	flows, named, rates := outline.Map(), nameAll(t.flows, ""), t.rates()
	for _, f := range t.flows {
		flows.Set(named[f], f.outline(rates[f]))
	}
	if !t.header.Realistic {
		flows.Note(guess("each rate is how often the tests did it, which says nothing of production"))
	}
	listeners := t.listeners()
	root.Set("collections", t.collectionsInUse()).Set("flows", flows)
	if len(listeners.Items) > 0 {
		root.Set("listeners", listeners)
	}
	return root
}

// collectionsInUse leaves out those that were only seeded or cleaned, and that nothing refers to.
func (t *recording) collectionsInUse() *outline.Node {
	written := map[*collection]*outline.Node{}
	for more := true; more; { // a collection's fields may call for another
		more = false
		for _, c := range t.collections {
			if written[c] == nil && (c.needed || c.created > 0) {
				written[c], more = c.outline(), true
			}
		}
	}
	all := outline.Map()
	for _, c := range slices.SortedFunc(maps.Keys(written), func(a, b *collection) int { return strings.Compare(a.path, b.path) }) {
		c.addPreload(written[c])
		all.Set(c.path, written[c])
	}
	return all
}

// checked returns the scenario's text, less any flow or listener that a scenario cannot express.
func (t *recording) checked(root *outline.Node) ([]byte, error) {
	for {
		root.Items[0].Comments = t.remarks
		text := root.YAML()
		_, err := scenario.Parse("inferred", text, scenario.Options{})
		problems, _ := errors.AsType[input.Problems](err)
		parsed, syntax := input.ParseYAML("", text)
		if err == nil {
			return text, nil
		} else if syntax != nil || len(problems) == 0 || !t.leaveOut(root, parsed, problems[0]) {
			return nil, fmt.Errorf("the recording cannot be written as a scenario: %w", err)
		}
	}
}

// leaveOut removes the flow or listener in which a problem lies, if it does lie in one.
func (t *recording) leaveOut(root *outline.Node, parsed *input.Node, problem input.Problem) bool {
	for _, section := range []string{"listeners", "flows"} { // from the end of the file
		for i := 0; parsed.Get(section) != nil && i < len(parsed.Get(section).Keys); i++ {
			keys := parsed.Get(section).Keys
			if key := keys[len(keys)-1-i]; key.Line <= problem.Line {
				root.Get(section).Delete(key.Text)
				t.remark("Left out, because a scenario cannot express it: %s (%s).", key.Text, problem.Message)
				return true
			}
		}
	}
	return false
}
