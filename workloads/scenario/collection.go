package scenario

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/generate"
)

const (
	defaultPreloadOver = time.Hour
	maxOffset          = 100 * 365 * 24 * time.Hour
)

var (
	collectionKeys = []string{"id", "fields", "preload", "preload_over", "pick", "grows"}
	// In the order of PickKind, from Uniform.
	pickNames = []string{"uniform", "zipfian", "latest", "in_order", "key_order", "new"}
)

func (r *reader) readCollections(node *input.Node) {
	keys, bodies := r.Map(node)
	if len(keys) == 0 && (node.Is(input.Map) || node.Is(input.Null)) {
		r.Problem(node.Position, "a scenario needs at least one collection")
	}
	// All are declared first, since any may refer to any other.
	for _, key := range keys {
		c := &Collection{Position: key.Position, Path: key.Text}
		r.collections[c.Path] = c
		r.scenario.Collections = append(r.scenario.Collections, c)
	}
	r.needs = map[*Collection][]reference{}
	for i, c := range r.scenario.Collections {
		r.readPath(c)
		r.readCollection(c, bodies[i])
		r.needs[c], r.references = r.references, nil
	}
}

func (r *reader) readPath(c *Collection) {
	segments := strings.Split(c.Path, "/")
	if len(segments)%2 == 0 {
		r.Problem(c.Position, "%q is the path of a document; a collection's is like users or users/*/events", c.Path)
		return
	}
	r.Check(c.Position, document.NameOf(c.Path+"/id").Check())
	c.Below = c.Path
	if at := strings.LastIndex(c.Path, "/*/"); at >= 0 {
		c.Parent, c.Below = r.refer(c.Path[:at], c.Position, true), c.Path[at+len("/*/"):]
	}
	for i := 0; i < len(segments); i += 2 {
		if segments[i] == "*" {
			r.Problem(c.Position, "* stands for a document's ID, not a collection's")
		}
	}
}

func (r *reader) readCollection(c *Collection, body *input.Node) {
	r.Object(body, collectionKeys...)
	c.ID, c.Pick = generate.Auto, Pick{Kind: Uniform}
	if id := body.Get("id"); id != nil {
		c.ID = r.idShape(id, r.shape)
	}
	if pick := body.Get("pick"); pick != nil {
		c.Pick = r.pick(pick)
	}
	// Choosing a document must not depend on itself. Its fields may.
	for i := range r.references {
		r.references[i].toChoose = true
	}
	c.Fields = r.fields(body.Get("fields"))

	preload := float64(r.Int(body.Get("preload"), 0, MaxPreload, 0))
	if r.Bool(body.Get("grows")) {
		preload = math.Ceil(preload * r.options.Scale)
	}
	if preload > MaxPreload {
		r.Problem(body.Get("preload").Position, "scaled, this is %.3g documents, and the limit is %d", preload, MaxPreload)
	}
	c.Preload = int(preload)
	c.PreloadOver = r.Duration(body.Get("preload_over"), 0, maxOffset, defaultPreloadOver)
}

func (r *reader) pick(node *input.Node) Pick {
	if node.Is(input.Map) {
		r.Object(node, "id")
		if id := r.Require(node, "id"); id != nil {
			return Pick{ByID, r.idShape(id, r.literal)}
		}
		return Pick{Kind: Uniform}
	}
	return Pick{Kind: Uniform + PickKind(r.Choice(node, "pick", pickNames...))}
}

// collection returns the collection declared at path, or nil.
func (r *reader) collection(path string, at input.Position) *Collection {
	c := r.collections[path]
	if c == nil && len(r.collections) > 0 {
		r.Problem(at, "%q is not under \"collections\"; %s", path, input.Suggest(path, slices.Sorted(maps.Keys(r.collections))))
	}
	return c
}

// reference is a use of the current document in a collection.
type reference struct {
	input.Position
	to *Collection
	// toChoose marks one that is needed before the document that has it can be named.
	toChoose bool
}

func (r *reader) refer(path string, at input.Position, toChoose bool) *Collection {
	c := r.collection(path, at)
	if c != nil {
		r.references = append(r.references, reference{at, c, toChoose})
	}
	return c
}
