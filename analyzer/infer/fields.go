package infer

import (
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/workloads/outline"
)

// anyKey stands in a field path for a name that is data, such as a user's ID.
const anyKey = "key"

// anyCollection does the same for a collection's ID.
const anyCollection = "collection"

// mostFields bounds those that are written out for one map.
const mostFields = 300

// sample is one value that a field or an ID had.
type sample struct {
	value document.Value
	// text and form are set for a string.
	text string
	form form
	// request is nil for an ID that was never written.
	request *request
	// write is nil for a query's operand.
	write *write
	// before is the value that this one replaced.
	before document.Value
}

func newSample(value document.Value, from sample) sample {
	s := sample{value: value, request: from.request, write: from.write}
	if value.Kind() == document.String {
		s.text = string(value.Bytes())
		s.form = formOf(s.text)
	}
	return s
}

// values is what is known of one field.
type values struct {
	generator *outline.Node
	// labels has a stand-in for each of a few pieces of text.
	labels map[string]string
	// clock is set for a time that follows the clock. It holds how the time is stored.
	clock *timeField
	// keyed marks a map whose keys are data.
	keyed bool
	// element is of an array's elements, or of a keyed map's values.
	element *values
	inner   map[string]*values // of a map's fields
}

func plainly(generator any) *values { return &values{generator: outline.Of(generator)} }

// root is the values of whole documents.
func (c *collection) root() *values {
	if c.values[""] == nil {
		var samples []sample
		// The application's own come first, and are not crowded out by seeding.
		own := slices.DeleteFunc(slices.Clone(c.writes), func(w *write) bool { return !w.request.own() })
		others := thin(slices.DeleteFunc(slices.Clone(c.writes), func(w *write) bool { return w.request.own() }))
		for _, w := range slices.Concat(thin(own), others[:min(len(others), mostSamples/10)]) {
			samples = append(samples, sample{
				value: document.AppendPayload(nil, document.Map, w.After), before: document.AppendPayload(nil, document.Map, w.Before), request: w.request, write: w,
			})
		}
		c.values[""] = c.fixedMap(nil, samples)
	}
	return c.values[""]
}

func (c *collection) fields() *outline.Node { return c.root().generator.Get("map") }

// at follows a path as far as its names are not data. It returns the values there, and what is left of the path.
func (c *collection) at(path document.FieldPath) (v *values, rest document.FieldPath) {
	v = c.root()
	for i, name := range path {
		if v.keyed || c.isData(name) {
			return v, path[i:]
		}
		if v.inner[name] == nil { // no write that was sampled had it
			if data := slices.IndexFunc(path, c.isData); data >= 0 {
				rest = path[data:]
			}
			return c.valuesOf(path, c.compared[path.String()]), rest
		}
		v = v.inner[name]
	}
	return v, nil
}

// public returns a path with no data in it.
func (c *collection) public(path document.FieldPath) document.FieldPath {
	if path.IsName() {
		return path
	}
	_, rest := c.at(path)
	path = slices.Clone(path)
	for i := range path {
		if i == len(path)-len(rest) || c.isData(path[i]) {
			path[i] = anyKey
		}
	}
	return path
}

// isData reports whether a field's name is plainly an ID, a date or something personal.
func (t *recording) isData(name string) bool {
	is, known := t.dataNames[name]
	if !known {
		f := formOf(name)
		is = f.generated() || looksPersonal(name) || len(name) > longestName || len(t.byID[name]) > 0 && (f.scheme == numbered || hasWord(name, testWords))
		t.dataNames[name] = is
	}
	return is
}

func (c *collection) noteQuery(r *request) {
	eachFilter(&r.query.Where, func(f *query.Filter) {
		operands := []document.Value{f.Value}
		if f.Operator.TakesList() {
			operands = f.Value.Elements().All()
		}
		for i := 0; f.Operator < query.Less && i < len(operands) && len(c.compared[f.Path.String()]) < mostSamples; i++ {
			c.compared[f.Path.String()] = append(c.compared[f.Path.String()], newSample(operands[i], sample{request: r}))
		}
	})
}

// valuesOf describes a field by the commonest kind of value that it had.
func (c *collection) valuesOf(path document.FieldPath, samples []sample) *values {
	counts, kind := map[document.Kind]int{}, document.Missing
	for _, s := range samples {
		k := s.value.Kind()
		if counts[k]++; k != document.Null && counts[k] > counts[kind] {
			kind = k
		}
	}
	if kind == document.Int && counts[document.Double] > 0 {
		kind = document.Double
	}
	samples = thin(slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.value.Kind() != kind && (kind != document.Double || !s.value.IsNumber()) }))
	if v := c.times(path, samples); v != nil {
		return v
	}
	switch kind {
	case document.Bool:
		return plainly("bool")
	case document.Int, document.Double:
		return c.numbers(path, samples, kind)
	case document.String:
		return c.texts(path, samples)
	case document.Bytes:
		return plainly(outline.Map("bytes", lengths(samples, func(s sample) int { return len(s.value.Bytes()) })))
	case document.Reference:
		return c.references(samples)
	case document.GeoPoint:
		return plainly("geopoint")
	case document.Vector:
		return plainly(outline.Map("vector", max(samples[0].value.Dimensions(), 1)))
	case document.Array:
		return c.arrays(path, samples)
	case document.Map:
		return c.maps(path, samples)
	}
	if counts[document.Null] > 0 {
		return plainly(nil)
	}
	return plainly(outline.Map("text", 8))
}

// lengths returns the usual range of a size, so that one outsized value does not make all of them large.
func lengths(samples []sample, length func(sample) int) *outline.Node {
	const large = 10_000
	sizes := make([]int, len(samples))
	for i, s := range samples {
		sizes[i] = length(s)
	}
	low, high := quantile(sizes, 0.1), quantile(sizes, 0.9)
	if high > large {
		return outline.Of(quantile(sizes, 0.49))
	}
	if low == high {
		return outline.Of(low)
	}
	return outline.List(low, high)
}

func lastName(path document.FieldPath) string {
	if len(path) == 0 {
		return ""
	}
	return strings.TrimSpace(path[len(path)-1])
}
