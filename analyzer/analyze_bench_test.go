package analyzer_test

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/tracefile"
)

var (
	benchRecords = flag.Int("records", 2_000_000, "the records in each input of BenchmarkAnalyze; audit logs have a tenth as many")
	benchKeep    = flag.String("keep", "", "a folder in which BenchmarkAnalyze leaves its inputs")
)

// request is the next of 2,000 a second: in turn a create of five fields, a lookup, an update and a lookup.
type request struct {
	at         time.Duration
	op, path   string
	total, now int64
}

const auditEntry = `{"insertId":"%x","logName":"projects/shop/logs/cloudaudit.googleapis.com%%2Fdata_access","protoPayload":{"@type":"type.googleapis.com/google.cloud.audit.AuditLog",` +
	`"authenticationInfo":{"principalEmail":"server@shop.iam.gserviceaccount.com"},"authorizationInfo":[{"granted":true,"permission":"datastore.entities.get","resource":"projects/shop/databases/"}],` +
	`"metadata":{"@type":"type.googleapis.com/google.cloud.audit.DatastoreServiceData","keys":["%[2]s"],"processingDuration":"0.012s"},"methodName":"google.firestore.v1.Firestore.%[3]s",` +
	`"requestMetadata":{"callerIp":"192.0.2.1","callerSuppliedUserAgent":"grpc-node-js/1.9.0"},"resourceName":"projects/shop/databases/(default)","serviceName":"firestore.googleapis.com","status":{}},` +
	`"resource":{"labels":{"project_id":"shop","service":"firestore.googleapis.com"},"type":"audited_resource"},"severity":"INFO","timestamp":%[4]q}`

var benchEpoch = time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)

func (r request) time() string { return benchEpoch.Add(r.at).Format(time.RFC3339Nano) }

func traceWriter(out *bufio.Writer) func(request) {
	w := tracefile.NewWriter(out)
	_ = w.Begin(tracefile.Header{Epoch: benchEpoch, Realistic: true}) // Flush reports any error
	return func(r request) {
		name, fields := document.NameOf(r.path), M{"status": "paid", "total": int(r.total), "customer": r.path[7:15], "gift": false, "at": int(r.now)}
		asked, answer := &target.Request{Op: trace.Lookup}, &target.Response{Documents: []target.Document{{Name: name, Exists: true, Fields: Fields(fields)}}}
		answer.Start, answer.End, answer.Splits = r.at, r.at+time.Duration(r.total)*time.Microsecond*50, 1
		if r.op != "get" {
			asked.Op, asked.Writes = trace.Commit, []target.Write{{Name: name}}
		}
		if fields["status"] = "new"; r.op == "update" {
			answer.Previous = []target.Document{{Exists: true, Fields: Fields(fields)}}
		}
		w.Request("projects/shop/databases/(default)", 0, asked, answer)
	}
}

func accessWriter(out *bufio.Writer) func(request) {
	return func(r request) {
		fields := map[string]string{"create": fmt.Sprintf(`,"fields":{"status":"new","total":%d,"customer":%q,"gift":false,"at":%d}`, r.total, r.path[7:15], r.now), "update": `,"fields":{"status":"paid"}`}
		fmt.Fprintf(out, `{"time":%q,"op":%q,"path":%q,"latency_ms":%d%s}`+"\n", r.time(), r.op, r.path, r.total/20, fields[r.op])
	}
}

// auditWriter writes an array with the newest first, as gcloud does.
func auditWriter(out *bufio.Writer) func(request) {
	before := "["
	return func(r request) {
		r.at = 24*time.Hour - r.at
		method := map[bool]string{true: "BatchGetDocuments", false: "Commit"}[r.op == "get"]
		fmt.Fprintf(out, before+auditEntry, r.now, "projects/shop/databases/(default)/documents/"+r.path, method, r.time())
		before = ",\n"
	}
}

func BenchmarkAnalyze(b *testing.B) {
	for _, input := range []struct {
		name   string
		count  int
		writer func(*bufio.Writer) func(request)
	}{{"trace", *benchRecords, traceWriter}, {"access", *benchRecords, accessWriter}, {"audit", *benchRecords / 10, auditWriter}} {
		b.Run(input.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), input.name)
			if *benchKeep != "" {
				path = filepath.Join(*benchKeep, input.name)
			}
			b.SetBytes(writeInput(b, path, input.count, input.writer))
			for b.Loop() {
				if s := analyze(b, path).Summary; s.Total.OK != int64(input.count) {
					b.Fatal(s.Total, s.Notes)
				}
			}
			b.ReportMetric(float64(b.N*input.count)/b.Elapsed().Seconds(), "records/s")
		})
	}
}

func writeInput(b *testing.B, path string, count int, writer func(*bufio.Writer) func(request)) (size int64) {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out, draws := bufio.NewWriter(file), random.Stream(1)
	write := writer(out)
	for i := range count {
		write(request{
			time.Duration(i) * time.Second / 2000, []string{"create", "get", "update", "get"}[i%4],
			fmt.Sprintf("orders/%010x%010x", draws.Below(1<<40), draws.Below(1<<40)), int64(draws.Below(500)), int64(i),
		})
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	info, _ := file.Stat()
	return info.Size()
}
