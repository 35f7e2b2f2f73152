package tracefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/index/indextest"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
)

// sample returns a trace with every kind of record, those records, and where its header and each record end.
func sample(t testing.TB) (file []byte, want []Record, ends []int) {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter(&out)
	if err := w.Begin(Header{}); err != nil {
		t.Fatal(err)
	}
	ends = []int{out.Len()}
	expect := func(r Record) { want, ends = append(want, r), append(ends, out.Len()) }
	name, path, before, after := document.NameOf("a/b"), document.FieldPath{"x", "y"}, Fields(M{"n": 1}), Fields(M{"n": A{2.5, M{"r": Ref("c/d")}}})
	found := []target.Document{{Name: name, Exists: true, Fields: after}}
	q := &query.Query{
		Parent: name, Collection: "c", Group: true, Offset: 2, Limit: 3, Select: []document.FieldPath{path},
		Where:   query.Filter{Operator: query.Or, Filters: []query.Filter{{Operator: query.NotIn, Path: path, Value: Value(A{1})}}},
		OrderBy: []query.Order{{Path: path, Descending: true}},
		Start:   &query.Cursor{Values: []document.Value{Value("s")}, Before: true}, End: &query.Cursor{Values: []document.Value{Value(nil)}},
		Aggregations: []query.Aggregation{{Function: query.Count, UpTo: 9}, {Function: query.Average, Path: path}},
		Nearest:      &query.Nearest{Path: path, Vector: Value(Vector{1}), Measure: query.DotProduct, Limit: 4, Threshold: new(-0.5)},
	}

	edits := []document.Edit{{Path: path, Action: document.Remove}, {Path: path, Action: document.ArrayRemove}}
	w.Request("one", 7, &target.Request{Op: trace.Commit, Writes: []target.Write{{Kind: target.Merge, Condition: target.IfPresent, Name: name, Edits: edits[:1], Transforms: edits[1:]}}},
		&target.Response{Event: trace.Event{Start: 10, End: 15, LockWait: 2}, Previous: []target.Document{{Exists: true, Fields: before}}, Documents: found})
	expect(Record{Kind: Commit, Database: "one", Start: 10, Latency: 5, LockWait: 2, Session: 7, Writes: []Write{
		{Kind: target.Merge, Condition: target.IfPresent, Name: name, Edits: edits, Before: before, After: after, Existed: true, Exists: true},
	}})

	failed := &target.Response{Event: trace.Event{Start: 8, End: 8}}
	failed.Code, failed.Mobile, failed.Retry, failed.Splits = trace.Aborted, true, true, 2
	w.Request("one", 0, &target.Request{Op: trace.Lookup, Origin: trace.Origin{Mobile: true}, Gets: []target.Get{{Name: name}}}, failed)
	expect(Record{Kind: Lookup, Database: "one", Start: 8, Code: trace.Aborted, Mobile: true, Documents: []Document{{name, false}}, Outcome: Outcome{Retry: true, Splits: 2}})

	w.Request("two", 0, &target.Request{Op: trace.Query, Query: q},
		&target.Response{Event: trace.Event{Start: 20, End: 21, Stale: true, Scan: &trace.Scan{Entries: 3, Tombstones: 4, Skipped: 2}}, Time: 14, Documents: found})
	expect(Record{Kind: Query, Database: "two", Start: 20, Latency: 1, Staleness: 6, Query: q, Documents: []Document{{name, true}}, Entries: 3, Tombstones: 4, Skipped: 2})

	listener := &target.Listener{Query: q}
	w.Listen("two", 30, listener, trace.Status{})
	expect(Record{Kind: Listen, Database: "two", Start: 30, Session: 1, Query: q})
	w.Listen("one", 31, &target.Listener{Gets: []target.Get{{Name: name}}}, trace.Status{})
	expect(Record{Kind: Listen, Database: "one", Start: 31, Session: 2, Documents: []Document{{name, false}}})
	w.Unlisten("two", 40, listener)
	expect(Record{Kind: Unlisten, Database: "two", Start: 40, Session: 1})
	delivery := &trace.Delivery{Collection: "c", Shape: []byte("c"), Listeners: 2, Documents: 3, Billed: 1, Shards: 4}
	w.Observe(&trace.Event{Op: trace.Notify, Start: 41, Delivery: delivery})
	expect(Record{Kind: Notify, Database: "two", Start: 41, Delivery: delivery})
	w.Refused("two", 42, "c", "..")
	expect(Record{Kind: Refused, Database: "two", Start: 42, Code: trace.InvalidArgument, Collection: "c", ID: ".."})
	w.Clear("two", time.Hour)
	expect(Record{Kind: Clear, Database: "two", Start: time.Hour})
	return out.Bytes(), want, ends
}

// show follows pointers, and does not tell empty from nil.
func show(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(`[]`, `null`, `""`, `null`).Replace(string(text))
}

// readAll checks each record that it reads against want.
func readAll(t *testing.T, file []byte, want []Record) (count int, cutShort bool, err error) {
	t.Helper()
	r, err := NewReader(bytes.NewReader(file))
	if err != nil {
		return 0, false, err
	}
	for ; ; count++ {
		record, err := r.Next()
		if errors.Is(err, io.EOF) {
			return count, r.CutShort, nil
		} else if err != nil {
			return count, r.CutShort, err
		}
		if got, want := show(t, record), show(t, want[count]); got != want {
			t.Fatalf("record %d:\n got %s\nwant %s", count+1, got, want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	file, want, _ := sample(t)
	if count, cutShort, err := readAll(t, file, want); count != len(want) || cutShort || err != nil {
		t.Errorf("read %d of %d records; cut short: %t; %v", count, len(want), cutShort, err)
	}
}

func TestHeaderRoundTrip(t *testing.T) {
	config := indextest.Must(`{indexes: [{collectionGroup: c, queryScope: COLLECTION_GROUP, fields: [{fieldPath: a, order: ASCENDING}, {fieldPath: b.c, order: DESCENDING}]}],
		fieldOverrides: [{collectionGroup: c, fieldPath: "*", indexes: []}]}`)
	want := Header{Format: Format, Epoch: time.UnixMicro(1700000000123456), Realistic: true, Indexes: map[string]*index.Config{"": config}}
	var out bytes.Buffer
	if err := NewWriter(&out).Begin(want); err != nil {
		t.Fatal(err)
	}
	r, err := NewReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := show(t, r.Header), show(t, want); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestCutAtAnyByte(t *testing.T) {
	file, want, ends := sample(t)
	whole := -1 // until the header ends
	for size := range len(file) {
		if size == ends[whole+1] {
			whole++
		}
		count, cutShort, err := readAll(t, file[:size], want)
		if whole < 0 != (err != nil) || whole >= 0 && (count != whole || cutShort != (size != ends[whole])) {
			t.Fatalf("cut to %d bytes: read %d records, want %d; cut short: %t; %v", size, count, whole, cutShort, err)
		}
	}
}

func TestDamageIsNoticed(t *testing.T) {
	file, want, _ := sample(t)
	for i := range file {
		file[i] ^= 0x10
		if _, cutShort, err := readAll(t, file, want); err == nil && !cutShort {
			t.Errorf("a change to byte %d went unnoticed", i)
		}
		file[i] ^= 0x10
	}
}

// framed gives contents the checksums that let them reach the decoder.
func framed(contents ...[]byte) *bytes.Buffer {
	out := bytes.NewBufferString(magic)
	for _, content := range contents {
		NewWriter(out).writeFrame(nil, content)
	}
	return out
}

func TestRefusedHeaders(t *testing.T) {
	for want, in := range map[string]io.Reader{
		"use a newer one":       framed(fmt.Appendf(nil, `{"format": %d, "epoch": []}`, Format+1)),
		"header is damaged":     framed([]byte(`{}`)),
		"not a firedrill trace": strings.NewReader("{}"),
	} {
		if _, err := NewReader(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	_, records, _ := sample(f)
	for _, record := range records {
		var c codec
		c.record(&record)
		f.Add(c.data)
	}
	header := fmt.Appendf(nil, `{"format": %d}`, Format)
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = NewReader(framed(data))
		for _, in := range []io.Reader{framed(header, data), io.MultiReader(framed(header), bytes.NewReader(data))} {
			r, err := NewReader(in)
			if err != nil {
				t.Fatal(err)
			}
			record, err := r.Next()
			if err != nil {
				continue
			}
			var first, second codec
			first.record(record)
			var again Record
			reader := codec{data: first.data, reading: true}
			reader.record(&again)
			if second.record(&again); reader.bad || !bytes.Equal(first.data, second.data) {
				t.Fatalf("%+v came back as %+v", record, again)
			}
			if record.Query != nil {
				record.Query.AppendShape(nil)
			}
		}
	})
}
