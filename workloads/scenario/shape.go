package scenario

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/generate"
)

// words is the generators that take no arguments.
var words = map[string]generate.Shape{
	"now": generate.Time{}, "bool": generate.Bool{}, "geopoint": generate.GeoPoint{},
	"auto": generate.Auto, "uuid4": generate.UUID4, "uuid7": generate.UUID7, "ulid": generate.ULID, "push_id": generate.PushID,
}

// generatorKeys is the other generators, each with the options that it takes.
var generatorKeys = map[string][]string{
	"const": {}, "int": {}, "float": {}, "text": {}, "bytes": {}, "vector": {}, "map": {}, "join": {}, "id_of": {}, "ref_to": {},
	"in_turn":  {},
	"now":      {"round", "as"},
	"sequence": {"start", "step"},
	"one_of":   {"weights"},
	"maybe":    {"chance"},
	"array":    {"length"},
	"map_of":   {"keys", "length"},
}

// placeholder stands in for a shape that had a problem.
var placeholder = generate.Const{Value: document.AppendInt(nil, 0)}

// shape reads a generator. A bare word must name one, so that a slip such as
// "nwo" cannot pass for a constant.
func (r *reader) shape(node *input.Node) generate.Shape { return r.shapeAmong(node, nil) }

// shapeAmong also suggests others, which the caller would have accepted.
func (r *reader) shapeAmong(node *input.Node, others []string) generate.Shape {
	switch node.Kind {
	case input.Map:
		return r.generator(node, others)
	case input.List:
		return r.list(node, r.itemReader(node.Items))
	case input.String:
		if shape, ok := words[node.Text]; ok {
			return shape
		}
		if meant := input.Nearest(node.Text, slices.Sorted(maps.Keys(words))); meant != "" {
			r.Problem(node.Position, "unknown generator %s; did you mean %q, or {const: %s}?", node, meant, node)
		} else {
			r.Problem(node.Position, "unknown generator %s; for that very text, write {const: %s}", node, node)
		}
		return placeholder
	default:
		return r.constant(node)
	}
}

// literal reads a place where text stands for itself, except for "now".
func (r *reader) literal(node *input.Node) generate.Shape {
	if node.Is(input.String) && node.Text != "now" {
		return r.constant(node)
	}
	return r.shape(node)
}

// itemReader decides for a whole list what its words are: [auto, ulid] is two
// generators, but [auto, manual] is two pieces of text.
func (r *reader) itemReader(items []*input.Node) shapeReader {
	if !slices.ContainsFunc(items, isPlainText) {
		return r.shape
	}
	return func(node *input.Node) generate.Shape {
		if node.Is(input.String) {
			return r.constant(node)
		}
		return r.shape(node)
	}
}

func isPlainText(node *input.Node) bool { return node.Is(input.String) && words[node.Text] == nil }

func (r *reader) constant(node *input.Node) generate.Shape {
	var value []byte
	switch node.Kind {
	case input.Map:
		return r.mapOfShapes(node, r.constant)
	case input.List:
		return r.list(node, r.constant)
	case input.Null:
		value = document.AppendNull(nil)
	case input.Bool:
		value = document.AppendBool(nil, r.Bool(node))
	case input.Int:
		value = document.AppendInt(nil, r.Int(node, math.MinInt64, math.MaxInt64, 0))
	case input.Float:
		f, _ := strconv.ParseFloat(node.Text, 64)
		value = document.AppendDouble(nil, f)
	case input.String:
		value = document.AppendString(nil, node.Text)
	}
	return generate.Const{Value: value}
}

func (r *reader) generator(node *input.Node, others []string) generate.Shape {
	at := slices.IndexFunc(node.Keys, func(key *input.Node) bool { return generatorKeys[key.Text] != nil })
	if at < 0 {
		r.unknownGenerator(node, append(slices.Sorted(maps.Keys(generatorKeys)), others...))
		return placeholder
	}
	name, argument := node.Keys[at].Text, node.Items[at]
	r.Object(node, append([]string{name}, generatorKeys[name]...)...)
	switch name {
	case "const":
		return r.constant(argument)
	case "int":
		return generate.Int{Range: r.wholeRange(argument, math.MinInt64, math.MaxInt64, false)}
	case "float":
		low, high := bounds(r, argument, false, func(n *input.Node) float64 { return r.Number(n, -1e300, 1e300, 0) })
		return generate.Float{Low: low, High: high}
	case "text":
		return generate.Text{Length: r.length(argument)}
	case "bytes":
		return generate.Bytes{Length: r.length(argument)}
	case "vector":
		return generate.Vector{Dimensions: int(r.Int(argument, 1, document.MaxDimensions, 1))}
	case "now":
		return r.time(node, argument)
	case "sequence":
		return r.sequence(node, argument)
	case "id_of":
		r.refer(r.Text(argument), argument.Position, false)
		return generate.IDOf{Collection: argument.Text}
	case "ref_to":
		r.refer(r.Text(argument), argument.Position, false)
		return generate.RefTo{Collection: argument.Text}
	default:
		return r.compound(name, node, argument)
	}
}

func (r *reader) unknownGenerator(node *input.Node, names []string) {
	if len(node.Keys) == 0 {
		r.Problem(node.Position, "expected a generator; for an empty map, write {map: {}}")
	} else if key := node.Keys[0]; input.Nearest(key.Text, names) != "" {
		r.Problem(key.Position, "unknown generator %s; %s", key, input.Suggest(key.Text, names))
	} else {
		r.Problem(key.Position, "unknown generator %s; for a map, write {map: {%s: ...}}, or else use one of %s", key, key, strings.Join(names, ", "))
	}
}

// bounds reads [low, high] or, if single is set, one value for both.
func bounds[T int64 | float64 | time.Duration](r *reader, node *input.Node, single bool, read func(*input.Node) T) (low, high T) {
	switch {
	case node == nil || single && !node.Is(input.List):
		low = read(node)
		return low, low
	case len(node.Items) != 2 || !node.Is(input.List):
		r.Problem(node.Position, "expected a range such as [1, 500], found %s", node)
		return low, high
	}
	before := r.Count()
	if low, high = read(node.Items[0]), read(node.Items[1]); low > high && r.Count() == before {
		r.Problem(node.Position, "a range begins with its lower end")
	}
	return low, max(low, high)
}

func (r *reader) wholeRange(node *input.Node, least, most int64, single bool) generate.Range {
	low, high := bounds(r, node, single, func(n *input.Node) int64 { return r.Int(n, least, most, 1) })
	return generate.Range{Low: low, High: high}
}

func (r *reader) length(node *input.Node) generate.Range {
	return r.wholeRange(node, 0, MaxValueBytes, true)
}

// In the order of generate.TimeForm.
var timeForms = []string{"timestamp", "iso", "date", "unix", "unix_ms"}

func (r *reader) time(node, offset *input.Node) generate.Shape {
	shape := generate.Time{
		Round: r.Duration(node.Get("round"), 0, maxOffset, 0),
		Form:  generate.TimeForm(r.Choice(node.Get("as"), "form of time", timeForms...)),
	}
	shape.Earliest, shape.Latest = bounds(r, offset, true, func(n *input.Node) time.Duration { return r.Duration(n, -maxOffset, maxOffset, 0) })
	return shape
}

var formatForm = regexp.MustCompile(`^((?:[^%]|%%)*)%(?:0([0-9]{1,2}))?([dx])((?:[^%]|%%)*)$`)

func (r *reader) sequence(node, argument *input.Node) generate.Shape {
	const most = 1 << 62
	shape := generate.Sequence{Start: r.Int(node.Get("start"), -most, most, 1), Step: r.Int(node.Get("step"), -1e8, 1e8, 1)}
	if shape.Step == 0 {
		r.Problem(node.Get("step").Position, "a sequence cannot step by 0; use const")
	}
	if !argument.Is(input.String) {
		if shape.Start = r.Int(argument, -most, most, 1); node.Get("start") != nil {
			r.Problem(node.Get("start").Position, "this sequence already starts at %s", argument)
		}
		return shape
	}
	match := formatForm.FindStringSubmatch(argument.Text)
	if match == nil {
		r.Problem(argument.Position, "expected a first number, or text with one %%d, %%06d or %%x in it, found %s", argument)
		return placeholder
	}
	shape.Format = &generate.Format{Before: strings.ReplaceAll(match[1], "%%", "%"), After: strings.ReplaceAll(match[4], "%%", "%"), Base: 10}
	shape.Format.Width, _ = strconv.Atoi(match[2])
	if match[3] == "x" {
		shape.Format.Base = 16
	}
	return shape
}
