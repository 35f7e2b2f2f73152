package traffic

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/valyala/fastjson"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
	"github.com/firedrill/firedrill/target/wire"
)

// audit reads an entry of Cloud Audit Logs. It never looks at who made the request.
func (p *parser) audit(entry *fastjson.Value) (err error) {
	payload := entry.Get("protoPayload")
	service, method, found := bytes.Cut(payload.GetStringBytes("methodName"), []byte(".Firestore."))
	if !found || !bytes.HasPrefix(service, []byte("google.firestore.v1")) {
		return errService
	}
	r := &p.record
	r.Reset(tracefile.Commit)
	if r.Start, err = timeOf(entry.Get("timestamp")); err != nil {
		return err
	}
	if id := entry.GetStringBytes("insertId"); len(id) > 0 {
		p.id = xxhash.Sum64(id) | firstOfEntry
	}
	request, metadata := payload.Get("request"), payload.Get("metadata")
	r.Latency = durationOf(cmp.Or(metadata.Get("processingDuration"), metadata.Get("processing_duration")))
	r.Code, r.Unnamed = codeOf(payload.Get("status", "code")), countOf(payload.Get("numResponseItems"))
	keys := metadata.GetArray("keys")
	switch string(method) {
	case "Commit", "Write":
		return p.writes(request.GetArray("writes"), keys, true)
	case "BatchWrite":
		return p.writes(request.GetArray("writes"), keys, false)
	case "CreateDocument":
		return p.single(createdName(request), keys, tracefile.Write{Condition: target.IfAbsent})
	case "UpdateDocument":
		return p.single(request.GetStringBytes("document", "name"), keys, writeOf(request))
	case "DeleteDocument":
		return p.single(request.GetStringBytes("name"), keys, tracefile.Write{Kind: target.Delete})
	case "GetDocument":
		return p.lookUp(tracefile.Lookup, request, []*fastjson.Value{request.Get("name")}, keys)
	case "BatchGetDocuments":
		return p.lookUp(tracefile.Lookup, request, request.GetArray("documents"), keys)
	case "RunQuery", "RunAggregationQuery", "ListDocuments":
		return p.query(tracefile.Query, request, keys)
	case "Listen":
		return p.listen(entry.Get("operation"), request.Get("addTarget"), keys)
	}
	return errNoData
}

// durationOf returns -1 for what is none.
func durationOf(v *fastjson.Value) time.Duration {
	if v.Exists("seconds") || v.Exists("nanos") {
		return time.Duration(countOf(v.Get("seconds")))*time.Second + time.Duration(countOf(v.Get("nanos")))
	}
	if d, err := time.ParseDuration(string(v.GetStringBytes())); err == nil {
		return d
	}
	return -1
}

func createdName(request *fastjson.Value) []byte {
	if id := request.GetStringBytes("documentId"); len(id) > 0 {
		return bytes.Join([][]byte{request.GetStringBytes("parent"), request.GetStringBytes("collectionId"), id}, []byte("/"))
	}
	return nil // Firestore chose the ID
}

func writeOf(w *fastjson.Value) (write tracefile.Write) {
	switch {
	case w.Exists("delete"):
		write.Kind = target.Delete
	case w.Exists("verify"):
		write.Kind = target.Verify
	case w.Exists("currentDocument", "exists") && !w.GetBool("currentDocument", "exists"):
		write.Condition = target.IfAbsent
	case w.Exists("currentDocument"):
		write.Condition = target.IfPresent
	}
	return write
}

func (p *parser) single(name []byte, keys []*fastjson.Value, write tracefile.Write) (err error) {
	if len(name) == 0 && len(keys) > 0 {
		name = keys[0].GetStringBytes()
	}
	if write.Name, err = p.name(name); err == nil {
		p.record.Writes = append(p.record.Writes, write)
		p.emit()
	}
	return err
}

// writes falls back on the keys, since a large request is left out of its entry.
func (p *parser) writes(writes, keys []*fastjson.Value, atomic bool) (err error) {
	r := &p.record
	name := func(w *fastjson.Value) *fastjson.Value {
		return cmp.Or(w.Get("update", "name"), w.Get("delete"), w.Get("transform", "document"), w.Get("verify"))
	}
	if len(writes) == 0 || slices.ContainsFunc(writes, func(w *fastjson.Value) bool { return name(w) == nil }) {
		writes = keys
	}
	for _, w := range writes {
		write := writeOf(w)
		if write.Name, err = p.name(cmp.Or(name(w), w).GetStringBytes()); err != nil {
			return err
		}
		// Older SDKs send a document's transforms as a write of their own, which is not billed again.
		if last := len(r.Writes) - 1; last < 0 || !w.Exists("transform") || !bytes.Equal(r.Writes[last].Name, write.Name) {
			r.Writes = append(r.Writes, write)
		}
	}
	all := r.Writes
	switch {
	case len(all) == 0:
		return errNoData
	case atomic:
		p.emit()
	default:
		for i := range all {
			r.Writes = all[i : i+1]
			p.emit()
		}
		r.Writes = all
	}
	return nil
}

func (p *parser) documents(names []*fastjson.Value) error {
	for _, text := range names {
		name, err := p.name(text.GetStringBytes())
		if err != nil {
			return err
		}
		p.record.Documents = append(p.record.Documents, tracefile.Document{Name: name, Exists: true})
	}
	return nil
}

func (p *parser) lookUp(kind tracefile.Kind, request *fastjson.Value, names, keys []*fastjson.Value) error {
	if len(names) == 0 || names[0] == nil {
		names = keys
	}
	if len(names) == 0 {
		return errNoData
	}
	err := p.documents(names)
	if err == nil {
		p.emitRead(kind, request, len(names))
	}
	return err
}

// emitRead counts locks only for the read that begins a transaction: a later one does not say whether it is read-only.
func (p *parser) emitRead(kind tracefile.Kind, request *fastjson.Value, documents int) {
	if p.record.Kind = kind; request.Exists("newTransaction", "readWrite") {
		p.record.Locked = documents
	}
	p.emit()
}

// nameTarget says what a delivery is for, since its listener may have begun before the log did.
func (p *parser) nameTarget(added *fastjson.Value) {
	d := p.record.Delivery
	if structured := added.Get("query", "structuredQuery"); structured != nil {
		if q := p.shapeOf(structured, nil); q != nil && q.Collection != "" {
			d.Collection, d.Shape = q.Collection, q.AppendShape(nil)
		}
		if database, _, err := wire.Split(string(added.GetStringBytes("query", "parent"))); err == nil {
			p.record.Database = string(database)
		}
	} else if name, err := p.name(added.GetStringBytes("documents", "documents", "0")); err == nil {
		collection, _ := name.Split()
		d.Collection = string(collection.ID())
		d.Shape = []byte(trace.DocumentsShape(d.Collection))
	}
}

// listen reads one of a target's entries: the first, with its first results, or a later one with a count of changes.
func (p *parser) listen(operation, added *fastjson.Value, keys []*fastjson.Value) error {
	r, id := &p.record, operation.GetStringBytes("id")
	r.Session = xxhash.Sum64(id)
	first := added != nil && (operation.GetBool("first") || len(id) == 0 || r.Latency >= 0)
	var err error
	switch {
	case first && added.Exists("query"):
		err = p.query(tracefile.Listen, added.Get("query"), nil)
	case first:
		err = p.lookUp(tracefile.Listen, nil, added.GetArray("documents", "documents"), keys)
	case len(id) == 0:
		return errIncomplete
	default:
		r.Kind, r.Delivery = tracefile.Notify, &trace.Delivery{Listeners: 1, Documents: r.Unnamed, Billed: r.Unnamed}
		p.nameTarget(added)
		p.emit()
	}
	if err == nil && operation.GetBool("last") {
		// A moment later, so that it sorts after the rest.
		r.Kind, r.Start, r.Query, r.Documents = tracefile.Unlisten, r.Start+1, nil, r.Documents[:0]
		p.emit()
	}
	return err
}
