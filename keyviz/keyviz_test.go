package keyviz_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/keyviz"
	"github.com/firedrill/firedrill/keyviz/keyviztest"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

const ms = time.Millisecond

func documents(heat *keyviz.Heat, spaces []*keyspace.Space) *keyviz.Matrix {
	return heat.Matrix(spaces, keyviz.Documents, keyviz.MaxRows, nil)
}

func columnTotals(m *keyviz.Matrix, kinds ...keyviz.Kind) []int {
	totals := make([]int, m.Columns)
	for cell, count := range m.Plane(keyviz.Count, kinds...) {
		totals[cell%m.Columns] += int(count)
	}
	return totals
}

// rowOf returns the row that has a document and no other.
func rowOf(t *testing.T, m *keyviz.Matrix, path string) int {
	t.Helper()
	row := slices.IndexFunc(m.Rows, func(r keyviz.Row) bool { return r.First.Document == path && r.Last.Document == path })
	if row < 0 {
		t.Fatalf("%s has no row of its own", path)
	}
	return row
}

// steady records a minute of writes to random IDs, and calls also after each.
func steady(rate int, also func(s *keyviztest.Source, at time.Duration, n int)) *keyviztest.Source {
	s := keyviztest.NewSource(time.Minute, 1)
	for n := range 60 * rate {
		at := time.Duration(n) * time.Second / time.Duration(rate)
		s.Create(at, s.RandomID(), 20*ms)
		also(s, at, n)
	}
	return s
}

func TestEveryColumnAddsUpWhateverTheTraffic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := time.Duration(rapid.Int64Range(1, int64(50*time.Hour)).Draw(t, "length") >> rapid.IntRange(0, 16).Draw(t, "shorter"))
		length++
		s := keyviztest.NewSource(rapid.SampledFrom([]time.Duration{0, length}).Draw(t, "told"), 2)
		moments := rapid.SliceOfN(rapid.Int64Range(0, int64(length)-1), 1, 12).Draw(t, "bursts")
		slices.Sort(moments)
		var counts []int
		for _, at := range moments {
			count, ids := rapid.IntRange(1, 600).Draw(t, "count"), rapid.IntRange(1, 5000).Draw(t, "ids")
			for range count {
				s.Create(time.Duration(at), fmt.Append(nil, s.Random.Below(ids)), time.Duration(s.Random.Below(50))*ms)
			}
			if counts = append(counts, count); rapid.Bool().Draw(t, "snapshot") {
				s.Finish(time.Duration(at))
			}
		}
		heat := s.Finish(length)
		want := make([]int, heat.Columns)
		for i, at := range moments {
			want[time.Duration(at)/heat.Column] += counts[i]
		}
		limit := rapid.IntRange(2, keyviz.MaxRows).Draw(t, "rows")
		for table, each := range map[keyviz.Table]int{keyviz.Documents: 1, keyviz.Indexes: 2} {
			m := heat.Matrix(s.Spaces, table, limit, nil)
			got := columnTotals(m, keyviz.Writes)
			if !heat.Valid(len(s.Spaces)) || len(m.Rows) > limit || !slices.EqualFunc(got, want, func(g, w int) bool { return g == each*w }) {
				t.Fatalf("table %d in %d rows has columns %v, want %d times %v", table, len(m.Rows), got, each, want)
			}
		}
	})
}

func TestColumnsAreTenSecondsForUpToTwoHours(t *testing.T) {
	for length, want := range map[time.Duration]int{time.Minute: 120, 20 * time.Minute: 120, 2 * time.Hour: 720, 24 * time.Hour: 720} {
		if got := keyviz.NewRecorder(length).Finish(length).Columns; got != want {
			t.Errorf("%v has %d columns, want %d", length, got, want)
		}
	}
}

func TestHeavyEvenTrafficFillsAThousandEqualRows(t *testing.T) {
	const perColumn = 300_000
	s := keyviztest.NewSource(2*time.Hour, 0)
	for n := range time.Duration(3 * perColumn) {
		s.Create(n*10*time.Second/perColumn, s.RandomID(), ms)
	}
	m := documents(s.Finish(30*time.Second), s.Spaces)
	if len(m.Rows) < 850 {
		t.Fatalf("got %d rows", len(m.Rows))
	}
	for i, row := range m.Rows {
		if share := float64(row.Traffic) * float64(len(m.Rows)) / (3 * perColumn); share < 0.45 || share > 1.6 {
			t.Errorf("row %d has %.2f of an equal share", i, share)
		}
	}
}

func TestThousandsOfSpacesShareTheRows(t *testing.T) {
	const indexes = 5000
	s := keyviztest.NewSource(0, indexes)
	for second := range time.Duration(20) {
		s.Create(second*time.Second, s.RandomID(), ms)
	}
	m := s.Finish(20*time.Second).Matrix(s.Spaces, keyviz.Indexes, keyviz.MaxRows, []string{"c (f4999 asc)"})
	last, focused := m.Bands[len(m.Bands)-1], slices.IndexFunc(m.Bands, func(b keyviz.Band) bool { return b.Focused })
	if len(m.Rows) > keyviz.MaxRows || len(m.Bands)-1+last.Others != indexes || focused < 0 || columnTotals(m, keyviz.Writes)[0] != indexes {
		t.Errorf("got %d rows in %d bands, the last of %d spaces, and focus on %d", len(m.Rows), len(m.Bands), last.Others, focused)
	}
}

func TestASequentialKeyDrawsADiagonal(t *testing.T) {
	s := keyviztest.NewSource(time.Minute, 0)
	for n := range time.Duration(6000) {
		s.Create(n*10*ms, fmt.Appendf(nil, "%s%06d", strings.Repeat("shared", 30), n), ms)
	}
	m := documents(s.Finish(time.Minute), s.Spaces)
	if len(m.Rows) < m.Columns/2 {
		t.Fatalf("%d rows are too few for %d columns", len(m.Rows), m.Columns)
	}
	for cell, count := range m.Plane(keyviz.Count, keyviz.Writes) {
		row, column := cell/m.Columns, cell%m.Columns
		if off := row*m.Columns/len(m.Rows) - column; count > 0 && (off < -3 || off > 3) {
			t.Fatalf("row %d of %d has traffic in column %d", row, len(m.Rows), column)
		}
	}
}

func TestAHotDocumentKeepsItsOwnRateLatencyAndWaits(t *testing.T) {
	s := steady(1000, func(s *keyviztest.Source, at time.Duration, n int) {
		if n%4 > 0 {
			return
		}
		arrival := s.Event(trace.Commit, at, []byte("mhot"), 0)
		arrival.Phase, arrival.Rows = trace.Waiting, arrival.Rows[:1]
		s.Observe(arrival)
		served := s.Event(trace.Commit, at, []byte("mhot"), 20*ms)
		served.Phase, served.LockWait, served.Awaited = trace.Resumed, 2*time.Second, &served.Rows[0]
		s.Observe(served)
	})
	heat := s.Finish(time.Minute)
	m := documents(heat, s.Spaces)
	hot := rowOf(t, m, "c/mhot")
	counts := m.Plane(keyviz.Count, keyviz.Writes, keyviz.Arrivals)
	latencies, waits := m.Plane(keyviz.Mean, keyviz.Writes, keyviz.Served), m.Plane(keyviz.Mean, keyviz.LockWaits)
	for cell, count := range counts {
		got, want := [3]uint32{count, latencies[cell], waits[cell]}, [3]uint32{count, min(count, 1) * 20_000, 0}
		if cell/m.Columns == hot {
			want = [3]uint32{125, 2_020_000, 2_000_000}
		}
		if got != want {
			t.Fatalf("cell %d has count, latency and wait %v, want %v", cell, got, want)
		}
	}
	if got := columnTotals(heat.Matrix(s.Spaces, keyviz.Indexes, 10, nil), keyviz.Writes)[7]; got != 625 {
		t.Errorf("a column has %d index writes, want 625", got)
	}
}

func TestKindsAreKeptApartAndTheSlowestRequestIsNeverMissed(t *testing.T) {
	s := steady(4000, func(s *keyviztest.Source, at time.Duration, n int) {
		switch {
		case n == 123_457:
			s.Create(at, []byte("slow"), 9*time.Second)
		case n%2000 == 0:
			s.Observe(s.Event(trace.Lookup, at, s.RandomID(), 3*ms))
		case n%1000 == 1:
			refused := s.Event(trace.Query, at, s.RandomID(), 0)
			refused.Code = trace.Unavailable
			s.Observe(refused)
		}
	})
	m := documents(s.Finish(time.Minute), s.Spaces)
	got := []int{columnTotals(m, keyviz.Lookups)[9], columnTotals(m, keyviz.Results)[9], columnTotals(m, keyviz.Failures)[9]}
	if !slices.Equal(got, []int{1, 2, 2}) || slices.Max(m.Plane(keyviz.Mean, keyviz.Lookups)) != 3000 {
		t.Errorf("a column has %v lookups, results and failures", got)
	}
	if m.Plane(keyviz.Mean, keyviz.Results) != nil || m.Plane(keyviz.Highest, keyviz.Split) != nil {
		t.Error("there are latencies or splits that nothing showed")
	}
	tail := m.Plane(keyviz.Worst, keyviz.Writes)
	cell := slices.Index(tail, 9_000_000)
	if row := m.Rows[max(cell, 0)/m.Columns]; cell%m.Columns != 61 || row.First.Document > "c/slow" || row.Last.Document < "c/slow" {
		t.Errorf("the slowest write is in cell %d, among %v", cell, row)
	}
}

func TestRowsHaveTheLoadOfTheirSplit(t *testing.T) {
	s := steady(1000, func(s *keyviztest.Source, at time.Duration, n int) {
		census := trace.Census{Middle: at - 500*ms, Starts: []string{""}, Demand: []time.Duration{1500 * ms}}
		if at > 30*time.Second {
			census.Starts, census.Demand = []string{"", s.Spaces[0].Prefix + "n"}, []time.Duration{200 * ms, 700 * ms}
		}
		if n%1000 == 0 {
			s.Observe(&trace.Event{Start: at, Census: &census})
		}
	})
	m := documents(s.Finish(time.Minute), s.Spaces)
	loads, cuts := m.Plane(keyviz.Highest, keyviz.Split), m.Plane(keyviz.Count, keyviz.Split)
	for cell, load := range loads {
		row, late := m.Rows[cell/m.Columns], cell%m.Columns >= 60
		upper := row.Last.Document >= "c/n"
		want, wantCut := uint32(1_500_000), late && upper && m.Rows[cell/m.Columns-1].Last.Document < "c/n"
		if late {
			want = map[bool]uint32{false: 200_000, true: 700_000}[upper]
		}
		if load != want || cuts[cell] > 0 != wantCut {
			t.Fatalf("column %d of %v has load %d and %d cuts, want %d and %v", cell%m.Columns, row, load, cuts[cell], want, wantCut)
		}
	}
}

func TestTombstonesCoverTheWorstScan(t *testing.T) {
	s := steady(500, func(s *keyviztest.Source, at time.Duration, n int) {
		if n == 15_000 {
			query := s.Event(trace.Query, at, []byte("a"), ms)
			query.Scan = &trace.Scan{Spans: []keyspace.Span{
				{Space: s.Spaces[1], From: []byte("x"), To: []byte("y"), Tombstones: 3},
				{Space: s.Spaces[1], From: []byte("a"), To: []byte("n"), Tombstones: 900},
			}}
			s.Observe(query)
		}
	})
	m := s.Finish(time.Minute).Matrix(s.Spaces, keyviz.Indexes, keyviz.MaxRows, nil)
	swept := 0
	for cell, tombstones := range m.Plane(keyviz.Worst, keyviz.Sweep) {
		if tombstones > 0 && (tombstones != 900 || cell != swept*m.Columns+60) {
			t.Fatalf("cell %d has %d tombstones", cell, tombstones)
		}
		swept += int(min(tombstones, 1))
	}
	if half := len(m.Rows) / 2; swept < half-1 || swept > half+2 {
		t.Errorf("%d of %d rows were swept, want half", swept, len(m.Rows))
	}
}

func TestMergingAddsUpRunsWithSpacesAndColumnsOfTheirOwn(t *testing.T) {
	hot := func(s *keyviztest.Source, at time.Duration, n int) {
		if n%4 == 0 {
			s.Observe(s.Event(trace.Lookup, at, []byte("mhot"), 5*ms))
		}
	}
	a, b := steady(400, hot), keyviztest.NewSource(2*time.Minute, 2)
	b.Random = 99
	b.Spaces[1].ID, b.Spaces[2].ID = 2, 1
	b.Spaces[1], b.Spaces[2] = b.Spaces[2], b.Spaces[1]
	for n := range 48_000 {
		b.Create(time.Duration(n)*time.Second/400, b.RandomID(), 40*ms)
		hot(b, time.Duration(n)*time.Second/400, n)
	}
	heat, spaces, err := keyviz.Merge([]*keyviz.Heat{a.Finish(time.Minute), b.Finish(2 * time.Minute)}, [][]*keyspace.Space{a.Spaces, b.Spaces})
	if err != nil || !heat.Valid(len(spaces)) || len(spaces) != 3 || heat.Columns != 120 {
		t.Fatalf("got %d spaces, %v", len(spaces), err)
	}
	m := documents(heat, spaces)
	writes, lookups := columnTotals(m, keyviz.Writes), m.Plane(keyviz.Count, keyviz.Lookups)
	if writes[0] != 800 || writes[119] != 400 || lookups[rowOf(t, m, "c/mhot")*m.Columns] != 200 {
		t.Errorf("got writes %v", writes)
	}
	if got := columnTotals(heat.Matrix(spaces, keyviz.Indexes, 100, nil), keyviz.Writes)[0]; got != 1200 {
		t.Errorf("got %d index writes, want 1200", got)
	}
}

func TestRedactedHeatHoldsNoKeyAndNothingPersonal(t *testing.T) {
	s := keyviztest.NewSource(time.Second, 0)
	s.Spaces[0].Private = true
	for n := range 3000 {
		// The second address is long enough for a key to be cut before its @.
		for _, id := range []string{"ann%d@example.com", "%d-" + strings.Repeat("bob.", 14) + "@example.com"} {
			s.Create(0, fmt.Appendf(nil, id, n), ms)
		}
	}
	heat := s.Finish(time.Second)
	heat.Redact(s.Spaces)
	saved, _ := json.Marshal(heat.Layers[0].Buckets)
	for _, secret := range []string{"ann", "bob", "example", `"first"`} {
		if strings.Contains(string(saved), secret) {
			t.Errorf("%s is in %.300s", secret, saved)
		}
	}
	if _, _, err := keyviz.Merge([]*keyviz.Heat{heat}, [][]*keyspace.Space{s.Spaces}); err == nil {
		t.Error("keys were merged without their order")
	}
}

func FuzzHeat(f *testing.F) {
	s := keyviztest.NewSource(time.Second, 1)
	s.Create(0, []byte("a"), ms)
	s.Observe(s.Event(trace.Lookup, 700*ms, []byte("b"), ms))
	seed, _ := json.Marshal(s.Finish(time.Second))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text []byte) {
		var heat, again *keyviz.Heat
		if json.Unmarshal(text, &heat) != nil || !heat.Valid(len(s.Spaces)) {
			return
		}
		saved, _ := json.Marshal(heat)
		if err := json.Unmarshal(saved, &again); err != nil {
			t.Fatal(err)
		}
		for table := range keyviz.Table(2) {
			for figure := range keyviz.Highest + 1 {
				plane := func(h *keyviz.Heat) keyviz.Plane {
					return h.Matrix(s.Spaces, table, 8, nil).Plane(figure, keyviz.Writes, keyviz.Lookups, keyviz.Split)
				}
				if !reflect.DeepEqual(plane(heat), plane(again)) {
					t.Fatal("saving changed it")
				}
			}
		}
		_, _, _ = keyviz.Merge([]*keyviz.Heat{heat, again}, [][]*keyspace.Space{s.Spaces, s.Spaces})
	})
}
