package main

import (
	"cmp"
	"flag"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/firedrill/firedrill/target/trace"
)

// everyStep has each kind of step, filter, cursor, transform and listener. What is read is never
// changed by another flow, so no count depends on timing.
const everyStep = `
duration: 2s
collections:
  items:
    id: {sequence: "item%03d"}
    preload: 60
    fields:
      n: {sequence: 0}
      kind: {one_of: [a, b, c]}
      tags: {array: {one_of: [x, y, z]}, length: 2}
      nothing: {const: null}
      owner: {ref_to: users}
      place: {map: {city: {text: 5}}}
      embedding: {vector: 4}
  users: {preload: 5, fields: {name: {text: 8}}}
  users/*/posts: {preload: 20, fields: {score: {int: [1, 1000]}}}
  counters: {preload: 40, pick: in_order, fields: {n: 0, high: 0, low: 0, seen: {const: [a]}, old: 1}}
  accounts: {preload: 40, pick: in_order, fields: {balance: 100}}
  wallets: {preload: 40, pick: in_order, fields: {balance: 100}}
  jobs: {preload: 45, fields: {n: {sequence: 0}, state: {const: new}}}
  trash: {preload: 45, fields: {n: {sequence: 0}}}
  notes: {fields: {text: {text: 20}}}
  feed: {fields: {text: {text: 20}}}
  cache: {id: uuid4, pick: new, fields: {text: {text: 20}}}
flows:
  write:
    rate: 5
    steps:
      - create: notes
      - set: notes
      - update: notes
      - delete: notes
      - batch: [{create: notes, repeat: 3}]
      - parallel: [{create: notes, repeat: 2}, {pause: 10ms}]
      - bulk: [{create: notes, repeat: 25}]
      - {get: cache, if_missing: [{set: cache}]}
  transform:
    rate: 5
    steps:
      - update: counters
        set: {n: {increment: 1}, high: {maximum: 5}, low: {minimum: -5}, seen: {array_union: [b]}, old: delete, more.deep: {const: 1}}
      - {update: counters, set: {seen: {array_remove: [a]}}}
      - {update: counters, pick: new, upsert: true, set: {n: {increment: 1}}}
  read:
    rate: 5
    steps:
      - {get: items, stale: 1s}
      - batch: [{get: items, pick: uniform, repeat: 4}]
      - {query: items, where: [[kind, in, [a, b]], [n, ">=", 10]], order_by: [n desc], limit: 7, offset: 2}
      - {query: items, where: [{or: [[tags, array-contains, x], [kind, "==", c]]}]}
      - {query: items, where: [[nothing, "==", null], [owner, "==", {ref_to: users}]]}
      - {query: items, where: [[__name__, ">", item050]]}
      - {query: items, order_by: [n], start_after: [9], end_at: [19], select: [kind], limit: 4, pages: 5}
      - {query: items, order_by: [owner, n desc], limit: 25, pages: 5}
      - {query: items, limit: 25, pages: 2, page_by: offset}
      - {query: items, nearest: {field: embedding, to: {vector: 4}, distance: cosine}, limit: 3}
      - {count: items, where: [[kind, "!=", a]]}
      - {query: items, sum: n}
      - {query: posts, group: true, order_by: [score], limit: 8, pages: 9}
      - {query: posts, group: true, where: [[score, ">", 500]], limit: 50}
      - {query: posts, group: true, where: [{or: [[score, "==", 1], [score, "!=", 2]]}], order_by: [score desc]}
      - {query: posts, group: true}
      - {count: posts, group: true, where: [[score, "<", 500]]}
      - {query: posts, group: true, avg: score}
      - {query: users/*/posts, then: first}
      - get: users/*/posts
  work:
    rate: 0.5
    steps:
      - {query: jobs, order_by: [n], limit: 10, cursor: true, then: {set: {state: {const: done}}}, repeat: 3}
      - {query: trash, order_by: [n], limit: 20, pages: 5, then: delete}
  transfer:
    rate: 5
    steps:
      - transaction: [{get: accounts}, {query: items, limit: 2}, {update: accounts, set: {balance: {increment: 1}}}]
      - {transaction: [{get: items}, {count: users}], read_only: true}
  phone:
    rate: 5
    client: mobile
    steps:
      - transaction: [{get: wallets}, {get: items}, {update: wallets, set: {balance: {increment: 1}}}]
  post: {rate: 2, steps: [{create: feed}]}
listeners:
  all: {count: 3, query: feed}
  one: {count: 2, get: items}
`

var otherEndpoint = flag.String("endpoint", "", "send every kind of step to this host and port, such as those of Google's emulator")

func TestEveryStepDoesAndCostsWhatItDoesInASimulation(t *testing.T) {
	t.Parallel()
	address, stop := serveInProcess(func(*trace.Event) {})
	defer stop()
	address = cmp.Or(*otherEndpoint, address)
	simulated := launch(t, nil, "run", scenarioFile(t, everyStep)).exits(0).summary()
	measured := sendTo(t, address, everyStep).exits(0).summary()

	if measured.Source != "measured" || measured.Total.OK != simulated.Total.Scheduled {
		t.Errorf("%s: %d of %d starts succeeded: %v", measured.Source, measured.Total.OK, simulated.Total.Scheduled, measured.Total.Messages)
	}
	for name, want := range simulated.Billing.Flows {
		// Only a real listener can miss the end of the run, and only on a machine that is very busy.
		if got := measured.Billing.Flows[name]; name != "all" && (got.Reads != want.Reads || got.Writes != want.Writes || got.Deletes != want.Deletes) {
			t.Errorf("%s is billed %+v, and simulated %+v", name, got, want)
		}
	}
	if got, want := measured.Billing.Writes, simulated.Billing.Writes+measured.Load.Preloaded; got != want || measured.Load.Preloaded != 295 {
		t.Errorf("%d writes are billed with the preload of %d, want %d", got, measured.Load.Preloaded, want)
	}
	simulated.Rows.TombstonesSkipped = 0 // which no client sees
	if measured.Rows != simulated.Rows {
		t.Errorf("the writes imply %+v, and simulated %+v", measured.Rows, simulated.Rows)
	}
	delete(measured.Collections, "feed") // whose listeners Google's emulator sends back to their query after each write
	delete(simulated.Collections, "feed")
	if !reflect.DeepEqual(measured.Collections, simulated.Collections) {
		t.Errorf("the traffic is\n%+v\nand simulated\n%+v", measured.Collections, simulated.Collections)
	}
	if all, one := measured.Listeners["all"], measured.Listeners["one"]; all.Polls < 3 || all.Notifications < 3 || all.Notifications > 12 || one.Polls != 2 {
		t.Errorf("the listeners heard %+v and %+v", all, one)
	}
}

func TestARealisticServerAgreesWithTheSimulation(t *testing.T) {
	t.Parallel()
	const scenario = `
duration: 6s
collections:
  events: {fields: {at: now, kind: {one_of: [a, b]}}}
flows:
  write: {rate: 2000, steps: [{create: events}]}
  read: {rate: 5, steps: [{query: events, where: [[kind, "==", a]], order_by: [at], limit: 10}]}
`
	simulated := launch(t, nil, "run", scenarioFile(t, scenario)).exits(0).summary()
	// The server queues by the wall clock, so a machine that holds up either process changes the load that it sees.
	const attempts, calmLag = 3, 50 // milliseconds
	for range attempts {
		measured := sendTo(t, startServe(t, "--realistic"), scenario).exits(0).summary()
		got, want := findingsOf(measured), findingsOf(simulated, measured.SkippedRules...)
		rate, simulatedRate := *measured.Total.ErrorRate, *simulated.Total.ErrorRate
		t.Logf("measured %.3f with %q, and simulated %.3f with %q", rate, got, simulatedRate, want)
		if !slices.Contains(got, "error sequential-index events.at") || simulatedRate < 0.1 {
			t.Fatal("the scenario should overload an index")
		}
		if slices.Equal(got, want) && math.Abs(rate-simulatedRate) <= 0.05 {
			return
		}
		if lag := *measured.Load.Lag.Max; lag > calmLag {
			t.Skipf("the machine is too busy to tell: a request left %v ms late", lag)
		}
	}
	t.Error("they differ each time")
}

func TestAnUnreachableEndpointFailsWithTheCause(t *testing.T) {
	address, stop := serveInProcess(func(*trace.Event) {})
	stop()
	sendTo(t, address, everyStep).exits(3).awaitOutput("refused")
}
