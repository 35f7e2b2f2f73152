package analyzer_test

import (
	"fmt"
	"testing"
	"time"
)

func TestASlowCounterThatAbortsIsGivenItsRate(t *testing.T) {
	s := analyzeLog(t, 1200, 100*time.Second, func(i int, _ string) string { return `"op": "update", "path": "stats/opens"` + failing(i%9 == 0) })
	wantWorst(t, s, "error hot-document stats", "stats/opens", "12 writes a second", "or more documents")
}

func TestAnOverloadedRangeInALogIsGivenItsPrefix(t *testing.T) {
	s := analyzeLog(t, 3000, 30*time.Second, func(i int, id string) string {
		return fmt.Sprintf(`"op": "create", "path": "locks/https:example.com:%s"%s`, id, failing(i%12 == 0))
	})
	wantWorst(t, s, "error hot-range locks", "100% of them were on IDs that begin with https:example.com:", "hash")
}
