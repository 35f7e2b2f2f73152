package fix

import (
	"slices"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/outline"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// fault is a finding to remedy.
type fault struct {
	rules.Finding
	seen *record.Run
	// target is the total rate to size the remedy for.
	target float64
}

// excessAtTarget is how many times its limit a figure would be that grows with the rate.
func (f fault) excessAtTarget() float64 {
	excess, summary := f.Excess, &f.seen.Summary
	if excess == 0 {
		excess = 1 // the rule has no figure, but things failed
	}
	return excess * f.target / (float64(summary.Total.Scheduled) / float64(summary.Duration))
}

// remedies is by rule. One that sets no title has found nothing to do.
var remedies = map[string]func(*draft, fault){
	"missing-index":     addIndexes,
	"sequential-index":  spreadIndex,
	"ttl-indexed":       exempt,
	"index-fanout":      exempt,
	"index-entry-limit": exempt,
	"sequential-id":     scatter,
	"bulk-delete":       scatter,
	"hot-document":      shardCounter,
	"offset-pagination": pageByCursor,
	"deleted-data-scan": resumeByCursor,
}

// scatter gives new documents random IDs, or has a job take existing ones out of order.
func scatter(d *draft, f fault) {
	for _, c := range d.collections(f.Collection) {
		// IDs that are another collection's are scattered there.
		if of, ok := c.ID.(generate.IDOf); ok {
			c = d.from.Collections[slices.IndexFunc(d.from.Collections, func(other *scenario.Collection) bool { return other.Path == of.Collection })]
		}
		if c.ID == generate.Auto || c.ID == generate.UUID4 || !c.Created || f.Rule == "bulk-delete" {
			scatterPicks(d, c)
			continue
		}
		d.body(c).Set("id", "auto")
		d.title = "Scatter the IDs in " + c.Path
		d.must("Let Firestore choose the IDs of new documents in %s, or use UUIDv4s. Existing documents can keep theirs.", c.Path)
		d.must("If the old ID's number or time is needed, keep it in a field, and exempt that from indexing.")
	}
}

func scatterPicks(d *draft, c *scenario.Collection) {
	unordered := "uniform"
	change := func(pick scenario.Pick, n *outline.Node) {
		if pick.Kind == scenario.KeyOrder && (c.ID == generate.Auto || c.ID == generate.UUID4) {
			unordered = "in_order" // each document once, still
		} else if pick.Kind != scenario.KeyOrder && pick.Kind != scenario.InOrder {
			return
		}
		n.Set("pick", unordered)
		d.title = "Work through " + c.Path + " in scattered order"
		d.must("Have the job take the documents of %s in shuffled order, or work through many ranges of IDs side by side.", c.Path)
	}
	change(c.Pick, d.body(c))
	for _, step := range d.steps(c.LastID()) {
		if step.Collection == c {
			change(step.Pick, d.node(step))
		}
	}
}

func pageByCursor(d *draft, f fault) {
	for _, step := range d.steps(f.Collection) {
		if step.Search == nil || step.Search.Offset == nil && !step.Search.ByOffset {
			continue
		}
		n := d.node(step)
		if n.Delete("offset"); step.Search.ByOffset {
			n.Set("page_by", "cursor")
		} else {
			n.Note("paged by cursor, so that any page costs what this first one does")
		}
		d.title = "Page through " + f.Collection + " with a cursor"
		d.must("In the query %s, replace the offset with startAfter(the last document of the page before). Pages can then be turned, but not jumped to.", shapeOf(step))
	}
}

func resumeByCursor(d *draft, f fault) {
	for _, step := range d.steps(f.Collection) {
		if s := step.Search; s != nil && !s.Resume && (s.Then == scenario.ThenDelete || s.Then == scenario.ThenUpdate) {
			d.node(step).Set("cursor", true)
			d.title = "Read the queue " + f.Collection + " from a cursor"
			d.must("Start the query %s after the last item handled, and save that position now and then so that it survives a restart.", shapeOf(step))
			d.must("An item that arrives behind the cursor is missed, so sweep from the start once in a while.")
		}
	}
}
