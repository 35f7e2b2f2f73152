package infer

import (
	"fmt"
	"slices"

	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/workloads/outline"
)

// usualListeners stands for the clients of each of a test suite's listeners.
const usualListeners = 100

// listeners writes one entry for each shape that was listened to.
func (t *recording) listeners() *outline.Node {
	var shapes []*flow
	bySession, open, most := map[uint64]*flow{}, map[*flow]int{}, map[*flow]int{}
	for _, r := range t.requests {
		var next *step
		switch {
		case r.kind == tracefile.Unlisten:
			open[bySession[r.session]]--
			continue
		case r.kind == tracefile.Listen && r.query != nil:
			next = t.queryStep(r)
		case r.kind == tracefile.Listen && len(r.docs) > 0:
			next = t.getStep(r.docs[0])
		default:
			continue
		}
		key := next.key()
		at := slices.IndexFunc(shapes, func(f *flow) bool { return f.key == key })
		if at < 0 {
			at, shapes = len(shapes), append(shapes, &flow{key: key})
		}
		f := shapes[at]
		f.steps, bySession[r.session] = merge(f.steps, next), f
		open[f]++
		most[f] = max(most[f], open[f])
	}
	all, named := outline.Map(), nameAll(shapes, "listen")
	for _, f := range shapes {
		count := outline.Of(most[f])
		if !t.header.Realistic {
			count = outline.Of(max(most[f], usualListeners)).Note(guess(fmt.Sprintf("how many listen at once, where the recording had %d", most[f])))
		}
		var n *outline.Node
		if s := f.steps[0]; s.queries != nil {
			n = s.search(true)
		} else {
			n = s.outline(1, false)
		}
		all.Set(named[f], n.Set("count", count))
	}
	return all
}
