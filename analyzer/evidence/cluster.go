package evidence

import (
	"bytes"
	"slices"

	"github.com/firedrill/firedrill/target/sample"
)

const (
	// ClusterDocuments is the most documents that count as a few.
	ClusterDocuments = 100
	// At this stride, 500 operations a second on that many documents sample each
	// of them six times a window. Scattered traffic samples each at most once.
	clusterStride      = 8
	clusterSampleLimit = 2048
)

// closeCluster finds the neighbouring documents with most traffic in a window.
func (s *space) closeCluster(window int) {
	items, seen := s.existing.Items(), float64(s.existing.Seen())
	defer s.existing.Reset(min(int(seen)/(clusterSampleLimit/2), clusterStride), clusterSampleLimit, clusterStride)
	if len(items) == 0 {
		return
	}
	sample.Sort(items)
	var starts []int // where each distinct key begins, and then the end
	for i := range items {
		if i == 0 || !bytes.Equal(items[i].Key, items[i-1].Key) {
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(items))

	width, best := min(ClusterDocuments, len(starts)-1), 0
	for i := range len(starts) - width {
		if starts[i+width]-starts[i] > starts[best+width]-starts[best] {
			best = i
		}
	}
	// Documents at either end that were sampled once are only passers-by.
	from, to := best, best+width
	for to-from > 1 && starts[from+1]-starts[from] == 1 {
		from++
	}
	for to-from > 1 && starts[to]-starts[to-1] == 1 {
		to--
	}
	cluster, share := &s.Cluster, float64(starts[to]-starts[from])/float64(len(items))
	cluster.Operations.raise(window, share*seen)
	if share*seen > cluster.peak {
		cluster.peak, cluster.Documents, cluster.Share = share*seen, to-from, share
		cluster.First, cluster.Last = slices.Clone(items[starts[from]].Key), slices.Clone(items[starts[to]-1].Key)
	}
}
