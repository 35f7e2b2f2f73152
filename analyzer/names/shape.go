// Package names tells what can be seen in an ID or a field name by itself.
package names

import (
	"regexp"
	"strconv"
)

// Shape is a way of making IDs that puts new ones next to each other.
type Shape uint8

// The shapes.
const (
	Scattered Shape = iota // or any that is not known
	ULID
	UUID7
	PushID
	ObjectID
	Time
	Counter
	Shapes // how many there are
)

var shapeNames = [Shapes]string{"", "ULIDs", "UUIDv7s", "push IDs", "ObjectIds", "dates or times", "counted numbers"}

// String names IDs of the shape, in the plural.
func (s Shape) String() string { return shapeNames[s] }

// Each begins with the time, and the patterns take in the years from about 2015 to 2035.
var timeFirst = [...]*regexp.Regexp{
	ULID:     regexp.MustCompile(`^(?i)01[0-9A-HJKMNP-TV-Z]{24}$`),
	UUID7:    regexp.MustCompile(`^(?i)01[0-9a-f]{6}-?[0-9a-f]{4}-?7[0-9a-f]{3}-?[89ab][0-9a-f]{3}-?[0-9a-f]{12}$`),
	PushID:   regexp.MustCompile(`^-[J-Z][-\w]{18}$`),
	ObjectID: regexp.MustCompile(`^[5-7][0-9a-f]{23}$`),
}

var (
	labelled = regexp.MustCompile(`^(\D*)(\d.*)$`)
	// A day alone is left out: one document a day is no load.
	moment = regexp.MustCompile(`^(20\d\d-?[01]\d-?[0-3]\d.{2}|1[4-9]\d{8}(\d{3}){0,3}(\D|$))`)
)

// ID is what one ID looks like.
type ID struct {
	Shape Shape
	// Label is the text before a Time or a Counter. IDs are neighbours only if they share it.
	Label  string
	Number int64 // of a Counter
}

// Classify returns what an ID looks like. A random one may look like anything, so judge by many.
func Classify(id string) ID {
	for shape := ULID; shape <= ObjectID; shape++ {
		if timeFirst[shape].MatchString(id) {
			return ID{Shape: shape}
		}
	}
	match := labelled.FindStringSubmatch(id)
	if match == nil {
		return ID{}
	}
	if moment.MatchString(match[2]) {
		return ID{Shape: Time, Label: match[1]}
	}
	if number, err := strconv.ParseInt(match[2], 10, 64); err == nil {
		return ID{Counter, match[1], number}
	}
	return ID{}
}

var timeLike = regexp.MustCompile(`^(?i:time|timestamp|created|updated|modified|(created|updated|modified|sent|received|logged)_?(at|on|time|date))$`)

// LikeWriteTime reports whether a field's name suggests the time at which it was written.
func LikeWriteTime(field string) bool { return timeLike.MatchString(field) }
