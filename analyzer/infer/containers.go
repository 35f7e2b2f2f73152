package infer

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/workloads/outline"
)

func (c *collection) arrays(path document.FieldPath, samples []sample) *values {
	var elements []sample
	for _, s := range samples {
		for _, element := range thin(s.value.Elements().All()) {
			if len(elements) < 10*mostSamples {
				elements = append(elements, newSample(element, s))
			}
		}
	}
	element := c.valuesOf(path, elements)
	length := lengths(samples, func(s sample) int { return len(s.value.Elements().All()) })
	return &values{generator: outline.Map("array", element.generator, "length", length), element: element}
}

// byName splits maps into the values that each name was given. One that a write left as it was is not among them.
func byName(samples []sample) (changed map[string][]sample, present map[string]int) {
	changed, present = map[string][]sample{}, map[string]int{}
	for _, s := range samples {
		for fields := s.value.Fields(); len(fields) > 0; {
			raw, value, rest := fields.Next()
			name := string(raw)
			fields = rest
			present[name]++
			inner := sample{request: s.request, write: s.write}
			if before := s.before.Fields().Get(document.FieldPath{name}); !slices.Equal(before, value) || len(changed[name]) == 0 {
				inner = newSample(value, inner)
				inner.before = before
				changed[name] = append(changed[name], inner)
			}
		}
	}
	return changed, present
}

func (c *collection) maps(path document.FieldPath, samples []sample) *values {
	changed, present := byName(samples)
	data, total := 0, 0
	var all []sample
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		sparse := 10*present[name] < 9*len(samples)
		if c.isKey(path, name, sparse) || sparse && len(changed) > mostFields {
			data++
		}
		all, total = append(all, changed[name]...), total+present[name]
	}
	if 2*data <= len(changed) {
		return c.fixedMap(path, samples)
	}
	v := &values{keyed: true, element: c.valuesOf(append(slices.Clip(path), anyKey), all)}
	keys := outline.Of("auto")
	length := lengths(samples, func(s sample) (count int) {
		for fields := s.value.Fields(); len(fields) > 0; count++ {
			_, _, fields = fields.Next()
		}
		return count
	})
	// Keys that come up again and again are from a small set.
	if len(samples) >= steadySeries && total >= steadySeries*len(changed) && !slices.ContainsFunc(slices.Collect(maps.Keys(changed)), c.isData) {
		keys = outline.Map("join", outline.List(anyKey, outline.Map("int", outline.List(1, max(len(changed), total/len(samples)*2)))))
	}
	v.generator = outline.Map("map_of", v.element.generator, "keys", keys, "length", length)
	return v
}

func (c *collection) fixedMap(path document.FieldPath, samples []sample) *values {
	changed, _ := byName(samples)
	// How often a field is there is judged by new documents, and by the application's own if it made any.
	fresh := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return s.write == nil || !s.write.creates() || s.request.role != traffic })
	if len(fresh) == 0 {
		fresh = samples
	}
	_, present := byName(fresh)
	v, fields, data := &values{inner: map[string]*values{}}, outline.Map(), 0
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if c.isData(name) || document.CheckFieldName(name) != nil || len(v.inner) == mostFields {
			data += present[name]
			continue
		}
		inner := append(slices.Clip(path), name)
		v.inner[name] = c.valuesOf(inner, changed[name])
		generator := v.inner[name].generator
		switch share := float64(present[name]) / float64(len(fresh)); {
		case share >= 0.75:
			fields.Set(name, generator)
		case share > 0 || c.compared[inner.String()] != nil || v.inner[name].keyed:
			bare := *generator
			bare.Comments = nil
			fields.Set(name, outline.Map("maybe", &bare, "chance", max(math.Round(share*10)/10, 0.1)))
			fields.Get(name).Comments = generator.Comments
		}
	}
	for i := range min(data/max(len(fresh), 1), mostFields) {
		fields.Set(fmt.Sprint(anyKey, i+1), outline.Map("text", 8))
	}
	v.generator = outline.Map("map", fields)
	return v
}
