package document

import (
	"math"
	"slices"
)

// Action is what an Edit does to its field.
type Action uint8

// The actions: assignment, removal and Firestore's field transforms.
const (
	Assign Action = iota
	Remove
	Increment
	Maximum
	Minimum
	ArrayUnion
	ArrayRemove
)

// Edit changes one field and leaves the others as they are.
type Edit struct {
	Path    FieldPath
	Action  Action
	Operand Value
}

// AppendEdited appends fields with the edits applied. The edits are sorted by
// path, and no path equals or leads to another.
func AppendEdited(dst []byte, fields Fields, edits []Edit) []byte {
	return appendEdited(dst, fields, edits, 0)
}

// AppendSelected appends only the fields at the given paths.
func AppendSelected(dst []byte, fields Fields, paths []FieldPath) []byte {
	var edits []Edit
	for _, path := range slices.SortedFunc(slices.Values(paths), slices.Compare) {
		if value := fields.Get(path); len(value) > 0 && (len(edits) == 0 || !path.HasPrefix(edits[len(edits)-1].Path)) {
			edits = append(edits, Edit{path, Assign, value})
		}
	}
	return AppendEdited(dst, nil, edits)
}

func appendEdited(dst []byte, fields Fields, edits []Edit, depth int) []byte {
	for len(edits) > 0 {
		target := edits[0].Path[depth]
		var before Fields
		var old Value
		before, old, fields = fields.cut(target)
		dst = append(dst, before...)

		count := 1
		for count < len(edits) && edits[count].Path[depth] == target {
			count++
		}
		dst = appendEditedField(dst, old, edits[:count], depth)
		edits = edits[count:]
	}
	return append(dst, fields...)
}

// cut returns the fields that sort before target, its value, and those after.
func (f Fields) cut(target string) (before Fields, value Value, after Fields) {
	for after = f; len(after) > 0; {
		name, value, rest := after.Next()
		if string(name) == target {
			return f[:len(f)-len(after)], value, rest
		}
		if string(name) > target {
			break
		}
		after = rest
	}
	return f[:len(f)-len(after)], nil, after
}

// appendEditedField applies edits whose paths all pass through one field.
func appendEditedField(dst []byte, old Value, edits []Edit, depth int) []byte {
	edit := edits[0]
	if len(edit.Path) == depth+1 {
		if edit.Action == Remove {
			return dst
		}
		return edit.appendResult(AppendFieldName(dst, edit.Path[depth]), old)
	}
	// Removing something inside a map that is not there must not create the map.
	if old.Kind() != Map && !slices.ContainsFunc(edits, func(e Edit) bool { return e.Action != Remove }) {
		if old.Kind() == Missing {
			return dst
		}
		return append(AppendFieldName(dst, edit.Path[depth]), old...)
	}
	dst = AppendFieldName(dst, edit.Path[depth])
	return End(appendEdited(Begin(dst, Map), old.Fields(), edits, depth+1), len(dst))
}

func (e Edit) appendResult(dst []byte, old Value) []byte {
	switch {
	case e.Action == ArrayUnion || e.Action == ArrayRemove:
		return End(e.appendElements(Begin(dst, Array), old.Elements()), len(dst))
	case e.Action == Assign || !old.IsNumber():
		return append(dst, e.Operand...)
	case e.Action == Increment && old.Kind() == Int && e.Operand.Kind() == Int:
		return AppendInt(dst, saturatingSum(old.Int(), e.Operand.Int()))
	case e.Action == Increment:
		return AppendDouble(dst, old.Float()+e.Operand.Float())
	case math.IsNaN(old.Float()) || math.IsNaN(e.Operand.Float()):
		return AppendDouble(dst, math.NaN())
	}
	if order := Compare(e.Operand, old); order != 0 && order > 0 == (e.Action == Maximum) {
		return append(dst, e.Operand...)
	}
	return append(dst, old...)
}

func (e Edit) appendElements(dst []byte, old Elements) []byte {
	var key []byte
	unmatched := map[string]bool{}
	for rest := e.Operand.Elements(); len(rest) > 0; {
		var element Value
		element, rest = rest.Next()
		unmatched[string(AppendKey(key[:0], element))] = true
	}
	// A union keeps every old element and then adds those it has not met.
	for rest := old; len(rest) > 0; {
		var element Value
		element, rest = rest.Next()
		key = AppendKey(key[:0], element)
		if e.Action == ArrayUnion {
			delete(unmatched, string(key))
		}
		if !unmatched[string(key)] {
			dst = append(dst, element...)
		}
	}
	for rest := e.Operand.Elements(); e.Action == ArrayUnion && len(rest) > 0; {
		var element Value
		element, rest = rest.Next()
		if key = AppendKey(key[:0], element); unmatched[string(key)] {
			delete(unmatched, string(key))
			dst = append(dst, element...)
		}
	}
	return dst
}

func saturatingSum(a, b int64) int64 {
	switch sum := a + b; {
	case b > 0 && sum < a:
		return math.MaxInt64
	case b < 0 && sum > a:
		return math.MinInt64
	default:
		return sum
	}
}
