package evidence

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/sample"
)

const (
	// CrowdDocuments is the most documents that count as a few.
	CrowdDocuments = 100
	// At this stride, 500 writes a second on that many documents sample each of
	// them six times a window. Scattered traffic samples each at most once.
	writeStride = 8
	// Reads matter only at several times that rate.
	readStride       = 32
	crowdSampleLimit = 2048

	// A document is followed from this many sampled keys in a window, if it is among the busiest.
	minHotKeys, hotPerWindow, maxHot = 8, 4, 64
)

// Crowd is the busiest of some documents: singly, and as a few neighbours.
type Crowd struct {
	Hot []*HotDocument

	// Operations is those on the busiest neighbours in each window. The rest
	// describes them at their peak.
	Operations  Series
	Documents   int
	First, Last []byte
	Share       float64

	peak float64
}

// HotDocument is one busy document.
type HotDocument struct {
	Key        []byte
	Operations Series
	// Held is the time for which Commits kept it locked, since it was seen to be busy.
	Held    time.Duration
	Commits int64
	total   float64
}

func (c *Crowd) addHold(key []byte, held time.Duration) {
	for _, h := range c.Hot {
		if bytes.Equal(h.Key, key) {
			h.Held, h.Commits = h.Held+held, h.Commits+1
			return
		}
	}
}

type crowdSampler struct {
	sample.Sampler
	crowd     *Crowd
	maxStride int
}

func (s *crowdSampler) init(crowd *Crowd, maxStride int) {
	s.crowd, s.maxStride = crowd, maxStride
	s.Reset(1, crowdSampleLimit, maxStride)
}

// stretch is the sampled keys from one index up to another.
type stretch struct{ from, to int }

func (s stretch) keys() int { return s.to - s.from }

func (s *crowdSampler) close(window int) {
	items, seen := s.Items(), float64(s.Seen())
	if seen == 0 {
		return
	}
	sample.Sort(items)
	var documents []stretch
	for i := range items {
		if i == 0 || !bytes.Equal(items[i].Key, items[i-1].Key) {
			documents = append(documents, stretch{i, i})
		}
		documents[len(documents)-1].to++
	}
	if len(items) > 0 && seen >= negligible {
		s.crowd.addNeighbours(window, items, documents, seen)
		s.crowd.addHot(window, items, documents, seen)
	}
	s.Reset(min(int(seen)/(crowdSampleLimit/2), s.maxStride), crowdSampleLimit, s.maxStride)
}

func (c *Crowd) addNeighbours(window int, items []sample.Item, documents []stretch, seen float64) {
	keysIn := func(run []stretch) int { return run[len(run)-1].to - run[0].from }
	width := min(CrowdDocuments, len(documents))
	best := documents[:width]
	for i := range len(documents) - width + 1 {
		if run := documents[i : i+width]; keysIn(run) > keysIn(best) {
			best = run
		}
	}
	// Documents at either end that were sampled once are only passers-by.
	for len(best) > 1 && best[0].keys() == 1 {
		best = best[1:]
	}
	for len(best) > 1 && best[len(best)-1].keys() == 1 {
		best = best[:len(best)-1]
	}
	share := float64(keysIn(best)) / float64(len(items))
	if c.Operations.raise(window, share*seen); share*seen > c.peak {
		c.peak, c.Documents, c.Share = share*seen, len(best), share
		c.First, c.Last = slices.Clone(items[best[0].from].Key), slices.Clone(items[best[len(best)-1].from].Key)
	}
}

func (c *Crowd) addHot(window int, items []sample.Item, documents []stretch, seen float64) {
	documents = slices.DeleteFunc(documents, func(d stretch) bool { return d.keys() < minHotKeys })
	slices.SortStableFunc(documents, func(a, b stretch) int { return b.keys() - a.keys() })
	for _, d := range documents[:min(len(documents), hotPerWindow)] {
		key, count := items[d.from].Key, seen*float64(d.keys())/float64(len(items))
		at := slices.IndexFunc(c.Hot, func(h *HotDocument) bool { return bytes.Equal(h.Key, key) })
		if at < 0 {
			if len(c.Hot) == maxHot {
				slices.SortStableFunc(c.Hot, func(a, b *HotDocument) int { return cmp.Compare(b.total, a.total) })
				c.Hot = c.Hot[:maxHot/2]
			}
			at, c.Hot = len(c.Hot), append(c.Hot, &HotDocument{Key: slices.Clone(key)})
		}
		c.Hot[at].Operations.raise(window, count)
		c.Hot[at].total += count
	}
}
