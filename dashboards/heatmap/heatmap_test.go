package heatmap

import (
	"math"
	"testing"
	"time"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/analyzer/rules"
	"github.com/firedrill/firedrill/keyviz/keyviztest"
	"github.com/firedrill/firedrill/target/trace"
)

// The weights are those of red, green and blue in lightness, and then roughly those for an eye that is weak in red or in green.
func TestBrighterIsLighterToEveryEye(t *testing.T) {
	for _, weights := range [][3]float64{{0.21, 0.72, 0.07}, {0.1, 0.83, 0.07}, {0.4, 0.55, 0.05}} {
		last := -1.0
		for _, colour := range Palette {
			lightness := 0.0
			for i, channel := range colour {
				lightness += weights[i] * math.Pow(float64(channel)/255, 2.2)
			}
			if lightness <= last {
				t.Errorf("with weights %v, %v is no lighter than the colour before", weights, colour)
			}
			last = lightness
		}
	}
}

// minute is even writes to "c", with a hot document from 20 s on if hot is set, and a stall at 40 s.
func minute(hot bool, stall time.Duration, findings ...rules.Finding) *Sheet {
	s := keyviztest.NewSource(time.Minute, 2)
	for at := time.Duration(0); at < time.Minute; at += time.Millisecond {
		latency := 20 * time.Millisecond
		if at.Truncate(time.Second) == 40*time.Second {
			latency += stall
		}
		s.Create(at, s.RandomID(), latency)
		if hot && at >= 20*time.Second {
			s.Observe(s.Event(trace.Lookup, at, []byte("hot"), time.Millisecond))
		}
	}
	return New(&record.Run{
		Summary: record.Summary{Source: record.Simulated, Paced: true, Duration: 60, Findings: findings},
		Detail:  record.Detail{Heat: s.Finish(time.Minute), Spaces: s.Spaces},
	})
}

func TestEvenTrafficIsDimAndAHotKeyIsBrightest(t *testing.T) {
	even, hot := minute(false, 0), minute(true, 0)
	typical := 1000 / float64(len(even.Maps[documents].Rows))
	if level := ScaleOf(Metrics[0], even).level(typical); level > 0.45 {
		t.Errorf("even traffic has level %.2f", level)
	}
	if level := ScaleOf(Metrics[0], even, hot).level(1000); level < 0.85 {
		t.Errorf("the hot key has level %.2f", level)
	}
}

func TestFindingsArePlacedOnTheirKeys(t *testing.T) {
	sheet := minute(true, 0,
		rules.Finding{Rule: "sequential-index", Severity: rules.Error, Collection: "c", Ranges: []string{"c (f1 asc)"}},
		rules.Finding{Rule: "hot-document", Severity: rules.Warning, Collection: "c", Ranges: []string{"c"}},
		rules.Finding{Rule: "open-rules", Severity: rules.Error},
		rules.Finding{Rule: "serial-reads", Severity: rules.Warning, Collection: "c"})
	if len(sheet.Places) != 3 || sheet.First().ID != "index-writes" {
		t.Fatalf("got %+v", sheet.Places)
	}
	index, key, whole := sheet.Places[0], sheet.Places[1], sheet.Places[2]
	if band := sheet.Maps[indexes].Bands[1]; index.Extents[0] != band.Extent || band.Name != "f1 asc" || band.Bottom-band.Top < 0.55 {
		t.Errorf("the index is at %v, and its band is %+v", index.Extents, band)
	}
	for _, row := range sheet.Maps[documents].Rows {
		if (row.First.Document == "c/hot") != (row.Extent == key.Extents[0]) || len(key.Extents) != 1 {
			t.Errorf("the hot key is at %v, and there is a row %+v", key.Extents, row)
		}
	}
	if whole.Number != 4 || whole.Outlined || whole.To != 60 {
		t.Errorf("got %+v for a whole collection", whole)
	}
}

func TestARunWithoutFindingsOpensOnAStall(t *testing.T) {
	if calm, stalled := minute(false, 0).First().ID, minute(false, time.Second).First().ID; calm != "ops" || stalled != "write-tail" {
		t.Errorf("got %s and %s", calm, stalled)
	}
}
