package plan

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/firedrill/firedrill/target/model"
)

func job(documents int64) Job {
	return Job{Documents: documents, Op: Create, Size: 1024, Batch: 20, Workers: 1, Latency: 0.2, FirstRate: FirstRate, Location: model.Regional}
}

func TestDurations(t *testing.T) {
	for _, c := range []struct {
		documents     int64
		maxRate       float64
		sequential    bool
		seconds, peak float64
		stages        int
	}{
		{documents: 1, seconds: 0.002, peak: 500, stages: 1},
		{documents: 150_000, seconds: 300, peak: 500, stages: 1},
		{documents: 150_750, seconds: 301, peak: 750, stages: 2},
		{documents: 712_500, seconds: 900, peak: 1125, stages: 3},
		{documents: 1_375_000, maxRate: 1000, seconds: 1600, peak: 1000, stages: 3},
		{documents: 1_000_000, maxRate: 100, seconds: 10_000, peak: 100, stages: 1},
		{documents: 1_000_000, maxRate: 9000, sequential: true, seconds: 2000, peak: 500, stages: 1},
	} {
		j := job(c.documents)
		j.MaxRate, j.Sequential = c.maxRate, c.sequential
		p, err := For(j)
		if err != nil {
			t.Fatal(err)
		}
		if float64(p.Duration) != c.seconds || p.PeakRate != c.peak || len(p.Stages) != c.stages {
			t.Errorf("%+v: got %v s, a peak of %v and %d stages", c, p.Duration, p.PeakRate, len(p.Stages))
		}
	}
}

func TestStagesKeepToTheRampAndCoverTheJob(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		j := job(rapid.Int64Range(1, 1e11).Draw(t, "documents"))
		j.MaxRate = rapid.SampledFrom([]float64{0, 500, 777, 1e4}).Draw(t, "max rate")
		p, err := For(j)
		if err != nil {
			t.Fatal(err)
		}
		allowed, end, sent := 500.0, 0.0, 0.0
		for _, s := range p.Stages {
			if s.Rate > allowed*(1+1e-12) || float64(s.Start) != end {
				t.Fatalf("%+v follows a stage that ended at %v, and may have a rate of %v", s, end, allowed)
			}
			allowed, end, sent = s.Rate*1.5, float64(s.End), sent+s.Rate*float64(s.End-s.Start)
		}
		if done := p.Stages[len(p.Stages)-1].Done; done != j.Documents || math.Abs(sent-float64(done)) > 0.5 {
			t.Fatalf("%d done and %v sent", done, sent)
		}
	})
}
