package scenario

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/workloads/catalog"
	"github.com/firedrill/firedrill/workloads/generate"
)

const (
	withField = "collections: {c: {fields: {x: %s}}}\nflows: {f: {rate: 1, steps: [create: c]}}"
	withRate  = "duration: 20m\ncollections: {c: }\nflows: {f: {rate: %s, steps: [create: c]}}"
	withSteps = "collections: {c: {preload: 1}, empty: {}}\nflows: {f: {rate: 1, steps: [%s]}}"
	withPaths = "collections: {%s}\nflows: {f: {rate: 1, steps: [pause: 1s]}}"
)

func parse(form, part string, options Options) (*Scenario, error) {
	return Parse("s.yaml", fmt.Appendf(nil, form, part), options)
}

var generators = map[string]string{
	`now`:                               `^(2026-01-01T10:01:30.000Z ?){3}$`,
	`{now: 30d, round: 1h}`:             `^2026-01-31T10:00:00.000Z`,
	`{now: [-10s, 0s], as: iso}`:        `^("2026-01-01T10:01:[23]\d\.\d{3}Z" ?){3}$`,
	`{now: 0s, as: unix}`:               `^1767261690 `,
	`{now: 0s, as: date}`:               `^"2026-01-01" `,
	`auto`:                              `^"[A-Za-z0-9]{20}" `,
	`uuid4`:                             `^"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}" `,
	`uuid7`:                             `^"019b7901-5890-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}" `,
	`ulid`:                              `^"01KDWG2P4G[0-9A-HJKMNP-TV-Z]{16}" `,
	`push_id`:                           `^"-Oht-KXF[-\w]{12}" `,
	`{sequence: 1000}`:                  `^1000 1001 1002$`,
	`{sequence: "n%04d%%", step: 5}`:    `^"n0001%" "n0006%" "n0011%"$`,
	`{sequence: "%x", start: 15}`:       `^"f" "10" "11"$`,
	`{int: [7, 7]}`:                     `^7 7 7$`,
	`{float: [1, 2]}`:                   `^1\.\d+ `,
	`{text: [2, 3]}`:                    `^("\w{2,3}" ?){3}$`,
	`{bytes: 3}`:                        `^0x[0-9a-f]{6} `,
	`{vector: 2}`:                       `^vector\[\S+, \S+\] `,
	`geopoint`:                          `^\(\S+, \S+\) `,
	`bool`:                              `^((true|false) ?){3}$`,
	`2.5`:                               `^2.5 `,
	`{const: {a: [now, null]}}`:         `^\{a: \["now", null\]\} `,
	`{one_of: [a, b], weights: [0, 1]}`: `^"b" "b" "b"$`,
	`{array: {sequence: 1}, length: 2}`: `^\[1, 2\] \[3, 4\] `,
	`{map: {b: 1, a: {maybe: 2, chance: 0}}}`:        `^\{b: 1\} `,
	`{map_of: true, keys: {sequence: 9}, length: 2}`: `^\{10: true, 9: true\} `,
	`{join: [t, {int: [3, 3]}, "-", {id_of: c}]}`:    `^"t3-id" `,
	`[auto, manual, now]`:                            `^\["auto", "manual", "now"\] `,
	`[now, {join: [a-, auto]}]`:                      `^\[2026\S+, "a-\w{20}"\] `,
	`{ref_to: c}`:                                    `^/c/id `,
}

func TestGenerators(t *testing.T) {
	for text, want := range generators {
		s, err := parse(withField, text, Options{})
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		shape := s.Collections[0].Fields["x"]
		next, context := shape.New(), generate.Context{Now: 90 * time.Second, Current: func(string) document.Name { return document.NameOf("c/id") }}
		var values []string
		for range 3 {
			value := document.Value(next(nil, &context))
			if traits := shape.Traits(); !traits.Kinds.Has(value.Kind()) || float64(len(value)) > traits.MaxBytes {
				t.Errorf("%s gives %x, against its traits %+v", text, value, traits)
			}
			text, _ := document.KeyText(document.AppendKey(nil, value))
			values = append(values, text)
		}
		if got := strings.Join(values, " "); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

var rates = []struct {
	text          string
	scale, starts float64
}{
	{`200`, 1, 240_000},
	{`30/min`, 2, 1200},
	{`{ramp: 500/50/5}`, 2, 1_218_750},
	{`{ramp: 500/50/5, to: 300}`, 2, 690_000},
	{`{ramp: 500/50/5, after: 10m}`, 1, 375_000},
	{`{stages: [{rate: 0, for: 5m}, {rate: 2, for: 1h}]}`, 1, 1800},
	{`{stages: [{rate: 6000, for: 1s}]}`, 1, 6000},
	{`{stages: [{rate: 0, to: 100, for: 10m}, {ramp: 100/100/5}]}`, 1, 120_000},
}

func TestRates(t *testing.T) {
	for _, test := range rates {
		if s, err := parse(withRate, test.text, Options{Scale: test.scale}); err != nil {
			t.Errorf("%s: %v", test.text, err)
		} else if got := s.Flows[0].Schedule.Starts(); got != test.starts {
			t.Errorf("%s at scale %v has %v starts, want %v", test.text, test.scale, got, test.starts)
		}
	}
}

func TestEachMistakeIsOneProblem(t *testing.T) {
	for _, test := range [][3]string{
		{withField, `nwo`, `did you mean "now"`},
		{withField, `paid`, `write {const: "paid"}`},
		{withField, `{city: {text: 3}}`, `write {map: {"city": ...}}`},
		{withField, `{int: [5, 1]}`, `lower end`},
		{withField, `{int: 5}`, `expected a range`},
		{withField, `{array: {array: 1, length: 1}, length: 1}`, `array directly inside an array`},
		{withField, `{array: {text: 1000000}, length: 1000000}`, `a document holds 1 MiB`},
		{withField, strings.Repeat("{map: {a: ", 21) + "1" + strings.Repeat("}}", 21), `20 deep`},
		{withField, `{map: {__x__: 1}}`, `reserved`},
		{withField, `{sequence: Customer}`, `%d`},
		{withField, `{one_of: [a, b], weights: [1]}`, `a weight for each`},
		{withField, `{id_of: cc}`, `did you mean "c"`},
		{withField, `{now: 5}`, `with its unit`},
		{withRate, `1e12`, `from 0 to 1000000`},
		{withRate, `-1`, `from 0 to 1000000`},
		{withRate, `fast`, `expected starts a second`},
		{withRate, `{ramp: 500/900/1}`, `passes the limit`},
		{withRate, `{ramp: 500}`, `as in 500/50/5`},
		{withRate, `{stages: [{rate: 1}, {rate: 2}]}`, `"for" is missing`},
		{withSteps, `craete: c`, `did you mean "create"`},
		{withSteps, `{create: c, pick: uniform}`, `unknown key "pick"`},
		{withSteps, `{update: c, pick: zipf}`, `unknown pick`},
		{withSteps, `update: empty`, `no document in "empty" to choose`},
		{withSteps, `{update: c, set: {a: 1, a.b: 2}}`, `cannot set both`},
		{withSteps, `{update: c, set: {a: {increment: x}}}`, `takes a number`},
		{withSteps, `{update: c, set: {a: {incremnt: 1}}}`, `did you mean "increment"`},
		{withSteps, `batch: [batch: [create: c]]`, `only create, set, update and delete`},
		{withSteps, `batch: [get: c, create: c]`, `holds only gets`},
		{withSteps, `transaction: [create: c, get: c]`, `reads come before the first write`},
		{withSteps, `transaction: [{get: c, stale: 15s}]`, `cannot be stale`},
		{withSteps, `transaction: [transaction: [get: c]]`, `cannot hold a transaction`},
		{withSteps, `{transaction: [create: c], read_only: true}`, `cannot write`},
		{withSteps, `{get: c, stale: 2h}`, `from 0s to 1h`},
		{withSteps, `{query: c, where: [[a, "=", 1]]}`, `did you mean "=="`},
		{withSteps, `{query: c, where: [[a, "=="]]}`, `expected a filter`},
		{withSteps, `{query: c, where: [[a, in, 1]]}`, `needs an array`},
		{withSteps, `{query: c, where: [[a, in, {array: auto, length: 31}]]}`, `at most 30`},
		{withSteps, `{query: c, where: [[a, "!=", 1], [b, not-in, [1]]]}`, `only one != or not-in`},
		{withSteps, `{query: c, order_by: [a down]}`, `unknown direction`},
		{withSteps, `{query: c, limit: -1}`, `from 0 to`},
		{withSteps, `{query: c, pages: 2}`, `need a limit`},
		{withSteps, `{query: c, with: [create: c]}`, `there is none`},
		{withSteps, `{query: c, nearest: {field: v, to: {vector: 3}}}`, `needs a limit`},
		{withSteps + "\nfaults: [{at: 1m, lose: zones}]", `get: c`, `did you mean "zone"`},
		{withSteps, `{batch: [{create: c, repeat: 100000}], repeat: 100000}`, `touches`},
		{withPaths, `a/b: {}`, `path of a document`},
		{withPaths, `a/*/b: {}, c: {}`, `"a" is not under`},
		{withPaths, `a: {}, a/*/b: {preload: 1}`, `give it a preload too`},
		{withPaths, `a: {}, a: {}`, `already set`},
		{withPaths, `a: {id: {sequence: "a/%d"}}`, `holds a slash`},
		{withPaths, `a: {id: now}`, `expected text or whole numbers`},
		{withPaths, `a: {id: {id_of: b}}, b: {id: {id_of: a}}`, `in turn needs it`},
	} {
		_, err := parse(test[0], test[1], Options{})
		if problems, _ := errors.AsType[input.Problems](err); len(problems) != 1 || !strings.Contains(problems[0].Message, test[2]) || problems[0].Line == 0 {
			t.Errorf("%s gives %v, want one problem with %s", test[1], err, test[2])
		}
	}
}

func TestTheSchemaAcceptsWhatTheReaderDoes(t *testing.T) {
	source, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema))
	compiler := jsonschema.NewCompiler()
	if err := errors.Join(err, compiler.AddResource("schema.json", source)); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	validate := func(text string) error {
		var value any
		converted, err := yaml.YAMLToJSON([]byte(text))
		return errors.Join(err, json.Unmarshal(converted, &value), schema.Validate(value))
	}
	var texts []string
	for _, name := range catalog.Names() {
		workload, _ := catalog.Get(name)
		texts = append(texts, string(workload.Text))
	}
	for text := range generators {
		texts = append(texts, fmt.Sprintf(withField, text))
	}
	for _, rate := range rates {
		texts = append(texts, fmt.Sprintf(withRate, rate.text))
	}
	for _, text := range texts {
		if err := validate(text); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
	if validate(fmt.Sprintf(withSteps, "craete: c")) == nil || validate(fmt.Sprintf(withField, "nwo")) == nil {
		t.Error("the schema accepts a misspelling")
	}
}

func TestTheSchemaHasEveryKey(t *testing.T) {
	keys := slices.Concat(commonKeys, priceKeys, faultKeys, nearestKeys, measureNames, scenarioKeys, collectionKeys, flowKeys, listenerKeys, listenedQueryKeys, rampKeys, stageKeys, pickNames, transformNames, timeForms, slices.Collect(maps.Keys(words)))
	for name, options := range generatorKeys {
		keys = append(append(keys, name), options...)
	}
	for verb, options := range stepKeys {
		keys = append(append(keys, string(verb)), options...)
	}
	for _, constant := range new(model.Profile).Constants() {
		keys = append(keys, constant.Name)
	}
	for _, key := range keys {
		if !bytes.Contains(Schema, []byte(`"`+key+`"`)) {
			t.Errorf("schema.json lacks %q", key)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range catalog.Names() {
		workload, _ := catalog.Get(name)
		f.Add(workload.Text)
	}
	for text := range generators {
		f.Add(fmt.Appendf(nil, withField, text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := Parse("s.yaml", text, Options{})
		if _, ok := errors.AsType[input.Problems](err); !ok && (s == nil || len(s.Flows) == 0) {
			t.Errorf("neither a scenario nor problems: %v", err)
		}
	})
}
