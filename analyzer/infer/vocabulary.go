package infer

import (
	"regexp"
	"slices"
	"strings"
)

// Where a recording's values cannot settle a question, what things are called is the evidence that is left.
var (
	testWords = strings.Fields(`test tests testing fake dummy mock stub sample demo example fixture seed tmp temp foo bar baz qux abc xyz acme globex
		initech alice bob carol charlie dave eve mallory ada grace alan john jane my some other another missing unknown existing nonexistent`)
	// What a collection of application-wide documents is called, or such a document.
	globalCollections = strings.Fields(`counter count stat statistic metric meta metadata config configuration setting aggregate aggregation
		total tally system global sequence flag singleton summary analytic lock cursor`)
	globalIDs = strings.Fields(`global total counter count stat statistic meta metadata config setting summary singleton all site app overall`)
	// What people are called in a key, and what a collection of a counter's parts is.
	personWords = strings.Fields(`u uid user member player customer owner`)
	// What a collection is called that has a document for each client, as userStats and rateLimits do.
	clientWords = strings.Fields(`user member player customer tenant account org team limit quota throttle attempt`)
	shardWords  = strings.Fields(`shard stripe bucket slot partition`)

	// The last word of a field with few values, of one that names something, of one that counts up, and of a time.
	choiceWords   = strings.Fields(`status state type kind role plan tier level stage phase priority currency visibility method platform severity`)
	identityWords = strings.Fields(`id uid ids key owner author user tenant customer account email token slug by ref`)
	serialWords   = strings.Fields(`number no num seq sequence serial`)
	timeWords     = strings.Fields(`at on time timestamp ts date ms millis`)

	eventName = regexp.MustCompile(`^(at|ts|time|timestamp|when|last .*|(.* )?(\w+ed|sent|seen|paid|read|done|creation|create|update|event)` +
		`( (at|on|time|date|ts|timestamp|ms|millis))?)$`)
	keyedName   = regexp.MustCompile(`\b(members|participants|users|players|collaborators|roles|votes|acl|with|(read|seen|liked) by)$`)
	futureName  = regexp.MustCompile(`\b(scheduled|planned|expected|estimated)\b`)
	expiryName  = regexp.MustCompile(`\b(expir\w*|ttl|until|(delete|purge) (at|after))\b`)
	sandboxName = regexp.MustCompile(`^((tests?|e e|integration|ci) (runs?|envs?|data|roots?|sessions?)|e e|sandbox(es)?)$`)
	wordStart   = regexp.MustCompile(`(\p{Ll})(\p{Lu})|[^\pL]+`)
)

// wordsOf splits a name in any of the usual styles into small-letter words.
func wordsOf(name string) []string {
	return strings.Fields(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")))
}

func among(vocabulary []string, word string) bool {
	return slices.Contains(vocabulary, word) || slices.Contains(vocabulary, strings.TrimSuffix(word, "s"))
}

func hasWord(name string, vocabulary []string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return among(vocabulary, word) })
}

func endsIn(name string, vocabulary []string) bool {
	words := wordsOf(name)
	return len(words) > 0 && among(vocabulary, words[len(words)-1])
}

func reads(name string, pattern *regexp.Regexp) bool {
	return pattern.MatchString(strings.Join(wordsOf(name), " "))
}

// namedAfter reports whether text begins as a collection's ID does, as "user1", "u1" and "order-a" do in users and orders.
func namedAfter(text, collection string) bool {
	words := wordsOf(text)
	return len(words) > 0 && slices.ContainsFunc(wordsOf(collection), func(of string) bool {
		return strings.HasPrefix(of, strings.TrimSuffix(words[0], "y"))
	})
}
