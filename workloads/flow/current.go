package flow

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// scope holds the current document of each collection, for one start.
type scope struct {
	workload *Workload
	random   random.Stream
	context  generate.Context
	current  []currentDocument
	allotted []allotment
}

type currentDocument struct {
	collection *collection
	name       document.Name
}

func (s *scope) init(workload *Workload) {
	s.workload = workload
	s.context.Current = func(path string) document.Name { return s.document(workload.collections[path]) }
}

func (s *scope) reset(stream random.Stream) {
	s.random, s.current = stream, s.current[:0]
}

func (s *scope) setTime(now time.Duration) { s.context.Now = now + s.workload.live.sinceEpoch }

// document returns the current document, and draws it if this is its first use.
// A name is valid only until the next one is chosen in its collection.
func (s *scope) document(c *collection) document.Name {
	for i := range s.current {
		if s.current[i].collection == c {
			return s.current[i].name
		}
	}
	return s.choose(c, c.pick, s.random.Fork(c.label))
}

// choose makes a document the current one. If there is none to pick it names a
// new one, and the database then answers as it does for a missing document.
func (s *scope) choose(c *collection, by *picker, stream random.Stream) document.Name {
	// An ID may itself call for a current document, so each level has its own buffer.
	name := s.appendHome(s.workload.takeBuffer(), c)
	var picked string
	if by.kind < scenario.New {
		picked = c.populations[string(name)].pick(by, &stream, s.context.Turn)
	}
	if picked != "" {
		name = append(name[:0], picked...)
	} else {
		name = s.appendID(name, c, by, stream)
	}
	chosen := s.makeCurrent(c, name)
	s.workload.returnBuffer(name)
	return chosen
}

func (s *scope) appendID(name document.Name, c *collection, by *picker, stream random.Stream) document.Name {
	generator, outer, turn := c.id, s.context.Random, s.context.Turn
	if by.kind == scenario.ByID {
		generator = by.id
	} else if s.workload.live.numbering {
		s.context.Turn = s.nextNumber(c)
	}
	s.context.Random = stream
	id := generate.AppendText(s.workload.takeBuffer(), generator, &s.context)
	s.context.Random, s.context.Turn = outer, turn
	name = name.Append(id)
	s.workload.returnBuffer(id)
	return name
}

// makeCurrent also forgets the documents that lay under the one it replaces.
func (s *scope) makeCurrent(c *collection, name document.Name) document.Name {
	// Entries are swapped to the end, not dropped, so that their memory is used again.
	for i := len(s.current) - 1; i >= 0; i-- {
		if other, last := s.current[i].collection, len(s.current)-1; other == c || other.isUnder(c) {
			s.current[i], s.current[last] = s.current[last], s.current[i]
			s.current = s.current[:last]
		}
	}
	s.current = slices.Grow(s.current, 1)[:len(s.current)+1]
	entry := &s.current[len(s.current)-1]
	entry.collection, entry.name = c, append(entry.name[:0], name...)
	return entry.name
}

// appendHome appends the name of a collection under its current parent.
func (s *scope) appendHome(dst document.Name, c *collection) document.Name {
	if c.parent != nil {
		dst = append(dst, s.document(c.parent)...)
	}
	return append(dst, c.below...)
}

// enter makes a document current, along with those that it lies under.
func (s *scope) enter(c *collection, name document.Name) {
	if c.parent != nil {
		home, _ := name.Split()
		s.enter(c.parent, home[:len(home)-len(c.below)])
	}
	s.makeCurrent(c, name)
}
