package keyviz

import "slices"

// widen joins columns in pairs. Each pair keeps as many points as the larger had, or as a new column might.
func (s *strand) widen() {
	points, keys := s.points, s.keys
	s.points, s.keys = make([]point, 0, len(points)), make([]byte, 0, len(keys))
	var pair [2][]mark
	var both []mark
	for len(points) > 0 {
		column := points[0].column / 2
		pair[0], pair[1] = pair[0][:0], pair[1][:0]
		for ; len(points) > 0 && points[0].column/2 == column; points = points[1:] {
			p := points[0]
			pair[p.column%2], keys = append(pair[p.column%2], mark{p, keys[:p.keySize]}), keys[p.keySize:]
		}
		both = appendMerged(both[:0], pair[0], pair[1])
		s.keep(thin(both, max(len(pair[0]), len(pair[1]), s.share), column))
	}
	for i := range s.sweeps {
		s.sweeps[i].column /= 2
	}
}

// appendMerged appends two columns' marks in key order. Each is in order already,
// unless it was closed twice because the columns widened under it.
func appendMerged(both, a, b []mark) []mark {
	for len(a) > 0 && len(b) > 0 {
		if byKey(a[0], b[0]) <= 0 {
			both, a = append(both, a[0]), a[1:]
		} else {
			both, b = append(both, b[0]), b[1:]
		}
	}
	if both = append(append(both, a...), b...); !slices.IsSortedFunc(both, byKey) {
		slices.SortStableFunc(both, byKey)
	}
	return both
}

// thin joins neighbouring marks into at most the given number, in place.
func thin(marks []mark, keys int, column uint16) []mark {
	if len(marks) <= keys {
		for i := range marks {
			marks[i].column = column
		}
		return marks
	}
	total := 0.0
	for _, m := range marks {
		total += float64(m.count)
	}
	kept, before := marks[:0], 0.0
	slotOf := func(m mark) int { return int((before + float64(m.count)/2) * float64(keys) / total) }
	for from, to := 0, 0; from < len(marks); from = to {
		var g gauge
		for slot := slotOf(marks[from]); to < len(marks) && slotOf(marks[to]) == slot; to++ {
			g.add(marks[to].count, marks[to].mean, marks[to].worst)
			before += float64(marks[to].count)
		}
		// The key is drawn by weight, so that no part of the space gains on average.
		at := from
		for left := phaseOf(int(column)+from) * float64(g.count); at < to-1 && left >= float64(marks[at].count); at++ {
			left -= float64(marks[at].count)
		}
		joined := marks[at]
		joined.column = column
		joined.count, joined.mean, joined.worst = g.read()
		kept = append(kept, joined)
	}
	return kept
}
