package infer

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/firedrill/firedrill/analyzer/names"
	"github.com/firedrill/firedrill/target/keyspace"
)

// scheme is how a piece of text was made.
type scheme int

// The schemes. A person could have typed those up to numbered, and those from ulid on begin with the time.
const (
	word     scheme = iota // "alice", "in-progress"
	numbered               // "user1", "INV-000123", "42"
	scattered
	uuid4
	ulid
	uuid7
	pushID
	isoTime
	unixTime
	date
)

// form is what the look of an ID or a value says of it.
type form struct {
	scheme scheme
	// prefix is what stands before the part that has the scheme.
	prefix string
	// number is that of numbered text, or the time in microseconds since 1970.
	number int64
	// more says that something follows a time or a date.
	more bool
}

func (f form) generated() bool { return f.scheme > numbered }
func (f form) timed() bool     { return f.scheme >= ulid }

var (
	uuid      = regexp.MustCompile(`(?i)[0-9a-f]{8}-[0-9a-f]{4}-([0-9a-f])[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}`)
	ulidForm  = regexp.MustCompile(`^(.*[^0-9A-Za-z])?0[0-9A-HJKMNP-TV-Z]{25}$|^(.*[^0-9A-Za-z])?0[01][0-9a-hjkmnp-tv-z]{24}$`)
	pushForm  = regexp.MustCompile(`^-[K-R][-\w]{18}$`)
	dateForm  = regexp.MustCompile(`^(|.*\D)((?:19|20)\d\d-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)?)?(.*)$`)
	unixForm  = regexp.MustCompile(`^(|.*[^0-9A-Za-z]|[A-Za-z]+)([12]\d{9})(\d{3}|\d{6}|\d{9})?(\D.*)?$`)
	countForm = regexp.MustCompile(`^([^\d@]*)(\d{1,18})$`)
	hashForm  = regexp.MustCompile(`^([0-9a-f]{16,}|[0-9A-Z]{16,})$`)
)

// longestName is more than any scheme's length. Longer text is prose.
const longestName = 200

// autoIDLength is that of the IDs which Firestore chooses.
const autoIDLength = 20

func formOf(text string) form {
	if len(text) > longestName {
		return form{}
	}
	// Most IDs are Firestore's own, and need none of the patterns.
	if len(text) == autoIDLength && !strings.ContainsFunc(text, isSeparator) && looksRandom(text) {
		return form{scheme: scattered}
	}
	if at := uuid.FindStringSubmatchIndex(text); at != nil {
		if version := text[at[2]]; version == '7' || version == '6' || version == '1' {
			return form{scheme: uuid7, prefix: text[:at[0]]}
		}
		return form{scheme: uuid4, prefix: text[:at[0]]}
	}
	if ulidForm.MatchString(text) {
		return form{scheme: ulid, prefix: text[:len(text)-26]}
	}
	if pushForm.MatchString(text) {
		return form{scheme: pushID}
	}
	if f, ok := timeForm(text); ok {
		return f
	}
	for part := range strings.FieldsFuncSeq(text, isSeparator) {
		if !strings.Contains(text, "@") && !strings.Contains(text, " ") && looksRandom(part) {
			return form{scheme: scattered}
		}
	}
	if match := countForm.FindStringSubmatch(text); match != nil {
		number, _ := strconv.ParseInt(match[2], 10, 64) // it has at most 18 digits
		return form{scheme: numbered, prefix: match[1], number: number}
	}
	return form{}
}

func timeForm(text string) (form, bool) {
	if match := dateForm.FindStringSubmatch(text); match != nil {
		f, layout, value := form{scheme: date, prefix: match[1], more: match[5] != ""}, time.DateOnly, match[2]
		if match[3] != "" {
			f.scheme, layout, value = isoTime, time.RFC3339, match[2]+"T"+match[3]+match[4]
		}
		if match[3] != "" && match[4] == "" {
			value += "Z"
		}
		parsed, err := time.Parse(layout, value)
		f.number = parsed.UnixMicro()
		return f, err == nil
	}
	match := unixForm.FindStringSubmatch(text)
	if match == nil {
		return form{}, false
	}
	micros, _ := strconv.ParseInt((match[2] + match[3] + "000000")[:16], 10, 64) // they are all digits
	return form{scheme: unixTime, prefix: match[1], number: micros, more: match[4] != ""}, true
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// looksRandom also knows a hash, which may have few changes between letters and digits.
func looksRandom(text string) bool {
	return names.LooksRandom(text) || hashForm.MatchString(text) && strings.ContainsFunc(text, unicode.IsLetter)
}

func looksPersonal(text string) bool { return keyspace.MaskNames(text) != text }

// trend is 1 if n things rise in their order, -1 if they fall, and otherwise 0. It compares things that are some way
// apart, since requests that are sent together arrive in any order.
func trend(n int, compare func(earlier, later int) int) int {
	const fewest, agreement = 8, 0.95
	gap, rising, falling := max(n/10, 1), 0.0, 0.0
	for i := gap; i < n; i++ {
		if order := compare(i-gap, i); order < 0 {
			rising++
		} else if order > 0 {
			falling++
		}
	}
	switch enough := agreement * float64(n-gap); {
	case n >= fewest && rising >= enough:
		return 1
	case n >= fewest && falling >= enough:
		return -1
	}
	return 0
}
