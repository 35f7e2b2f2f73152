package input

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Checker reads typed values from nodes. It notes what is wrong and carries on
// with a harmless value, so that one pass finds every problem. A nil node is
// an optional value that was left out.
type Checker struct {
	problems Problems
}

// Problem notes a fault.
func (c *Checker) Problem(at Position, format string, args ...any) {
	c.problems = append(c.problems, Problem{at, fmt.Sprintf(format, args...)})
}

// Check notes err, if any, at the given place unless it has places of its own.
func (c *Checker) Check(at Position, err error) {
	if problems, ok := errors.AsType[Problems](err); ok {
		c.problems = append(c.problems, problems...)
	} else if err != nil {
		c.Problem(at, "%v", err)
	}
}

// Count is the number of problems so far.
func (c *Checker) Count() int { return len(c.problems) }

// Err returns the problems in file order, or nil.
func (c *Checker) Err() error {
	if len(c.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(c.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return slices.Compact(c.problems) // a YAML alias repeats its anchor's problems
}

// Expect reports whether n is present and of the given kind, which what describes.
func (c *Checker) Expect(n *Node, kind Kind, what string) bool {
	if n != nil && n.Kind != kind {
		c.Problem(n.Position, "expected %s, found %s", what, n)
	}
	return n.Is(kind)
}

// Require returns the value under key in the map n, which must be there.
func (c *Checker) Require(n *Node, key string) *Node {
	value := n.Get(key)
	if value == nil && n.Is(Map) {
		c.Problem(n.Position, "%q is missing", key)
	}
	return value
}

// Map returns the keys and values of a map whose keys the user chooses.
func (c *Checker) Map(n *Node) (keys, values []*Node) {
	if n.Is(Null) || !c.Expect(n, Map, "a map") {
		return nil, nil
	}
	seen := make(map[string]int, len(n.Keys))
	for i, key := range n.Keys {
		if line, repeated := seen[key.Text]; repeated {
			c.Problem(key.Position, "%q is already set on line %d", key.Text, line)
			continue
		}
		seen[key.Text] = key.Line
		keys, values = append(keys, key), append(values, n.Items[i])
	}
	return keys, values
}

// Object checks that n is a map with none but the known keys.
func (c *Checker) Object(n *Node, known ...string) {
	keys, _ := c.Map(n)
	for _, key := range keys {
		if !slices.Contains(known, key.Text) {
			c.Problem(key.Position, "unknown key %s; %s", key, Suggest(key.Text, known))
		}
	}
}

// List returns the items of a list.
func (c *Checker) List(n *Node) []*Node {
	if n.Is(Null) || !c.Expect(n, List, "a list") {
		return nil
	}
	return n.Items
}

// Text returns a scalar as it was written.
func (c *Checker) Text(n *Node) string {
	if n == nil || n.Kind != Bool && n.Kind != Int && n.Kind != Float && !c.Expect(n, String, "text") {
		return ""
	}
	return n.Text
}

// Bool returns true or false.
func (c *Checker) Bool(n *Node) bool { return c.Expect(n, Bool, "true or false") && n.Text == "true" }

// Choice returns the index of n among choices, or 0.
func (c *Checker) Choice(n *Node, what string, choices ...string) int {
	if n == nil {
		return 0
	}
	at := slices.Index(choices, n.Text)
	if at < 0 {
		c.Problem(n.Position, "unknown %s %s; %s", what, n, Suggest(n.Text, choices))
	}
	return max(at, 0)
}

// Number returns a number from low to high, or else otherwise.
func (c *Checker) Number(n *Node, low, high, otherwise float64) float64 {
	if !n.Is(Int) && !c.Expect(n, Float, "a number") {
		return otherwise
	}
	f, _ := strconv.ParseFloat(n.Text, 64)
	if f < low || f > high || math.IsNaN(f) {
		c.Problem(n.Position, "expected a number from %s to %s, found %s", plain(low), plain(high), n)
		return otherwise
	}
	return f
}

func plain(f float64) string {
	if math.Abs(f) > 1e15 {
		return strconv.FormatFloat(f, 'g', 3, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Int returns a whole number from low to high, or else otherwise.
func (c *Checker) Int(n *Node, low, high, otherwise int64) int64 {
	if !n.Is(Float) && !c.Expect(n, Int, "a whole number") {
		return otherwise
	}
	i, err := strconv.ParseInt(n.Text, 10, 64)
	if f, _ := strconv.ParseFloat(n.Text, 64); n.Kind == Float && f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		i, err = int64(f), nil // 1e6
	}
	if err != nil || i < low || i > high {
		c.Problem(n.Position, "expected a whole number from %d to %d, found %s", low, high, n)
		return otherwise
	}
	return i
}

// Duration returns a length of time from low to high, or else otherwise.
func (c *Checker) Duration(n *Node, low, high, otherwise time.Duration) time.Duration {
	if n == nil {
		return otherwise
	}
	d, err := ParseDuration(n.Text)
	switch {
	case err != nil:
		c.Problem(n.Position, "expected a duration with its unit, such as 250ms, 90s, 20m, 1h30m or 7d, found %s", n)
	case d < low || d > high:
		c.Problem(n.Position, "expected a duration from %s to %s, found %s", FormatDuration(low), FormatDuration(high), n)
	default:
		return d
	}
	return otherwise
}

var wholeDays = regexp.MustCompile(`^([-+]?[0-9]{1,5})d$`)

// ParseDuration reads Go's durations, and whole days such as "30d".
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ReplaceAll(text, " ", "")
	if match := wholeDays.FindStringSubmatch(text); match != nil {
		days, _ := strconv.Atoi(match[1])
		return time.Duration(days) * 24 * time.Hour, nil
	}
	return time.ParseDuration(text)
}

// FormatDuration writes a duration as a user would: "20m", not "20m0s".
func FormatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	if d%day == 0 && d.Abs() > day {
		return fmt.Sprintf("%dd", d/day)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
