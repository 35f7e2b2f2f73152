package names

import (
	"bytes"
	"regexp"
)

// Personal is a kind of personal data.
type Personal uint8

// The kinds.
const (
	Impersonal Personal = iota
	Email
	Phone
	Card
	// LongNumber has a card number's length, and is none. Where most are so, the rest are chance.
	LongNumber
	Personals // how many there are
)

var personalNames = [Personals]string{Email: "e-mail addresses", Phone: "phone numbers", Card: "card numbers"}

// String names data of the kind, in the plural.
func (p Personal) String() string { return personalNames[p] }

var (
	// A comma stands for a dot in keys that came from the Realtime Database. The domain rules out logo@2x.png and lib@1.2.x.
	email = regexp.MustCompile(`[\pL\pN](@|%40)\pL[\pL\pN-]*([.,][\pL\pN-]+)*[.,]\pL{2,}|[\pL\pN](@|%40)\d{3}\.com`)
	phone = regexp.MustCompile(`(^|[^\pL\pN:.])(\+[1-9]([ ()-]{0,2}\d){7,14}|\([2-9]\d\d\) ?\d{3}-\d{4})($|[^\pL\pN])|(^|[_ ])[2-9]\d\d-\d{3}-\d{4}($|[_ ])|[a-z]-[2-9]\d\d-\d{3}-\d{4}$`)
	card  = regexp.MustCompile(`^(\pL*[_ :-])?(\d{15,16}|\d{4}([ -]\d{4}){3})$`)
	// Visa, Mastercard, American Express and Discover.
	issued = regexp.MustCompile(`^(4\d{15}|(5[1-5]|2[2-7]|60|65)\d{14}|3[47]\d{13})$`)
)

// PersonalIn returns the kind of personal data that a name seems to hold.
func PersonalIn(name []byte) Personal {
	digits, marked := 0, false
	for _, c := range name {
		if '0' <= c && c <= '9' {
			digits++
		}
		marked = marked || c == '@' || c == '%'
	}
	// The counts spare nearly every name the patterns.
	if marked && email.Match(name) {
		return Email
	}
	if digits >= 8 && bytes.ContainsAny(name, "+-") && (digits <= 15 || bytes.ContainsRune(name, '+')) && phone.Match(name) {
		return Phone
	}
	if digits != 15 && digits != 16 || !card.Match(name) {
		return Impersonal
	}
	number := bytes.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, name)
	if issued.Match(number) && passesLuhn(number) {
		return Card
	}
	return LongNumber
}

func passesLuhn(digits []byte) bool {
	sum := 0
	for i, c := range digits {
		digit := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			digit = digit*2%10 + digit*2/10
		}
		sum += digit
	}
	return sum%10 == 0
}
