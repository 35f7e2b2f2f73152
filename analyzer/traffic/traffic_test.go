package traffic

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/firedrill/firedrill/target/replay"
	"github.com/firedrill/firedrill/target/tracefile"
)

// describe returns a line for each record of a log, and then one for each reason that some were not used.
func describe(t *testing.T, text string) ([]string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	in, err := Open(t.Context(), []string{path})
	if err != nil {
		return nil, err
	}
	defer in.Close()
	var lines []string
	for player := replay.New(replay.Options{}); ; {
		r, err := in.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		line := fmt.Sprint(r.Start, " ", []string{"commit", "lookup", "query", "listen", "unlisten", "clear", "notify", "refused"}[r.Kind], " ", r.Code)
		if e := player.Play(r); e != nil {
			reads, writes, deletes := e.Billed()
			for _, row := range e.Rows {
				line += " " + row.Space.KeyText(row.Key)
			}
			if e.Scan != nil {
				line += " " + string(e.Scan.Shape)
			}
			line += fmt.Sprintf(" billed %d/%d/%d", reads, writes, deletes)
		}
		if r.Kind == tracefile.Refused {
			line += " " + r.Collection + " " + r.ID
		}
		lines = append(lines, line)
	}
	for _, r := range in.Input.Reasons {
		lines = append(lines, fmt.Sprint(r.Count, " ", r.Reason, " at ", r.First))
	}
	return lines, nil
}

func want(t *testing.T, text string, want ...string) {
	t.Helper()
	if got, err := describe(t, text); err != nil || !slices.Equal(got, want) {
		t.Errorf("%.300q gives %v:\n%s\nwant:\n%s", text, err, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

const firstLine = `{"time": "2026-05-01T10:00:00Z", "op": "get", "path": "a/b"}`

func TestSpellingsOfAnAccessLog(t *testing.T) {
	const second = `{"time": "2026-05-01T10:00:01.5Z", "op": "delete", "path": "a/}", "error": "ABORTED"}`
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprintln(packer, firstLine+"\n"+second)
	packer.Close()
	texts := []string{
		second + "\n" + firstLine, "\ufeff# a comment\r\n" + firstLine + "\r\n\r\n" + second + "\r\n", packed.String(),
		"[" + firstLine + "," + second + "]", "// {\n[\n" + firstLine + ",\n" + second + ",\n]\n", strings.ReplaceAll(firstLine+second, `{"`, "{\n\""),
	}
	for old, others := range map[string][]string{
		`"2026-05-01T10:00:01.5Z"`: {`"2026-05-01 12:00:01.500+02:00"`, `"2026/05/01 10:00:01.5 UTC"`, `"2026-05-01t10:00:01,5"`, "1777629601.5", `"1777629601500"`, "1777629601500000"},
		`"delete"`:                 {`"DELETE"`},
		`"op"`:                     {`"Op"`},
		`"a/}"`:                    {`"/a/}"`, `"projects/p/databases/(default)/documents/a/}"`},
		`"ABORTED"`:                {"10", `"aborted"`, `"10 ABORTED: Too much contention"`, `"rpc error: code = Aborted desc = x"`, `{"code": 10}`},
	} {
		for _, other := range others {
			texts = append(texts, firstLine+"\n"+strings.Replace(second, old, other, 1))
		}
	}
	for _, text := range texts {
		want(t, text, "0s lookup OK a/b billed 1/0/0", "1.5s commit ABORTED a/} billed 0/0/0")
	}
}

func TestUnusableRecordsAreCountedByCause(t *testing.T) {
	want(t, firstLine+`
{"time": "01/05/2026 10:00", "op": "get", "path": "a/b"}
{"time": "2026-05-01T10:00:01Z", "op": "query", "path": "a/b"}
{"time": "2026-05-01T10:00:01Z", "op": "get", "path": "a"}
{"time": "2026-05-01T10:00:02Z", "op": "set", "path": "a/b/c"}
{"time": "2026-05-01T10:00:03Z", "op": "update", "path": "a/b", "fields": {"m.n": 1}}
{"op": "get", "path": "a/b"}
{"time": "2026-05-01T1`,
		"0s lookup OK a/b billed 1/0/0", "2s refused OK a b/c", "3s commit OK a/b {n: 1}, b {n: 1}, b 1, b 1, b billed 0/1/0",
		"2 "+errTime.Error()+" at log:2", "1 "+errOp.Error()+" at log:3", "1 "+errPath.Error()+" at log:4", "1 not a JSON object at log:8")
}

func TestLogsThatAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "has no records",
		"time,op,path\n1,2,3": "log:1: this record is not a JSON object",
		firstLine + "\n" + strings.Replace(firstLine, "2026", "2027", 1): "log:2 from 2027-05-01, and one analysis covers at most 62d",
		strings.Repeat("x", maxRecord+1):                                 "log:1: a record is larger than the limit of 16 MiB",
	} {
		if _, err := describe(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %s", text, err, want)
		}
	}
}

// audit makes an entry. In its parts, ~ stands for a database's documents.
func audit(second int, method, payload, more string) string {
	entry := fmt.Sprintf(`{"insertId": "i%d", "timestamp": "2026-05-01T10:00:%02dZ", %s "protoPayload": {"methodName": "google.firestore.v1.Firestore.%s", %s}}`, second, second, more, method, payload)
	return strings.ReplaceAll(entry, "~", "projects/p/databases/(default)/documents") + "\n"
}

const filtered = `"parent": "~", "structuredQuery": {"from": [{"collectionId": "a"}], "offset": 10, "where": {"fieldFilter": {"field": {"fieldPath": "k"}, "op": "IN"}}}`

var auditLog = audit(0, "Commit", `"request": {"writes": [{"update": {"name": "~/a/1"}}, {"transform": {"document": "~/a/1"}}, {"delete": "~/a/2"}]}`, "") +
	strings.Repeat(audit(1, "CreateDocument", `"request": {"parent": "~", "collectionId": "a"}, "metadata": {"keys": ["~/a/3"]}`, ""), 2) +
	audit(2, "BatchWrite", `"metadata": {"keys": ["~/a/4", "~/a/5"], "processingDuration": "0.02s"}`, "") +
	audit(3, "BatchGetDocuments", `"request": {"documents": ["~/a/1"]}, "status": {"code": 7}`, "") +
	audit(4, "RunQuery", `"request": {`+filtered+`}, "numResponseItems": "5"`, "") +
	audit(5, "Listen", `"request": {"addTarget": {"query": {`+filtered+`}}}, "numResponseItems": "2"`, `"operation": {"id": "x", "first": true},`) +
	audit(6, "Listen", `"numResponseItems": "7"`, `"operation": {"id": "x", "last": true},`) +
	audit(7, "Rollback", `"request": {}`, "") +
	`{"logName": "other", "textPayload": "hello"}`

func TestAuditLog(t *testing.T) {
	want(t, auditLog,
		"0s commit OK a/1 a/2 billed 0/1/1", "1s commit OK a/3 billed 0/1/0", "2s commit OK a/4 billed 0/1/0", "2s commit OK a/5 billed 0/1/0",
		"3s lookup PERMISSION_DENIED a/1 billed 0/0/0", "4s query OK a where k in ? billed 15/0/0", "5s listen OK a where k in ? billed 12/0/0",
		"6s notify OK billed 7/0/0", "6.000000001s unlisten OK billed 0/0/0",
		"1 "+errNoData.Error()+" at log:9", "1 "+errService.Error()+" at log:10", "1 repeated at log")
}

func TestListenersThatBeganBeforeTheLogAreBilled(t *testing.T) {
	want(t, audit(0, "Listen", `"request": {"addTarget": {"query": {`+filtered+`}}}, "numResponseItems": "10"`, `"operation": {"id": "x", "last": true},`)+
		audit(1, "Listen", `"request": {"addTarget": {"documents": {"documents": ["~/a/1"]}}}, "numResponseItems": "3"`, `"operation": {"id": "y"},`),
		"0s notify OK billed 10/0/0", "1ns unlisten OK", "1s notify OK billed 3/0/0")
}

func TestAccessLogFromCloudLogging(t *testing.T) {
	want(t, `[{"logName": "stdout", "timestamp": "2026-05-01T10:00:00Z", "jsonPayload": {"op": "create", "path": "a/1"}}]`, "0s commit OK a/1 billed 0/1/0")
}

func TestOrderAndSpillingChangeNothing(t *testing.T) {
	lines := make([]string, 40_000)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"time": %d, "op": "set", "path": "a/%d"}%40s`, 1777629600+i/7, i%1000, "\n")
	}
	inOrder, err := describe(t, strings.Join(lines, ""))
	if err != nil || len(inOrder) != len(lines) {
		t.Fatal(len(inOrder), err)
	}
	defer func(usual int) { runSize = usual }(runSize)
	runSize = 1
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	if shuffled, err := describe(t, strings.Join(lines, "")); err != nil || !slices.Equal(shuffled, inOrder) {
		t.Error("a shuffled log reads differently:", err)
	}
}

func FuzzLog(f *testing.F) {
	f.Add(auditLog)
	f.Add(`[{"time": 1777629600, "op": "update", "path": "a/b", "latency_ms": 1.5, "error": "x", "fields": {"a.b": [1, {"c": null}], "a": 2.5}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		// One block, with no file or sorting, is hundreds of times faster to try.
		r, b := &records{}, &block{}
		for rest := []byte(text); len(rest) > 0; {
			advance, object, _ := r.splitObjects(rest, true)
			b.text, rest = append(b.text, object...), rest[advance:]
			b.spans = append(b.spans, span{len(b.text), r.line})
		}
		new(parser).parseBlock(b)
		player := replay.New(replay.Options{})
		for _, e := range b.entries {
			var record tracefile.Record
			if !record.Decode(b.encoded[e.start:e.end]) {
				t.Fatal("a record does not read back")
			}
			explain(&record)
			player.Play(&record)
		}
	})
}
