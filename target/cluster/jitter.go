package cluster

import (
	"math"
	"time"

	"github.com/firedrill/firedrill/target/random"
)

// jitter draws log-normal factors whose mean is 1, from a table of quantiles.
type jitter struct {
	factors *[1024]float64
	random  random.Stream
}

func newJitter(sigma float64, seed random.Stream) jitter {
	var factors [1024]float64
	sum := 0.0
	for i := range factors {
		normal := math.Sqrt2 * math.Erfinv((2*float64(i)+1)/float64(len(factors))-1)
		factors[i] = math.Exp(sigma * normal)
		sum += factors[i]
	}
	for i := range factors {
		factors[i] *= float64(len(factors)) / sum
	}
	return jitter{&factors, seed}
}

func (j *jitter) vary(mean time.Duration) time.Duration {
	return time.Duration(float64(mean) * j.factors[j.random.Uint64()%uint64(len(j.factors))])
}
