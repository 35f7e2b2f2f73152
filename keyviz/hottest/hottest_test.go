package hottest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/keyviz/hottest"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
)

// Each case is a fifth of 10,000 rows an interval. The rest are scattered.
func TestTheHottestRange(t *testing.T) {
	stream := random.Stream(1)
	for name, test := range map[string]struct {
		id    func(n int) string
		first string
	}{
		"scattered":    {func(int) string { return fmt.Sprint(stream.Uint64()) }, ""},
		"rising":       {func(n int) string { return fmt.Sprintf("id%06d", n) }, "busy/id02"},
		"falling":      {func(n int) string { return fmt.Sprintf("id%06d", 999999-n) }, "busy/id97"},
		"one document": {func(int) string { return "counter" }, "busy/counter"},
	} {
		var finder hottest.Finder
		var hot hottest.Range
		layout := keyspace.NewLayout(&index.Config{})
		for n := range 30_000 {
			id, path := fmt.Sprint(stream.Uint64()), "quiet"
			if n%5 == 0 {
				id, path = test.id(n), "busy"
			}
			c := layout.Collection(path)
			finder.Observe(&trace.Event{Rows: []keyspace.Row{{Space: c.Documents, Key: c.Key(document.NameOf(path + "/" + id))}}})
			if n%10_000 == 9999 {
				hot = finder.Take()
			}
		}
		if test.first == "" && hot.Rows != 0 || test.first != "" && (!strings.HasPrefix(hot.First, test.first) || hot.Rows < 1700 || hot.Rows > 2300) {
			t.Errorf("%s: %+v", name, hot)
		}
	}
}
