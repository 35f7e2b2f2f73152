package scenario

import (
	"math"
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/input"
)

// MaxListeners is the most of one name.
const MaxListeners = 10_000_000

var (
	listenerKeys      = []string{"count", "distance", "start", "over", "lifetime"}
	listenedQueryKeys = []string{"query", "group", "where", "order_by", "limit", "offset", "start_at", "start_after", "end_at", "end_before"}
)

func (r *reader) readListeners(node *input.Node, flows []string) (names []string) {
	keys, bodies := r.Map(node)
	for i, key := range keys {
		if names = append(names, key.Text); key.Text == "" || slices.Contains(reservedNames, key.Text) || slices.Contains(flows, key.Text) {
			r.Problem(key.Position, "a listener cannot be named %s, which gates use for something else", key)
		}
		if r.Expect(bodies[i], input.Map, `a listener, with "count" and "query"`) {
			r.scenario.Listeners = append(r.scenario.Listeners, r.listener(key.Text, bodies[i]))
		}
	}
	return names
}

func (r *reader) listener(name string, body *input.Node) *Listener {
	l := &Listener{
		Name:     name,
		Step:     &Step{Position: body.Position, Verb: Query, Repeat: 1, Chance: 1},
		Distance: r.Duration(body.Get("distance"), 0, time.Minute, 0),
		Start:    r.Duration(body.Get("start"), 0, MaxDuration, 0),
		Over:     r.Duration(body.Get("over"), 0, MaxDuration, 0),
		Lifetime: r.Duration(body.Get("lifetime"), 10*time.Millisecond, MaxDuration, 0),
	}
	count := math.Ceil(float64(r.Int(body.Get("count"), 0, MaxListeners, 1)) * r.options.Scale)
	if l.Count = int(min(count, MaxListeners)); count > MaxListeners {
		r.Problem(body.Position, "scaled, this is %.3g listeners, and the limit is %d", count, MaxListeners)
	}
	if l.Lifetime > 0 && count/l.Lifetime.Seconds() > MaxRate {
		r.Problem(body.Position, "this opens over %d listeners a second", MaxRate)
	}
	if subject := body.Get("get"); subject != nil {
		r.Object(body, append([]string{"get", "pick"}, listenerKeys...)...)
		l.Step.Verb = Get
		r.readDocumentStep(l.Step, body, subject)
	} else {
		r.Object(body, slices.Concat(listenedQueryKeys, listenerKeys)...)
		r.readSearch(l.Step, body, r.Require(body, "query"))
	}
	return l
}
