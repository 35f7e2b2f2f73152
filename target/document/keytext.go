package document

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
)

// Saved heatmaps keep only the start of a long key, so everything here accepts
// a key that stops anywhere, and marks the place with an ellipsis.
const ellipsis = "…"

// KeyText renders the first value in key for people, and returns what follows.
func KeyText(key []byte) (text string, rest []byte) { return keyText(key, 0) }

// CutName splits off a Name that is followed by a terminator of its own.
func CutName(key []byte) (name Name, rest []byte) {
	if len(key) > 0 && key[0] == terminator {
		return nil, key[1:]
	}
	if at := bytes.Index(key, []byte{terminator, terminator}); at >= 0 {
		return key[:at+1], key[at+2:]
	}
	return key, nil
}

func keyText(key []byte, depth int) (string, []byte) {
	if len(key) == 0 || depth > MaxNesting {
		return ellipsis, nil
	}
	kind, key := Kind(key[0]), key[1:]
	if len(key) < int(fixedWidth[kind&15])-1 {
		return ellipsis, nil
	}
	switch kind {
	case Null:
		return "null", key
	case Bool:
		return strconv.FormatBool(key[0] != 0), key[1:]
	case Int:
		return numberText(key)
	case Timestamp:
		micros := int64(binary.BigEndian.Uint64(key) ^ signBit)
		return time.UnixMicro(micros).UTC().Format("2006-01-02T15:04:05.000Z"), key[8:]
	case String:
		text, rest, whole := cutTerminated(key)
		return strconv.Quote(textOf(text, whole)), rest
	case Bytes:
		text, rest, whole := cutTerminated(key)
		return "0x" + textOf(hex.AppendEncode(nil, text), whole), rest
	case Reference:
		name, rest := CutName(key)
		return "/" + name.String(), rest
	case GeoPoint:
		return "(" + floatText(floatOfKey(key)) + ", " + floatText(floatOfKey(key[8:])) + ")", key[16:]
	case Array:
		return listText("[", "]", key, func(key []byte) (string, []byte) { return keyText(key, depth+1) })
	case Vector:
		return listText("vector[", "]", key[min(2, len(key)):], coordinateText)
	case Map:
		return listText("{", "}", key, func(key []byte) (string, []byte) {
			name, rest, whole := cutTerminated(key[1:])
			value, rest := keyText(rest, depth+1)
			return textOf(name, whole) + ": " + value, rest
		})
	default:
		return ellipsis, nil
	}
}

func listText(open, shut string, key []byte, item func([]byte) (string, []byte)) (string, []byte) {
	var items []string
	for len(key) > 0 && key[0] != terminator {
		var text string
		text, key = item(key)
		items = append(items, text)
	}
	if len(key) == 0 {
		return open + strings.Join(items, ", ") + ellipsis, nil
	}
	return open + strings.Join(items, ", ") + shut, key[1:]
}

func coordinateText(key []byte) (string, []byte) {
	if len(key) < 9 {
		return ellipsis, nil
	}
	return floatText(floatOfKey(key[1:])), key[9:]
}

func numberText(key []byte) (string, []byte) {
	f, rest := floatOfKey(key), key[8:]
	var remainder int64
	if math.Abs(f) >= exactIntegers {
		if len(rest) < 2 {
			return floatText(f), nil
		}
		remainder, rest = int64(binary.BigEndian.Uint16(rest)), rest[2:]
	}
	if f == math.Trunc(f) && -(1<<63) <= f && f < 1<<63 {
		return strconv.FormatInt(int64(f)+remainder, 10), rest
	}
	return floatText(f), rest
}

func floatOfKey(key []byte) float64 {
	bits := binary.BigEndian.Uint64(key)
	if bits&signBit != 0 {
		return math.Float64frombits(bits ^ signBit)
	}
	return math.Float64frombits(^bits)
}

func floatText(f float64) string { return strconv.FormatFloat(f, 'g', -1, 64) }

// cutTerminated undoes appendTerminated. whole is false if the end is missing.
func cutTerminated(key []byte) (text, rest []byte, whole bool) {
	escaped, rest, whole := bytes.Cut(key, []byte{terminator})
	if bytes.IndexByte(escaped, escape) < 0 {
		return escaped, rest, whole
	}
	for i := 0; i < len(escaped); i++ {
		if c := escaped[i]; c != escape {
			text = append(text, c)
		} else if i++; i < len(escaped) {
			text = append(text, escaped[i]-1)
		}
	}
	return text, rest, whole
}

func textOf(text []byte, whole bool) string {
	if whole {
		return string(text)
	}
	return strings.ToValidUTF8(string(text), "") + ellipsis
}
