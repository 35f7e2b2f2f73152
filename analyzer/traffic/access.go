package traffic

import (
	"bytes"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
)

// access reads a line of the access log. Its own time takes the place of when.
func (p *parser) access(line *fastjson.Object, when *fastjson.Value) (err error) {
	var op, path, latency, failure, fields *fastjson.Value
	line.Visit(func(key []byte, v *fastjson.Value) {
		switch string(p.lower(key)) {
		case "time":
			when = v
		case "op":
			op = v
		case "path":
			path = v
		case "latency_ms":
			latency = v
		case "error":
			failure = v
		case "fields":
			fields = v
		}
	})
	r, write := &p.record, tracefile.Write{}
	r.Reset(tracefile.Commit)
	switch string(p.lower(op.GetStringBytes())) {
	case "create":
		write.Condition = target.IfAbsent
	case "set":
	case "update":
		write.Kind, write.Condition = target.Merge, target.IfPresent
	case "delete":
		write.Kind = target.Delete
	case "get":
		r.Kind = tracefile.Lookup
	default:
		return errOp
	}
	if r.Start, err = timeOf(when); err != nil {
		return err
	}
	if r.Code, r.Latency = codeOf(failure), -1; isGiven(latency) {
		ms, ok := numberOf(latency)
		if r.Latency = time.Duration(min(ms, 1e12) * float64(time.Millisecond)); !ok {
			return errLatency
		}
	}
	if write.Name, err = p.name(path.GetStringBytes()); err != nil {
		return err
	}
	if r.Kind == tracefile.Lookup {
		r.Documents = append(r.Documents, tracefile.Document{Name: write.Name, Exists: true})
	} else if write.After, err = p.content(fields, write.Kind); err == nil {
		r.Writes = append(r.Writes, write)
	}
	if err == nil {
		p.emit()
	}
	return err
}

func (p *parser) lower(text []byte) []byte {
	p.key = append(p.key[:0], bytes.TrimSpace(text)...)
	for i, c := range p.key {
		if 'A' <= c && c <= 'Z' {
			p.key[i] += 'a' - 'A'
		}
	}
	return p.key
}

// isGiven takes null and empty text as left out.
func isGiven(v *fastjson.Value) bool {
	return v != nil && v.Type() != fastjson.TypeNull && (v.Type() != fastjson.TypeString || len(v.GetStringBytes()) > 0)
}

// codeOf takes a gRPC code's number, or text that begins with its name in any SDK's spelling, as in "10 ABORTED: Too much contention".
func codeOf(v *fastjson.Value) trace.Code {
	if !isGiven(v) || v.Type() == fastjson.TypeFalse {
		return trace.OK
	}
	if code := v.Get("code"); code != nil {
		v = code
	}
	if number, ok := numberOf(v); ok && number < float64(trace.Codes) {
		return trace.Code(number)
	}
	text := strings.ToUpper(string(v.GetStringBytes()))
	if _, after, found := strings.Cut(text, "CODE = "); found { // Go's
		text = after
	}
	text = strings.TrimLeft(withoutJoins.Replace(text), "0123456789")
	for code := range trace.Code(trace.Codes) {
		if name := withoutJoins.Replace(code.String()); text == name || code != trace.OK && strings.HasPrefix(text, name) {
			return code
		}
	}
	return unknown
}

var withoutJoins = strings.NewReplacer("_", "", "-", "", " ", "")
