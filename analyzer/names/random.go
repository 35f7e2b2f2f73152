package names

import (
	"regexp"
	"unicode"
)

// LooksRandom tells "x7GqT2mZ" from "shippingAddress1" by how often it changes between capitals, small letters and digits.
func LooksRandom(text string) bool {
	const shortest = 8
	changes, previous := 0, 0
	for i, r := range text {
		class := 0
		if unicode.IsUpper(r) {
			class = 1
		} else if unicode.IsDigit(r) {
			class = 2
		}
		// A word that begins with a capital is one change, not two.
		if i > 0 && class != previous && (class != 0 || previous != 1) {
			changes++
		}
		previous = class
	}
	return len(text) >= shortest && changes >= 3 && changes*4 >= len(text)
}

// Auto IDs have 20 characters, and Firebase's user IDs 28.
var generated = regexp.MustCompile(`^([[:alnum:]]{20}|[[:alnum:]]{28})$|^([[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})$`)

// IsData reports whether a map's key is some user's or document's ID, and no name that a programmer chose.
func IsData(key string) bool {
	if kind := PersonalIn([]byte(key)); kind != Impersonal && kind != LongNumber {
		return true
	}
	match := generated.FindStringSubmatch(key)
	return match != nil && (match[2] != "" || LooksRandom(key))
}
