package edge

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/sample"
)

// Window is the time over which a Tracker looks at once.
const Window = 10 * time.Second

const (
	// One key in 32 leaves an edge of 400 writes a second three times the keys it needs to be seen.
	maxStride  = 32
	sampleSize = 160
	// An edge with only part of a space's traffic is judged by its share of the
	// sample. Where that could matter, the next sample holds this many of its keys.
	preciseSize, preciseFrom = 4096, 2000

	// Slow edges, and keys that are far out of order, show only over longer
	// windows: each of the two longer ones spans this many of the one before.
	span        = 6
	carriedKeys = 40
)

// Memory is the number of windows after which a Tracker that gets no keys has nothing more to tell, and need not be closed.
const Memory = span * span

// Sighting is an edge, and the writes at it.
type Sighting struct {
	Earlier, Later []byte
	// From and To are the windows that it was seen in; To is not included.
	From, To int
	// Writes is its keys in all of them. It is exact if the edge is all of the
	// space's traffic or every key was sampled, and otherwise errs low.
	Writes float64
	// Share is its part of the sample.
	Share float64
}

// Tracker follows the new keys of one space.
type Tracker struct {
	sample.Sampler
	shards int
	longer [2]longWindow
	recent [Memory]float32 // the keys in each window, round and round
}

type longWindow struct {
	from    int
	items   []sample.Item
	weights map[int]float64 // the writes that a key from each Window stands for
}

// NewTracker returns a tracker. Call Due for each new key, and if it says so,
// Add the key with its time as the tag. It gets one in shards of all the keys.
func NewTracker(seed uint64, shards int) *Tracker {
	t := &Tracker{shards: shards}
	t.Seed(seed)
	t.Reset(1, 4*sampleSize, t.maxStride())
	return t
}

func (t *Tracker) maxStride() int { return max(maxStride/t.shards, 1) }

// Close ends a window, and tells sight of the edges in it and in any longer
// window that ends with it. If last is set, they all end.
func (t *Tracker) Close(window int, last bool, sight func(Sighting)) {
	items, seen := t.Items(), float64(t.Seen())
	t.recent[window%len(t.recent)] = float32(seen)
	stride, limit := min(int(seen/sampleSize), t.maxStride()), 4*sampleSize
	if len(items) > 0 {
		sample.Sort(items)
		t.longer[0].carry(items, window, func(int) float64 { return seen / float64(len(items)) })
		for _, edge := range Find(items) {
			share := float64(len(edge.Members)) / float64(len(items))
			sight(Sighting{edge.Earlier, edge.Later, window, window + 1, seen * lowShare(share, len(items), seen), share})
			if share < 1 && share*seen*float64(t.shards) >= preciseFrom {
				stride, limit = min(stride, int(share*seen/preciseSize)), math.MaxInt
			}
		}
	}
	t.Reset(stride, limit, t.maxStride())

	for level, length := 0, span; level < len(t.longer) && (last || (window+1)%length == 0); level, length = level+1, length*span {
		w := &t.longer[level]
		sample.Sort(w.items)
		if level+1 < len(t.longer) && len(w.items) > 0 {
			t.longer[level+1].carry(w.items, w.from, w.weight)
		}
		w.find(window+1, sight)
		*w = longWindow{items: w.items[:0]}
	}
}

// Keys is the exact number of keys in a window that a Sighting still covers.
func (t *Tracker) Keys(window int) float64 { return float64(t.recent[window%len(t.recent)]) }

// lowShare takes two standard errors off a share, so that no finding rests on
// the luck of a sample.
func lowShare(share float64, sampled int, of float64) float64 {
	return share - 2*math.Sqrt(share*(1-share)/float64(sampled)*max(1-float64(sampled)/of, 0))
}

func windowOf(item sample.Item) int { return int(time.Duration(item.Tag) / Window) }

func (w *longWindow) weight(window int) float64 { return w.weights[window] }

// carry copies evenly spaced keys from a sorted sample of a shorter window.
func (w *longWindow) carry(items []sample.Item, from int, weight func(window int) float64) {
	if len(w.items) == 0 {
		w.from, w.weights = from, map[int]float64{}
	}
	count := min(len(items), carriedKeys)
	keys := make([]byte, 0, count*len(items[0].Key))
	for i := range count {
		item, start := items[(2*i+1)*len(items)/(2*count)], len(keys)
		keys = append(keys, item.Key...)
		item.Key = keys[start:]
		w.items = append(w.items, item)
		w.weights[windowOf(item)] = weight(windowOf(item)) * float64(len(items)) / float64(count)
	}
}

func (w *longWindow) find(to int, sight func(Sighting)) {
	total := 0.0
	for _, item := range w.items {
		total += w.weight(windowOf(item))
	}
	for _, edge := range Find(w.items) {
		writes := 0.0
		for _, item := range edge.Members {
			writes += w.weight(windowOf(item))
		}
		share := float64(len(edge.Members)) / float64(len(w.items))
		writes *= lowShare(share, len(w.items), total) / share
		sight(Sighting{edge.Earlier, edge.Later, w.from, to, writes, share})
	}
}
