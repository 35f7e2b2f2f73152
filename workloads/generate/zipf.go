package generate

import "math"

// zipfExponent is YCSB's. math/rand's Zipf needs an exponent above 1.
const zipfExponent = 0.99

// Zipf ranks items by popularity, by the method of Gray et al., "Quickly
// generating billion-record synthetic databases" (SIGMOD 1994).
type Zipf struct {
	items     int
	zeta, eta float64
}

var zetaOfTwo = zeta(2)

// Rank turns a uniform draw from [0, 1) into a rank below items. Rank 0 is the
// most popular.
func (z *Zipf) Rank(uniform float64, items int) int {
	if items != z.items {
		z.items, z.zeta = items, zeta(items)
		z.eta = (1 - math.Pow(2/float64(items), 1-zipfExponent)) / (1 - zetaOfTwo/z.zeta)
	}
	switch {
	case uniform*z.zeta < 1:
		return 0
	case uniform*z.zeta < zetaOfTwo:
		return 1
	}
	return min(int(float64(items)*math.Pow(z.eta*uniform-z.eta+1, 1/(1-zipfExponent))), items-1)
}

// zeta is the sum of 1/i^exponent for i up to n. Past the first few terms an
// integral stands in for the sum, so a growing collection costs nothing to follow.
func zeta(n int) float64 {
	const exact = len(zetaTable) - 1
	if n <= exact {
		return zetaTable[n]
	}
	integral := func(x float64) float64 { return math.Pow(x+0.5, 1-zipfExponent) / (1 - zipfExponent) }
	return zetaTable[exact] + integral(float64(n)) - integral(float64(exact))
}

var zetaTable = func() (table [65]float64) {
	for i := 1; i < len(table); i++ {
		table[i] = table[i-1] + math.Pow(float64(i), -zipfExponent)
	}
	return table
}()
