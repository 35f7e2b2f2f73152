package edge

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/sample"
)

func TestRandomValuesUnderParentsThatTakeTurnsDoNotRise(t *testing.T) {
	for seed := range uint64(200) {
		values, items := random.Stream(0).Fork(seed), []sample.Item(nil)
		for now := range 600 {
			// The second parent is busy in the middle third, and a little of the last. A third that sorts first has the rest.
			parent := map[bool]string{true: "a", false: "b"}[now < 200]
			if now >= 480 {
				parent = "0"
			}
			items = append(items, sample.Item{Key: fmt.Appendf(nil, "%s/%06d", parent, values.Below(1e6)), Tag: int64(now)})
		}
		sample.Sort(items)
		for _, edge := range Find(items) {
			if bytes.Equal(edge.Earlier[:2], edge.Later[:2]) {
				t.Fatalf("seed %d: %s, later %s", seed, edge.Earlier, edge.Later)
			}
		}
	}
}
