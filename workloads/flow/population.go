package flow

import (
	"math/bits"
	"slices"

	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/workloads/generate"
	"github.com/firedrill/firedrill/workloads/scenario"
)

// population is the documents that exist in one collection under one parent,
// oldest first. A deleted document leaves a hole until half are holes.
type population struct {
	names     []string
	holes     int
	preloaded int
	positions map[string]int // only where documents are deleted
	zipf      generate.Zipf
	walks     map[*picker][]string // what each ordered pick has yet to visit
}

func (p *population) add(name string) {
	if p.positions != nil {
		p.positions[name] = len(p.names)
	}
	p.names = append(p.names, name)
}

func (p *population) remove(name []byte) {
	at, ok := p.positions[string(name)]
	if !ok {
		return
	}
	delete(p.positions, string(name))
	p.names[at] = ""
	p.holes++
	for len(p.names) > 0 && p.names[len(p.names)-1] == "" {
		p.names, p.holes = p.names[:len(p.names)-1], p.holes-1
	}
	if p.holes > len(p.names)/2 {
		p.compact()
	}
}

func (p *population) living() []string {
	return slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return name == "" })
}

// pick returns a name, or "" if there is none.
func (p *population) pick(by *picker, stream *random.Stream, turn generate.Turn) string {
	if p == nil || len(p.names) == 0 {
		return ""
	}
	if by.kind == scenario.InOrder || by.kind == scenario.KeyOrder {
		return p.walk(by, turn)
	}
	for {
		var at int
		switch n := len(p.names); by.kind {
		case scenario.Zipfian:
			at = p.scatter(p.zipf.Rank(stream.Float(), n))
		case scenario.Latest:
			at = n - 1 - p.zipf.Rank(stream.Float(), n)
		default:
			at = stream.Below(n)
		}
		if name := p.names[at]; name != "" {
			return name
		}
	}
}

// scatter spreads the popular documents over the preloaded ones, so that they
// are not neighbours just because their IDs count up.
func (p *population) scatter(rank int) int {
	const prime = 2654435761 // above any count, so this is a permutation
	n := min(p.preloaded, len(p.names))
	if rank >= n {
		return rank
	}
	high, low := bits.Mul64(uint64(rank), prime)
	return int(bits.Rem64(high, low, uint64(n)))
}

// share returns the documents that fall to one shard: its turns among the
// preloaded ones, and those that it made, which no other knows of.
func (p *population) share(turn generate.Turn) []string {
	var names []string
	for i, name := range p.names {
		if name != "" && (i >= p.preloaded || int64(i)%(1+turn.Skip) == turn.Ahead) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return p.living()
	}
	return names
}

// forgetOlder drops the older half of the documents that were not preloaded.
func (p *population) forgetOlder(roundUp int) {
	first := min(p.preloaded, len(p.names))
	clear(p.names[first : first+(len(p.names)-first+roundUp)/2])
	p.compact()
}

func (p *population) compact() {
	p.names, p.holes = p.living(), 0
	if p.positions != nil {
		p.positions = make(map[string]int, len(p.names))
		for i, name := range p.names {
			p.positions[name] = i
		}
	}
}

// walk visits each document once, then starts again with those there are then.
func (p *population) walk(by *picker, turn generate.Turn) string {
	if p.walks == nil {
		p.walks = map[*picker][]string{}
	}
	for ahead := p.walks[by]; ; ahead = ahead[1:] {
		if len(ahead) == 0 {
			if ahead = p.share(turn); by.kind == scenario.KeyOrder {
				slices.Sort(ahead)
			}
		}
		if _, exists := p.positions[ahead[0]]; exists || p.positions == nil {
			p.walks[by] = ahead[1:]
			return ahead[0]
		}
	}
}
