package server_test

import (
	"net/http"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/firedrill/firedrill/target/server"
)

func TestConcurrentTransactionsLoseNoUpdate(t *testing.T) {
	const clients, sdkAttempts = 200, 5
	c := connect(t, serve(t, server.Options{}))
	must(c.commit(nil, set("counters/a", integer(0))))
	var all sync.WaitGroup
	for range clients {
		all.Go(func() {
			var transaction []byte
			for range sdkAttempts {
				transaction = c.begin(transaction)
				n, err := c.get(transaction, "counters/a")
				if err == nil {
					_, err = c.commit(transaction, set("counters/a", integer(n+1)))
				}
				if status.Code(err) != codes.Aborted {
					break
				}
			}
		})
	}
	all.Wait()
	if n := must(c.get(nil, "counters/a")); n != clients {
		t.Errorf("the counter is %d after %d increments", n, clients)
	}
}

func TestAClientThatVanishesFreesItsLocks(t *testing.T) {
	address := serve(t, server.Options{})
	stays, goes := connect(t, address), connect(t, address)
	must(stays.commit(nil, set("counters/a", integer(1))))
	transaction := goes.begin(nil)
	must(goes.get(transaction, "counters/a"))
	must(0, goes.conn.Close())
	if _, err := stays.commit(nil, set("counters/a", integer(2))); err != nil {
		t.Fatal(err)
	}
	if _, err := stays.commit(transaction, set("counters/a", integer(3))); err == nil {
		t.Error("the transaction outlived its client")
	}
}

// snapshot reads up to the next consistent point, and describes what came.
func snapshot(stream pb.Firestore_ListenClient) (seen []string, token []byte) {
	for {
		response := must(stream.Recv())
		switch change := response.GetTargetChange(); {
		case response.GetDocumentChange() != nil:
			seen = append(seen, path.Base(response.GetDocumentChange().GetDocument().GetName()))
		case change == nil:
			seen = append(seen, "-"+path.Base(response.GetDocumentDelete().GetDocument()+response.GetDocumentRemove().GetDocument()))
		case change.GetTargetChangeType() == pb.TargetChange_RESET:
			seen = append(seen, "reset")
		case len(change.GetTargetIds()) == 0:
			return seen, change.GetResumeToken()
		}
	}
}

func TestAListenerResumesFromItsTokenUnlessTheDatabaseWasCleared(t *testing.T) {
	address := serve(t, server.Options{})
	c := connect(t, address)
	expect := func(stream pb.Firestore_ListenClient, want ...string) []byte {
		t.Helper()
		seen, token := snapshot(stream)
		slices.Sort(seen)
		if !slices.Equal(seen, want) {
			t.Fatalf("got %q, want %q", seen, want)
		}
		return token
	}
	must(c.commit(nil, set("items/a", integer(1)), set("items/b", integer(1))))
	token := expect(c.listen(nil), "a", "b")
	must(c.commit(nil, set("items/c", integer(1)), &pb.Write{Operation: &pb.Write_Delete{Delete: root + "/items/a"}}))
	resumed := c.listen(token)
	expect(resumed, "-a", "c")

	response, err := http.Post("http://"+address+"/reset", "", nil)
	must(0, err)
	defer response.Body.Close()
	expect(resumed, "reset")
	must(c.commit(nil, set("items/d", integer(1))))
	expect(resumed, "d")
	expect(c.listen(token), "d", "reset")
}

func TestAListenerThatStopsReadingIsDroppedAndBlocksNobody(t *testing.T) {
	address := serve(t, server.Options{})
	c := connect(t, address)
	stalled, reading := connect(t, address).listen(nil), c.listen(nil)
	snapshot(stalled)
	snapshot(reading)
	for i := range 120 {
		must(c.commit(nil, set("items/a", text(strings.Repeat("x", 1_000_000+i)))))
		if seen, _ := snapshot(reading); len(seen) != 1 {
			t.Fatalf("after write %d the other listener got %q", i, seen)
		}
	}
	var err error
	for err == nil {
		_, err = stalled.Recv()
	}
	if status.Code(err) != codes.ResourceExhausted {
		t.Errorf("the stalled stream ended with %v", err)
	}
}

func TestOverwrittenVersionsAreFreedOnceTheyExpire(t *testing.T) {
	const writes, size = 1500, 100_000
	c := connect(t, serve(t, server.Options{Retention: time.Millisecond}))
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	for i := range writes {
		must(c.commit(nil, set("items/a", text(strings.Repeat("x", size+i)))))
	}
	// Expiry follows the clock, so wait for it, however slow the machine.
	for heap()-before > writes*size/10 {
		time.Sleep(100 * time.Millisecond)
		if _, err := c.commit(nil, set("items/a", integer(1))); err != nil {
			t.Fatalf("%d bytes are still held: %v", heap()-before, err)
		}
	}
}

func TestRequestsPastProductionsLimitsAreRefused(t *testing.T) {
	c := connect(t, serve(t, server.Options{}))
	large := text(strings.Repeat("x", 1_000_000))
	var eleven []*pb.Write
	for _, id := range "abcdefghijk" {
		eleven = append(eleven, set("items/"+string(id), large))
	}
	array := func(element *pb.Value) *pb.Value {
		return &pb.Value{ValueType: &pb.Value_ArrayValue{ArrayValue: &pb.ArrayValue{Values: []*pb.Value{element}}}}
	}
	vector := &pb.Value{ValueType: &pb.Value_MapValue{MapValue: &pb.MapValue{Fields: map[string]*pb.Value{"__type__": text("__vector__"), "value": array(integer(1))}}}}
	for name, writes := range map[string][]*pb.Write{
		"a document over 1 MiB": {set("items/a", text(strings.Repeat("x", 1<<20)))},
		"a commit over 10 MiB":  eleven,
		"an array in an array":  {set("items/a", array(array(integer(1))))},
		"a vector in an array":  {set("items/a", array(vector))},
		"a reserved ID":         {set("items/__a__", integer(1))},
		"a collection's name":   {set("items", integer(1))},
		"a value with no type":  {set("items/a", &pb.Value{})},
	} {
		if _, err := c.commit(nil, writes...); status.Code(err) != codes.InvalidArgument {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := c.get(nil, "items/a"); status.Code(err) != codes.NotFound {
		t.Errorf("a refused write left something: %v", err)
	}
}

// Node's SDK retries, for seconds, an error that comes with no headers.
func TestAStreamsErrorFollowsItsHeaders(t *testing.T) {
	c := connect(t, serve(t, server.Options{}))
	stream := must(c.RunQuery(c.ctx, &pb.RunQueryRequest{Parent: "nowhere"}))
	if headers, _ := stream.Header(); headers == nil {
		t.Error("no headers came")
	}
	if _, err := stream.Recv(); status.Code(err) != codes.InvalidArgument {
		t.Errorf("got %v", err)
	}
}
