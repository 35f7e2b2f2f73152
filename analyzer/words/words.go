// Package words writes figures for people, the same way in every output.
package words

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/firedrill/firedrill/target/input"
)

// Count writes a whole number with thousands separators.
func Count[T int | int64](n T) string { return humanize.Comma(int64(n)) }

// Number writes three significant digits, or more if they come before the point.
func Number(f float64) string {
	if math.Abs(f) >= 99.95 || f == 0 {
		return humanize.Commaf(math.Round(f))
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Percent writes a fraction. It says 100% only if that is exact.
func Percent(fraction float64) string {
	if fraction < 1 {
		fraction = min(fraction, 0.999)
	}
	return Number(100*fraction) + "%"
}

// Millis writes a latency.
func Millis(ms float64) string {
	if ms >= 999.5 {
		return Number(ms/1000) + " s"
	}
	return Number(ms) + " ms"
}

// Duration writes a latency.
func Duration(d time.Duration) string { return Millis(float64(d) / float64(time.Millisecond)) }

// Dollars writes a price.
func Dollars(usd float64) string {
	if usd < 0 {
		return "-" + Dollars(-usd)
	}
	if usd > 0 && usd < 0.005 {
		return "<$0.01"
	}
	if usd >= 1000 {
		return "$" + Number(usd)
	}
	return "$" + humanize.FormatFloat("#,###.##", usd)
}

// Time writes a time in a run, to the second.
func Time(d time.Duration) string { return input.FormatDuration(d.Round(time.Second)) }

// Plural writes a count and its noun.
func Plural[T int | int64](n T, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "y"):
		return Count(n) + " " + strings.TrimSuffix(noun, "y") + "ies"
	default:
		return Count(n) + " " + noun + "s"
	}
}

// Short cuts text that came from a user's data down to what fits in a sentence.
// It keeps both ends, since long keys mostly differ at the end.
func Short(text string) string {
	const most = 72
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2:])
	}
	return text
}
