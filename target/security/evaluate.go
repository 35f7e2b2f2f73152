package security

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A condition is worked out for a stranger, of whom nothing is known but whether
// they are signed in. A value is a bool, a float64, a string, a time.Time or one of
// these types. It is nil if it depends on anything else, or would be an error.
type (
	null struct{}
	// part is the request or something in it that is certainly there, such as "request.auth".
	part string
)

// Firestore stops calls at this depth. The steps bound a file whose functions each call the next many times.
const maxCallDepth, maxSteps = 20, 5_000

// Stranger is someone with no claim to any data.
type Stranger struct {
	SignedIn bool
	At       time.Time
}

// Admits reports whether the condition holds for the stranger, whatever the documents
// and the request hold. It also returns the last date that the condition names, if it does.
func (a *Allow) Admits(stranger Stranger) (always bool, date time.Time) {
	if a.condition == nil {
		return true, date
	}
	v := evaluator{Stranger: stranger}
	return v.value(a.condition, scope{block: a.block}) == true, v.date
}

// Everything reports whether the statement covers collections of any name.
func (a *Allow) Everything() bool {
	return len(a.Path) > 0 && !slices.ContainsFunc(a.Path, func(segment string) bool { return !strings.HasPrefix(segment, "{") })
}

func isRecursive(segment string) bool { return strings.Contains(segment, "**") }

// Reaches reports whether any document can have the statement's path. One on a collection, as in /users, allows nothing.
func (a *Allow) Reaches() bool {
	return slices.ContainsFunc(a.Path, isRecursive) || len(a.Path) > 0 && len(a.Path)%2 == 0
}

// Collection returns the last one that the path names, or "".
func (a *Allow) Collection() (id string) {
	parity := 0
	for i, segment := range a.Path {
		if isRecursive(segment) {
			parity = len(a.Path) % 2 // what follows is counted from the document at the end
		} else if i%2 == parity && !strings.HasPrefix(segment, "{") {
			id = segment
		}
	}
	return id
}

type evaluator struct {
	Stranger
	steps int
	date  time.Time
}

type scope struct {
	block     *block
	variables map[string]any
	depth     int
}

func (v *evaluator) value(e *expression, in scope) any {
	if v.steps++; v.steps > maxSteps {
		return nil
	}
	values := make([]any, len(e.operands))
	for i, operand := range e.operands {
		values[i] = v.value(operand, in)
		if i == 0 && (e.operator == "||" && values[0] == true || e.operator == "&&" && values[0] == false) {
			return values[0]
		}
	}
	switch e.operator {
	case constant:
		return e.constant
	case variable:
		if value, ok := in.variables[e.name]; ok || e.name != "request" && e.name != "timestamp" {
			return value
		}
		return part(e.name)
	case field:
		return v.field(values[0], e.name)
	case call:
		return v.call(e.name, values, in)
	case method:
		return v.method(e.name, values)
	case choice:
		return choose(values[0], values[1], values[2])
	case "!":
		return choose(values[0], false, true)
	case "||":
		return cmp.Or(choose(values[0], true, values[1]), choose(values[1], true, values[0]))
	case "&&":
		return cmp.Or(choose(values[0], values[1], false), choose(values[1], values[0], false))
	case opaque:
		return nil
	}
	return compare(e.operator, values[0], values[1])
}

func choose(condition, yes, no any) any {
	switch condition {
	case true:
		return yes
	case false:
		return no
	}
	return nil
}

func (v *evaluator) field(of any, name string) any {
	outer, _ := of.(part)
	switch inner := outer + "." + part(name); inner {
	case "request.time":
		return v.At
	case "request.auth":
		if !v.SignedIn {
			return null{}
		}
		return inner
	case "request.auth.uid", "request.auth.token":
		return inner
	}
	return nil
}

func (v *evaluator) call(name string, arguments []any, in scope) any {
	var f *function
	for b := in.block; b != nil && f == nil; b = b.outer {
		f = b.functions[name]
	}
	if f == nil && name == "debug" && len(arguments) == 1 {
		return arguments[0]
	}
	if f == nil || len(arguments) != len(f.parameters) || in.depth == maxCallDepth {
		return nil
	}
	inner := scope{f.block, map[string]any{}, in.depth + 1}
	for i, parameter := range f.parameters {
		inner.variables[parameter] = arguments[i]
	}
	for _, let := range f.lets {
		inner.variables[let.name] = v.value(let.value, inner)
	}
	return v.value(f.result, inner)
}

// method knows the two ways to write a date.
func (v *evaluator) method(name string, values []any) any {
	var numbers []int64
	for _, value := range values[1:] {
		number, ok := value.(float64)
		if !ok {
			return nil
		}
		numbers = append(numbers, int64(number))
	}
	switch {
	case values[0] != part("timestamp"):
		return nil
	case name == "date" && len(numbers) == 3:
		v.date = time.Date(int(numbers[0]), time.Month(numbers[1]), int(numbers[2]), 0, 0, 0, 0, time.UTC)
	case name == "value" && len(numbers) == 1:
		v.date = time.UnixMilli(numbers[0]).UTC()
	default:
		return nil
	}
	return v.date
}

func compare(operator string, a, b any) any {
	order, ordered := orderOf(a, b)
	if ordered {
		return map[string]any{"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0, "==": order == 0, "!=": order != 0}[operator]
	}
	_, aIsPart := a.(part)
	_, bIsPart := b.(part)
	// Of a user's ID it is known only that there is one.
	open := aIsPart && !isEmpty(b) || bIsPart && !isEmpty(a)
	if a == nil || b == nil || open && a != b {
		return nil
	}
	return map[string]any{"==": a == b, "!=": a != b}[operator]
}

func isEmpty(value any) bool { return value == null{} || value == "" }

func orderOf(a, b any) (order int, ok bool) {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return cmp.Compare(a, b), ok
	case time.Time:
		b, ok := b.(time.Time)
		return a.Compare(b), ok
	}
	return 0, false
}
