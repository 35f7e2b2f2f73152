package infer

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/workloads/outline"
)

const (
	day = 24 * time.Hour
	// A time this near its request's was read from a real clock.
	clockTolerance = 5 * time.Second
	// farthest is well inside what a scenario allows of an offset.
	farthest = 50 * 365 * day
)

// timeField is a field that holds a time.
type timeField struct {
	as string // empty for a timestamp
	// real says that the recorded values came from the real clock.
	real bool
}

func (f timeField) at(offset any) *outline.Node {
	if d, ok := offset.(time.Duration); ok && d == 0 && f.as == "" {
		return outline.Of("now")
	} else if ok {
		offset = input.FormatDuration(d)
	}
	n := outline.Map("now", offset)
	if f.as != "" {
		n.Set("as", f.as)
	}
	return n
}

// timeOf returns the microseconds since 1970 that a value may stand for, and how it is stored.
func timeOf(s sample) (micros int64, as string, ok bool) {
	const since, until = 1e9, 4e9 // seconds: from 2001 to 2096
	switch kind := s.value.Kind(); {
	case kind == document.Timestamp:
		return s.value.Int(), "", true
	case s.value.IsNumber() && s.value.Float() > since && s.value.Float() < until:
		return int64(s.value.Float() * 1e6), "unix", true
	case s.value.IsNumber() && s.value.Float() > since*1e3 && s.value.Float() < until*1e3:
		return int64(s.value.Float() * 1e3), "unix_ms", true
	case s.value.IsNumber() && s.value.Float() > since*1e6 && s.value.Float() < until*1e6:
		return int64(s.value.Float()), "unix_ms", true
	case s.form.prefix != "" || s.form.more:
	case s.form.scheme == isoTime || s.form.scheme == unixTime:
		return s.form.number, "iso", true
	case s.form.scheme == date:
		return s.form.number, "date", true
	}
	return 0, "", false
}

// offsetOf is how far a time is ahead of its request's.
func offsetOf(s sample, micros int64) time.Duration {
	return time.Duration(max(min(micros-s.request.clock, farthest.Microseconds()), -farthest.Microseconds())) * time.Microsecond
}

func onTheClock(s sample) bool {
	return s.request != nil && offsetOf(s, s.form.number).Abs() < clockTolerance
}

// today allows for any time zone.
func today(s sample) bool { return s.request != nil && (offsetOf(s, s.form.number)+day/2).Abs() < day }

// times describes a field that holds times, or returns nil for any other.
func (c *collection) times(path document.FieldPath, samples []sample) *values {
	field, name := timeField{}, lastName(path)
	var instants []int64
	var offsets []time.Duration
	current, own := 0, 0
	for _, s := range samples {
		micros, as, ok := timeOf(s)
		if !ok {
			continue
		}
		offset := offsetOf(s, micros)
		field.as, instants, offsets = as, append(instants, micros), append(offsets, offset)
		// Seeded documents are often dated in the past, whatever the application does.
		if s.request.own() {
			own++
		}
		if offset.Abs() < clockTolerance || as == "date" && today(s) {
			current++
		}
	}
	if 2*len(instants) <= len(samples) {
		return nil
	}
	event := reads(name, eventName) && !reads(name, futureName)
	expiry := reads(name, expiryName) || slices.Equal(path, c.indexes.TTLField(c.id))
	if own >= steadySeries { // they come first
		instants, offsets = instants[:own], offsets[:own]
	}
	offset, steady := steadyOffset(instants, offsets)
	var generator *outline.Node
	switch {
	case current > 0 && (event || 3*current >= own) && !expiry:
		field.real, generator = true, field.at(time.Duration(0))
	case steady:
		field.real, generator = true, field.at(offset)
	case expiry && offset > 0 && wholeMinutes(offsets):
		field.real, generator = true, field.at(offset)
	case expiry:
		generator = field.at(30 * day).Note(guess("this is the time of the write plus a constant; the tests' clock was not the real one"))
	case event:
		generator = field.at(time.Duration(0)).Note(guess("this is the time of the write; the tests' clock was not the real one"))
	case samples[0].value.Kind() != document.Timestamp && field.as != "date" && samples[0].form.scheme != isoTime && !endsIn(name, timeWords):
		return nil // a large number, and nothing to say that it is a time
	default:
		spread := field.at(outline.List("-365d", "365d")).Note(guess("these times have nothing to do with that of the write"))
		return &values{generator: spread, clock: &field}
	}
	return &values{generator: generator, clock: &field}
}

// steadyOffset returns the usual offset, and whether many values kept that distance from a clock that moved.
func steadyOffset(instants []int64, offsets []time.Duration) (offset time.Duration, steady bool) {
	moved := time.Duration(min(quantile(instants, 0.9)-quantile(instants, 0.1), farthest.Microseconds())) * time.Microsecond
	steady = len(instants) >= steadySeries && moved > 0 && quantile(offsets, 0.9)-quantile(offsets, 0.1) < moved/2
	return quantile(offsets, 0.5).Round(time.Minute), steady
}

// wholeMinutes reports whether times look like the real clock's plus a round constant.
func wholeMinutes(offsets []time.Duration) bool {
	median := quantile(offsets, 0.5)
	return (median - median.Round(10*time.Minute)).Abs() < time.Second
}
