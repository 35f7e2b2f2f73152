package flow

import (
	"context"
	"fmt"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/random"
)

// Preload hands load the documents that exist before the clock starts, dated up
// to the given time. It stops early, without an error, once ctx ends.
//
// Documents that can be picked are all named first, so that two collections
// may refer to each other.
func (w *Workload) Preload(ctx context.Context, until time.Duration, load func(target.Write) error) error {
	p := preloader{until: until, names: map[*collection][]string{}}
	p.init(w)
	for _, source := range w.scenario.Collections {
		if source.Picked {
			p.nameAll(ctx, w.collections[source.Path])
		}
	}
	var fields []byte
	for _, source := range w.scenario.Collections {
		c := w.collections[source.Path]
		for n := 0; n < c.Preload && ctx.Err() == nil; n++ {
			name := p.name(c, n)
			p.context.Random = p.random
			fields = c.fields.Append(fields[:0], &p.context)
			if err := load(target.Write{Kind: target.Set, Collection: c.target, Name: name, Fields: fields}); err != nil {
				return input.Problems{{Position: c.Position, Message: fmt.Sprintf("cannot preload %q: %v", c.Path, err)}}
			}
		}
	}
	w.live.numbering = w.live.Shards > 1
	return nil
}

type preloader struct {
	scope
	until time.Duration
	names map[*collection][]string
}

func (p *preloader) nameAll(ctx context.Context, c *collection) {
	names := make([]string, 0, c.Preload)
	seen, unique := map[string]bool{}, c.ID.Traits().Unique
	for n := 0; n < c.Preload && ctx.Err() == nil; n++ {
		name := string(p.name(c, n))
		if names = append(names, name); !seen[name] {
			c.added(name).preloaded++
		}
		if !unique {
			seen[name] = true
		}
	}
	p.names[c] = names
}

// name makes document n of a collection the current one. A subcollection's
// documents are dealt to the parents in turn.
func (p *preloader) name(c *collection, n int) document.Name {
	p.reset(random.Stream(p.workload.scenario.Seed).Fork(c.label).Fork(uint64(n)))
	p.setTime(p.until - time.Duration(float64(c.PreloadOver)*float64(c.Preload-1-n)/float64(c.Preload)))
	if names := p.names[c]; names != nil {
		p.enter(c, document.Name(names[n]))
		return p.document(c)
	}
	if parents := p.names[c.parent]; len(parents) > 0 {
		p.enter(c.parent, document.Name(parents[n%len(parents)]))
	}
	return p.choose(c, pickNew, p.random)
}
