package analyzer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/firedrill/firedrill/analyzer/rules"
)

// Each rule has cases that it must find, and near misses on which it must stay silent.
func TestFindings(t *testing.T) {
	const ttl = "indexes: {fieldOverrides: [{collectionGroup: c, fieldPath: e, ttl: true, indexes: [%s]}]}"
	const composite = "indexes: {indexes: [{collectionGroup: c, fields: [{fieldPath: %s, order: ASCENDING}, {fieldPath: %s, order: DESCENDING}]}], fieldOverrides: [" + exemptTimestamp + "]}"
	const listener = "listeners: {l: {%s}}"
	const exemptA = "indexes: {fieldOverrides: [{collectionGroup: c, fieldPath: a, indexes: []}]}\n"
	const byAAndB = "indexes: {indexes: [{collectionGroup: c, fields: [{fieldPath: a, order: ASCENDING}, {fieldPath: b, order: ASCENDING}]}]}"
	const counters = `preload: 200, fields: {n: 0}`
	for name, test := range map[string]struct {
		collection string
		rate       any
		step, more string
		cold       bool
		want, says string
	}{
		"counter at 399":                {collection: `id: {sequence: "u%d"}`, rate: 399, want: "note sequential-id c"},
		"counter at 400":                {collection: `id: {sequence: "u%d"}`, rate: 400, want: "warning sequential-id c"},
		"counter at 500":                {collection: `id: {sequence: "u%d"}`, rate: 500, want: "warning sequential-id c"},
		"counter at 501":                {collection: `id: {sequence: "u%d"}`, rate: 501, want: "error sequential-id c", says: "rise"},
		"counter at 1":                  {collection: `id: {sequence: "u%05d"}`, rate: 1, want: "note sequential-id c"},
		"falling counter":               {collection: `id: {sequence: "%d", start: 999999999, step: -7}`, rate: 600, want: "error sequential-id c", says: "fall"},
		"ULID":                          {collection: `id: ulid, fields: {kind: {one_of: [a, b]}, same: 1}`, rate: 2000, want: "error sequential-id c"},
		"UUIDv7":                        {collection: `id: uuid7`, rate: 600, want: "error sequential-id c"},
		"push ID":                       {collection: `id: push_id`, rate: 600, want: "error sequential-id c"},
		"date first":                    {collection: `id: {join: [{now: 0s, as: iso}, _, auto]}`, rate: 600, want: "error sequential-id c"},
		"long shared prefix":            {collection: `id: {sequence: "` + strings.Repeat("x", 400) + `%d"}`, rate: 600, want: "error sequential-id c"},
		"among scattered IDs":           {collection: `id: {one_of: [auto, ulid]}`, rate: 1400, want: "error sequential-id c"},
		"few among scattered":           {collection: `id: {one_of: [auto, ulid], weights: [9, 1]}`, rate: 3000, want: "note sequential-id c"},
		"date last":                     {collection: `id: {join: [auto, _, {now: 0s, as: iso}]}`, rate: 2000},
		"only the day first":            {collection: `id: {join: [{now: 0s, as: date}, _, auto]}`, rate: 2000},
		"UUIDv4":                        {collection: `id: uuid4`, rate: 2000},
		"serial number":                 {collection: `fields: {n: {sequence: 1000}}`, rate: 600, want: "error sequential-index c.n", says: `"fieldPath": "n", "indexes": []`},
		"time as text":                  {collection: `fields: {x: {now: 0s, as: iso}}`, rate: 600, want: "error sequential-index c.x"},
		"whole seconds":                 {collection: `fields: {x: {now: 0s, as: unix}}`, rate: 900, want: "error sequential-index c.x"},
		"clocks that disagree":          {collection: `fields: {x: {now: [-8s, 0s]}}`, rate: 900, want: "error sequential-index c.x"},
		"in a map":                      {collection: `fields: {meta: {map: {at: now, by: auto}}}`, rate: 600, want: "error sequential-index c.meta.at", says: `"fieldPath": "meta",`},
		"late in a map":                 {collection: `fields: {meta: {map: {author: auto, when: now}}}`, rate: 600, want: "error sequential-index c.meta.when", says: `"fieldPath": "meta.when"`},
		"in an array":                   {collection: `fields: {x: [now]}`, rate: 600, want: "error sequential-index c.x"},
		"set by updates":                {collection: `preload: 50000`, rate: 600, step: "{update: c, set: {seen: now}}", want: "error sequential-index c.seen"},
		"an indexed counter":            {collection: counters, rate: 700, step: "{update: c, set: {n: {increment: 1}}}", want: "error sequential-index c.n"},
		"first in a composite":          {collection: `fields: {at: now, u: auto}`, rate: 600, more: fmt.Sprintf(composite, "at", "u"), want: "error sequential-index c.at", says: `"fieldPath": "shard", "order"`},
		"behind two values":             {collection: `fields: {at: now, u: bool}`, rate: 1400, more: fmt.Sprintf(composite, "u", "at"), want: "error sequential-index c.at"},
		"behind many values":            {collection: `fields: {at: now, u: {int: [1, 5000]}}`, rate: 2000, more: fmt.Sprintf(composite, "u", "at")},
		"a name like a time":            {collection: `fields: {createdAt: {now: [-3650d, 0s]}}`, rate: 2000},
		"indexed TTL":                   {collection: `fields: {e: {now: 1h}}`, rate: 10, more: fmt.Sprintf(ttl, "{order: ASCENDING}"), want: "warning ttl-indexed c.e", says: `"ttl": true, "indexes": []`},
		"fast indexed TTL":              {collection: `fields: {e: {now: 1h}}`, rate: 900, more: fmt.Sprintf(ttl, "{order: ASCENDING}, {order: DESCENDING}"), want: "error ttl-indexed c.e"},
		"exempt TTL":                    {collection: `fields: {e: {now: 1h}}`, rate: 900, more: fmt.Sprintf(ttl, "")},
		"cold at 500":                   {rate: 500, cold: true},
		"cold at 700":                   {rate: 700, cold: true, want: "error ramp-too-fast c"},
		"cold batches":                  {rate: 10, step: "batch: [{create: c, repeat: 200}]", cold: true, want: "error ramp-too-fast c", says: "2,000 operations"},
		"one burst":                     {rate: "{stages: [{rate: 6000, for: 1s}]}", cold: true, want: "error ramp-too-fast c", says: "a burst of 6,000"},
		"a harmless burst":              {rate: "{stages: [{rate: 2000, for: 1s}]}", cold: true},
		"warm, then tripled":            {rate: "{stages: [{rate: 1000, for: 1m}, {rate: 3000}]}", want: "error ramp-too-fast c", says: "At 1m, c got 3,000 operations a second, when the 500/50/5 rule allowed 1,500"},
		"warm, then half again":         {rate: "{stages: [{rate: 1000, for: 1m}, {rate: 1500}]}"},
		"a few neighbours":              {collection: `id: {sequence: "https:example.com:%d"}, preload: 80`, rate: 640, step: "set: c", want: "warning hot-range c", says: "80 neighbouring documents that begin with c/https:example.com:"},
		"a few, slowly":                 {collection: `preload: 80`, rate: 500, step: "set: c"},
		"many documents":                {collection: `preload: 5000`, rate: 5000, step: "set: c"},
		"updates in key order":          {collection: `preload: 200000`, rate: 1000, step: "{set: c, pick: key_order}", want: "error sequential-id c", says: "scattered order"},
		"a short peak":                  {collection: `fields: {at: now}`, rate: "{stages: [{rate: 300, for: 2m}, {rate: 700, for: 20s}, {rate: 300}]}", want: "warning sequential-index c.at", says: "peaked at 433"},
		"updates to new documents":      {collection: `id: ulid`, rate: 150, step: "create: c, {update: c, set: {a: 1}, repeat: 3}", want: "error sequential-id c"},
		"counters in many documents":    {collection: `preload: 50000, fields: {n: 0}`, rate: 3000, step: "{update: c, set: {n: {increment: 1}}}", want: "error sequential-index c.n", says: `"fieldPath": "n"`},
		"too few shards":                {collection: `fields: {at: now, shard: {int: [1, 3]}}`, rate: 3000, more: fmt.Sprintf(composite, "shard", "at"), want: "error sequential-index c.at", says: "shard field 8 or more"},
		"two in one map":                {collection: `fields: {meta: {map: {at: now, seen: now}}}`, rate: 600, want: "error sequential-index c.meta.at", says: "covers every field inside"},
		"a queried timestamp":           {collection: `fields: {at: now}`, rate: 600, step: "create: c, {query: c, order_by: at desc, limit: 1, chance: 0.01}", want: "error sequential-index c.at", says: `{"fieldPath": "shard", "order": "ASCENDING"}, {"fieldPath": "at", "order": "DESCENDING"}`},
		"a jump late in the run":        {rate: "{stages: [{rate: 400, for: 2m}, {rate: 3000, for: 15s}, {rate: 400}]}", cold: true, want: "error ramp-too-fast c", says: "At 2m, c got 3,000"},
		"a ramp for batches":            {rate: 300, step: "batch: [{create: c, repeat: 5}]", cold: true, want: "error ramp-too-fast c", says: "{ramp: 100/50/5, to: 300}"},
		"several wide fields":           {collection: `fields: {a: {array: {text: 8}, length: 24000}, b: {array: {text: 8}, length: 22000}, c: {array: {text: 8}, length: 21000}}`, rate: 0.02, want: "error index-entry-limit c.a", says: `"fieldPath": "c"`},
		"a document at 10 a second":     {collection: `preload: 1`, rate: 10, step: "{update: c, set: {a: auto}}"},
		"a document at 35 a second":     {collection: `preload: 1`, rate: 35, step: "{update: c, set: {a: auto}}", want: "warning hot-document c"},
		"a transaction on one document": {collection: `preload: 1`, rate: 100, step: "transaction: [get: c, {update: c, set: {a: auto}}]", want: "error hot-document c"},
		"slow transactions":             {collection: `preload: 20`, rate: 2, step: "{transaction: [get: c, pause: 3s, {update: c, set: {a: auto}}], attempts: 1}", want: "error hot-document c, warning unretried-transaction c", says: "outside them"},
		"one attempt and no conflict":   {rate: 2, step: "{transaction: [{get: c, pick: new}, set: c], attempts: 1}"},
		"a long string":                 {collection: `fields: {a: {text: 1000}}`, rate: 1, want: "warning large-indexed-value c.a", says: `"fieldPath": "a", "indexes": []`},
		"a shorter string":              {collection: `fields: {a: {text: 999}}`, rate: 1},
		"a long string that is queried": {collection: `fields: {a: {text: 1200}}`, rate: 1, step: "create: c, {query: c, order_by: a, limit: 1}"},
		"a dot in a name":               {collection: `fields: {m: {map: {"x.y": 1}}}`, rate: 1, want: "note field-name c.m", says: "m.`x.y`"},
		"a dash in a name":              {collection: `fields: {x-y: 1}`, rate: 1},
		"e-mail addresses as IDs":       {collection: `id: {join: [auto, "@example.com"]}`, rate: 1, want: "note personal-data-in-name c", says: "e-mail"},
		"sixteen random digits as IDs":  {collection: `id: {int: [1000000000000000, 9999999999999999]}`, rate: 5},
		"an index that no query uses":   {collection: `preload: 10`, rate: 1, step: "query: c", more: byAAndB, want: "note unused-index c", says: "c (a asc, b asc)"},
		"an index that a query uses":    {collection: `preload: 10`, rate: 1, step: `{query: c, where: [a, "==", 1], order_by: b}`, more: byAAndB},
		"a document read often":         {collection: `preload: 1`, rate: 1500, step: "get: c"},
		"a document read too often":     {collection: `preload: 1`, rate: 2500, step: "get: c", want: "warning hot-document c", says: "3 or more copies"},
		"deletes in order":              {collection: `preload: 90000`, rate: 450, step: "{delete: c, pick: key_order}", want: "warning bulk-delete c"},
		"deletes oldest first":          {collection: `preload: 120000, fields: {at: now}`, rate: 600, step: "{delete: c, pick: in_order}", want: "error bulk-delete c", says: "c (at asc)"},
		"slow deletes in order":         {collection: `preload: 60000`, rate: 300, step: "{delete: c, pick: key_order}"},
		"scattered deletes":             {collection: `preload: 200000`, rate: 1000, step: "delete: c"},
		"a queue by status":             {collection: `preload: 20000, fields: {done: false}`, rate: 1, step: `{query: c, where: [done, "==", false], limit: 50, then: {set: {done: true}}}`, want: "warning deleted-data-scan c.done"},
		"a small queue":                 {collection: `preload: 2000`, rate: 1, step: `{query: c, limit: 10, then: delete}`},
		"a small offset":                {collection: `preload: 100`, rate: 1, step: `{query: c, offset: 10, limit: 20}`, want: "note offset-pagination c"},
		"no limit":                      {collection: `preload: 1500`, rate: 1, step: `query: c`, want: "warning large-result c"},
		"a count of many":               {collection: `preload: 1500`, rate: 1, step: `count: c`},
		"a read-only transaction":       {collection: `preload: 500`, rate: 1, step: `{transaction: [query: c], read_only: true}`},
		"a batch of 200":                {rate: 1, step: "batch: [{create: c, repeat: 200}]"},
		"a few missing documents":       {collection: `preload: 100`, rate: 50, step: "{get: c, pick: new}"},
		"checking before creating":      {rate: 200, step: "transaction: [{get: c, pick: new}, set: c]"},
		"four lookups in a row":         {collection: `preload: 100`, rate: 5, step: "{get: c, pick: uniform, repeat: 4}"},
		"regional strong reads":         {collection: `preload: 100`, rate: 400, step: "get: c"},
		"strong reads of busy data":     {collection: `preload: 5000`, rate: 200, step: "get: c, {update: c, set: {a: auto}, chance: 0.1}", more: "location: multi-region"},
		"an assumed index":              {collection: `preload: 100`, rate: 1, step: `{query: c, where: [a, "==", 1], order_by: b desc}`, want: "note missing-index c.b", says: `[{"fieldPath": "a", "order": "ASCENDING"}, {"fieldPath": "b", "order": "DESCENDING"}]`},
		"a missing index":               {collection: `preload: 100`, rate: 1, step: `{query: c, where: [a, "==", 1], order_by: b}`, more: "indexes: {}", want: "error missing-index c.b"},
		"a missing group index":         {collection: `preload: 100`, rate: 1, step: `{query: c, group: true, where: [a, "==", 1]}`, more: "indexes: {}", want: "error missing-index c.a", says: `"CONTAINS", "queryScope": "COLLECTION"}, {"order": "ASCENDING", "queryScope": "COLLECTION_GROUP"}]`},
		"merged indexes":                {collection: `preload: 100`, rate: 1, step: `{query: c, where: [[a, "==", 1], [b, in, [1, 2]]]}`, more: "indexes: {}"},
		"49 fields":                     {collection: `fields: {` + textFields(49) + `}`, rate: 10},
		"50 fields":                     {collection: `fields: {` + textFields(50) + `}`, rate: 10, want: "warning index-fanout c", says: `"fieldPath": "*"`},
		"a long array":                  {collection: `fields: {a: 1, tags: {array: auto, length: 200}}`, rate: 10, want: "warning index-fanout c", says: `"fieldPath": "tags"`},
		"one field of many":             {collection: `preload: 500, fields: {` + textFields(80) + `}`, rate: 10, step: "{update: c, set: {f1: auto}}"},
		"near the entry limit":          {collection: `fields: {m: {map: {few: 1, many: {array: auto, length: 30000}}}}`, rate: 0.1, want: "warning index-entry-limit c.m.many"},
		"over the entry limit":          {collection: `fields: {a: 1, postings: {map_of: 1, length: 20000}}`, rate: 0.1, want: "error index-entry-limit c.postings", says: "40,004"},
		"a document of 790 KiB":         {collection: `fields: {a: {bytes: 809000}}`, rate: 0.1, more: exemptA},
		"a document of 810 KiB":         {collection: `fields: {a: {bytes: 829000}}`, rate: 0.1, more: exemptA, want: "warning large-document c"},
		"a document over 1 MiB":         {collection: `fields: {a: {bytes: 1048576}}`, rate: 0.1, more: exemptA, want: "error large-document c", says: "over 1,048,576"},
		"31 KiB to a listener":          {collection: `fields: {a: {bytes: 31744}}`, rate: 0.1, more: exemptA + fmt.Sprintf(listener, "query: c")},
		"33 KiB to a listener":          {collection: `fields: {a: {bytes: 33792}}`, rate: 0.1, more: exemptA + fmt.Sprintf(listener, "query: c"), want: "warning large-document c", says: "33 KiB"},
		"200 fields to a listener":      {collection: `preload: 1, fields: {` + textFields(200) + `}`, rate: 1, step: "{update: c, set: {f1: auto}}", more: fmt.Sprintf(listener, "get: c")},
		"201 fields to a listener":      {collection: `preload: 1, fields: {` + textFields(201) + `}`, rate: 1, step: "{update: c, set: {f1: auto}}", more: fmt.Sprintf(listener, "get: c"), want: "warning large-document c", says: "201 fields"},
		"45 changes a second":           {rate: 45, more: fmt.Sprintf(listener, "query: c, count: 10")},
		"60 changes a second":           {rate: 60, more: fmt.Sprintf(listener, "query: c, count: 10"), want: "warning busy-listener c", says: "60 documents a second, which came to 108,000"},
		"fewer changes than results":    {collection: `preload: 500`, rate: 60, step: "{update: c, set: {a: auto}}", more: fmt.Sprintf(listener, "query: c")},
		"short-lived listeners":         {collection: `preload: 50`, rate: 0.1, more: fmt.Sprintf(listener, "query: c, count: 20, lifetime: 10s"), want: "warning listener-churn c", says: "opened 380 times"},
		"long-lived listeners":          {collection: `preload: 50`, rate: 0.1, more: fmt.Sprintf(listener, "query: c, count: 100, lifetime: 2m")},
		"a few short-lived listeners":   {collection: `preload: 50`, rate: 0.1, more: fmt.Sprintf(listener, "query: c, count: 5, lifetime: 10s")},
		"listeners that read once":      {collection: `preload: 50`, rate: 0.1, more: fmt.Sprintf(listener, "query: c, count: 2, lifetime: 500ms")},
		"short-lived but well fed":      {collection: `preload: 50`, rate: 5, step: "{update: c, set: {a: auto}}", more: fmt.Sprintf(listener, "query: c, count: 20, lifetime: 10s")},
		"1,500 first results":           {collection: `preload: 1500`, rate: 1, more: fmt.Sprintf(listener, "query: c"), want: "warning slow-listener-query c", says: "1,500 documents"},
		"1,000 first results":           {collection: `preload: 1500`, rate: 1, more: fmt.Sprintf(listener, "query: c, limit: 1000")},
	} {
		parallel(t, name, func(t *testing.T) {
			if test.step == "" {
				test.step = "create: c"
			}
			s := simulate(t, oneFlow+"warm: %v\n%s", "3m", test.collection, test.rate, test.step, !test.cold, test.more)
			if test.want == "" {
				wantNoFailures(t, s)
				wantFindings(t, s, rules.Note)
				return
			}
			wantFindings(t, s, rules.Note, strings.Split(test.want, ", ")...)
			if len(s.Findings) > 0 && !strings.Contains(s.Findings[0].Message+s.Findings[0].Fix, test.says) {
				t.Errorf("%q is not in:\n%s\n%s", test.says, s.Findings[0].Message, s.Findings[0].Fix)
			}
		})
	}
}

func TestWritesUnderANewSequentialParentCountAtItsEdge(t *testing.T) {
	s := simulate(t, `
duration: 2m
warm: true
collections: {orders: {id: ulid}, orders/*/items: {fields: {n: {int: [1, 9]}}}}
flows: {f: {rate: 200, steps: [create: orders, {create: orders/*/items, repeat: 2}]}}`)
	wantFindings(t, s, rules.Note, "error sequential-id orders")
}

func TestAServerIsDistantIfTripsAreMostOfItsTime(t *testing.T) {
	for flow, want := range map[string][]string{
		"distance: 80ms, steps: [get: c]":                        {"note distant-client "},
		"distance: 80ms, steps: [transaction: [get: c, set: c]]": {"warning distant-client "},
		"distance: 20ms, steps: [get: c]":                        nil,
		"distance: 80ms, client: mobile, steps: [get: c]":        nil,
	} {
		wantFindings(t, simulate(t, "duration: 20s\ncollections: {c: {preload: 1000}}\nflows: {f: {rate: 2, %s}}", flow), rules.Note, want...)
	}
}

func TestFingerprintsSurviveOtherSeedsAndRates(t *testing.T) {
	first := simulate(t, oneFlow+"seed: 1", "1m", "fields: {at: now}", 100, "create: c").Findings[0]
	second := simulate(t, oneFlow+"seed: 2", "2m", "fields: {at: now}", 450, "create: c").Findings[0]
	other := simulate(t, oneFlow, "1m", "fields: {on: now}", 100, "create: c").Findings[0]
	if first.Fingerprint != second.Fingerprint || first.Fingerprint == other.Fingerprint {
		t.Errorf("fingerprints: %s, again %s, for another field %s", first.Fingerprint, second.Fingerprint, other.Fingerprint)
	}
}

func TestCollectionsThatOnlyShareAnIDHaveEdgesOfTheirOwn(t *testing.T) {
	s := simulate(t, `
duration: 2m
warm: true
collections: {orders: {id: ulid}, shops/a/orders: {id: ulid}}
flows: {f: {rate: 270, steps: [create: orders, create: shops/a/orders]}}`)
	wantFindings(t, s, rules.Note, "note sequential-id orders")
}

func TestSubcollectionsThatOutrunTheRampTogetherAreOneFinding(t *testing.T) {
	s := simulate(t, `
duration: 2m
collections: {u: {preload: 10000}, u/*/a: {}, u/*/b: {}, u/*/c: {}}
flows: {f: {rate: 450, steps: [parallel: [create: u/*/a, create: u/*/b, create: u/*/c]]}}`)
	wantFindings(t, s, rules.Note, "error ramp-too-fast u")
}

func TestADocumentIsNotBlamedForLocksThatAQueueLengthens(t *testing.T) {
	s := simulate(t, `
duration: 3m
warm: true
collections: {orders: {fields: {at: now}}, stats: {preload: 200}}
flows: {f: {rate: 900, steps: [transaction: [get: stats, create: orders, {update: stats, set: {last: auto}}]]}, g: {rate: 800, steps: [create: orders]}}`)
	if s.Total.Failed == 0 {
		t.Error("nothing failed")
	}
	wantFindings(t, s, rules.Note, "error sequential-index orders.at")
}

func TestAListenerIsBroadFromThreeShards(t *testing.T) {
	// At this cost a shard divides above 500 writes a second.
	const sharded = oneFlow + `warm: true
profile: {changelog_cost: 1ms}
listeners: {l: {query: c, where: [n, "==", 1]}}`
	const collection = "fields: {n: {int: [1, 1000]}}"
	wantFindings(t, simulate(t, sharded, "30s", collection, 700, "create: c"), rules.Note)
	wantFindings(t, simulate(t, sharded, "30s", collection, 1400, "create: c"), rules.Note, "warning broad-listener c")
}
