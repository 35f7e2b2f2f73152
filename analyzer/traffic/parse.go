package traffic

import (
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"github.com/firedrill/firedrill/analyzer/record"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/input"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/target/wire"
)

// Why a record cannot be used. None quotes it, since it may be personal, and each follows "is".
var (
	errNotJSON    = errors.New("not a JSON object")
	errTime       = errors.New("without a time such as 2026-05-01T10:00:00.123Z")
	errPath       = errors.New("without the path of a document")
	errOp         = errors.New("without an op of create, set, update, delete or get")
	errLatency    = errors.New("with a latency_ms that is not a number of milliseconds")
	errFields     = errors.New("with fields that are not an object of at most 20 levels")
	errService    = errors.New("not from Firestore's data API")
	errPage       = errors.New("a page of the Logging API, whose entries must be taken out, as by jq .entries")
	errNoData     = errors.New("for a request that names no document or query")
	errQuery      = errors.New("with a query that cannot be read, or that spans all collections")
	errIncomplete = errors.New("from a listener, without the ID that would say which")
)

// An encoded record is followed by the hash of its entry's own ID, or by zeros. The lowest bit marks an entry's first record.
const idSize, firstOfEntry = 8, 1

// The codes that only logs have.
const unknown, resourceExhausted trace.Code = 2, 8

// parser turns log entries into records.
type parser struct {
	json   fastjson.Parser
	block  *block
	line   int
	id     uint64
	record tracefile.Record
	// Scratch space for the entry at hand.
	names   []byte
	fields  []byte
	members []member
	key     []byte
	queries map[string]*query.Query // by their JSON, less its values
}

func (p *parser) parseBlock(b *block) {
	p.block = b
	start := 0
	for _, s := range b.spans {
		p.line, p.id, p.names = s.line, 0, p.names[:0]
		kind, err := p.parse(b.text[start:s.end])
		if start = s.end; err != nil {
			b.skip(err.Error(), s.line)
		} else if !slices.Contains(b.kinds, kind) {
			b.kinds = append(b.kinds, kind)
		}
	}
}

func (b *block) skip(reason string, line int) {
	at := slices.IndexFunc(b.skipped, func(s skipped) bool { return s.reason == reason })
	if at < 0 {
		at, b.skipped = len(b.skipped), append(b.skipped, skipped{reason: reason, line: line})
	}
	b.skipped[at].count++
}

func (p *parser) parse(text []byte) (kind string, err error) {
	entry, err := p.json.ParseBytes(text)
	switch {
	case err != nil || entry.Type() != fastjson.TypeObject:
		return "", errNotJSON
	case entry.Exists("protoPayload"):
		kind, err = record.AuditLog, p.audit(entry)
	case entry.Exists("jsonPayload", "op"): // Cloud Logging takes a line's time out of it
		kind, err = record.AccessLog, p.access(entry.GetObject("jsonPayload"), entry.Get("timestamp"))
	case entry.Exists("logName"):
		return "", errService
	case entry.Exists("entries"):
		return "", errPage
	default:
		kind, err = record.AccessLog, p.access(entry.GetObject(), nil)
	}
	if err == nil {
		return kind, nil
	}
	if bad, ok := errors.AsType[*wire.InvalidID](err); ok {
		p.record.Kind, p.record.Collection, p.record.ID = tracefile.Refused, bad.Collection, bad.ID
		p.record.Writes, p.record.Documents = p.record.Writes[:0], p.record.Documents[:0]
		p.emit()
		return kind, nil
	}
	return kind, err
}

// emit adds the record at hand to the block's batch.
func (p *parser) emit() {
	b, when := p.block, p.record.Start
	start := len(b.encoded)
	b.encoded = binary.LittleEndian.AppendUint64(p.record.Append(b.encoded), p.id)
	b.entries, p.id = append(b.entries, entry{when, uint32(start), uint32(len(b.encoded))}), p.id&^firstOfEntry
	if len(b.entries) == 1 || when < b.first.Duration {
		b.first = moment{when, input.Position{File: b.file, Line: p.line}}
	}
	if when > b.last.Duration {
		b.last = moment{when, input.Position{File: b.file, Line: p.line}}
	}
}

// name reads a document's path, or its full name, and then notes its database in the record.
func (p *parser) name(text []byte) (document.Name, error) {
	path := strings.Trim(string(text), "/")
	if strings.HasPrefix(path, "projects/") && strings.Contains(path, "/documents/") {
		if database, below, err := wire.Split(path); err == nil {
			p.record.Database, path = string(database), below
		}
	}
	if path == "" {
		return nil, errPath
	}
	p.names = slices.Grow(p.names, len(path)+1)
	name, err := wire.AppendName(p.names[len(p.names):], path)
	if err == nil {
		p.names = p.names[:min(len(p.names)+len(name), cap(p.names))]
		return name, nil
	}
	if _, bad := errors.AsType[*wire.InvalidID](err); bad {
		return nil, err
	}
	return nil, errPath
}

// Without a zone a time is taken as UTC. Only the differences between times matter.
var timeLayouts = []string{"2006-01-02T15:04:05Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05"}

var respell = strings.NewReplacer(" UTC", "", " +", "+", " -", "-", " ", "T", "/", "-")

// timeOf returns the time since 1970. A number may count seconds, milliseconds, microseconds or nanoseconds.
func timeOf(v *fastjson.Value) (time.Duration, error) {
	var when time.Time
	text := v.GetStringBytes()
	if when.UnmarshalText(text) != nil {
		spelled := respell.Replace(strings.ToUpper(strings.TrimSpace(string(text))))
		for i := 0; when.IsZero() && i < len(timeLayouts); i++ {
			when, _ = time.Parse(timeLayouts[i], spelled)
		}
	}
	if when.IsZero() {
		count, _ := numberOf(v)
		for range 3 {
			if count < 1e17 {
				count *= 1000
			}
		}
		when = time.Unix(0, int64(min(count, 9e18))).Round(time.Microsecond)
	}
	const from, to = 946_684_800, 7_258_118_400 // 2000 to 2200
	if seconds := when.Unix(); seconds < from || seconds > to {
		return 0, errTime
	}
	return time.Duration(when.UnixNano()), nil
}

// numberOf takes a number, in quotes or not.
func numberOf(v *fastjson.Value) (number float64, ok bool) {
	if v == nil {
		return 0, false
	}
	number, err := v.Float64()
	if v.Type() == fastjson.TypeString {
		number, err = strconv.ParseFloat(string(v.GetStringBytes()), 64)
	}
	return number, err == nil && number >= 0 && number < 1e19
}

// countOf is 0 for what is no count.
func countOf(v *fastjson.Value) int {
	if number, ok := numberOf(v); ok {
		return int(min(number, 1e9))
	}
	return 0
}
