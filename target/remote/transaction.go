package remote

import (
	"context"
	"sync"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/keyspace"
)

// transaction is one attempt. A workload knows it by a target.Transaction that is only a handle.
type transaction struct {
	options *pb.TransactionOptions
	begun   sync.Once
	id      []byte
	err     error

	// The rest belongs to the client's goroutine.
	opening    context.Context // set by the first request
	rolledBack bool
	locked     map[lockedRow]bool
	counts     map[string]int
}

type lockedRow struct {
	space *keyspace.Space
	key   string
}

// Begin starts a read-write transaction. The server learns of it with its first request.
func (c *Client) Begin(_ time.Duration, retries *target.Transaction) *target.Transaction {
	options := &pb.TransactionOptions_ReadWrite{}
	if earlier := c.transactions[retries]; earlier != nil {
		options.RetryTransaction = earlier.id
		delete(c.transactions, retries)
	}
	return c.begin(&pb.TransactionOptions{Mode: &pb.TransactionOptions_ReadWrite_{ReadWrite: options}})
}

// BeginReadOnly starts a transaction that sees the database as it is now or, if stale, as it was at readTime.
func (c *Client) BeginReadOnly(_ time.Duration, stale bool, readTime time.Duration) *target.Transaction {
	options := &pb.TransactionOptions_ReadOnly{}
	if stale {
		at := timestamppb.New(c.dateOf(readTime).Truncate(time.Microsecond))
		options.ConsistencySelector = &pb.TransactionOptions_ReadOnly_ReadTime{ReadTime: at}
	}
	return c.begin(&pb.TransactionOptions{Mode: &pb.TransactionOptions_ReadOnly_{ReadOnly: options}})
}

func (c *Client) begin(options *pb.TransactionOptions) *target.Transaction {
	handle := new(target.Transaction)
	c.transactions[handle] = &transaction{options: options}
	return handle
}

// begin runs on the goroutine of each of t's calls. The first asks for an ID, and the others wait for it.
func (t *transaction) begin(c *call) error {
	t.begun.Do(func() {
		request := &pb.BeginTransactionRequest{Database: string(c.client.Database), Options: t.options}
		response, err := pb.NewFirestoreClient(c.conn).BeginTransaction(t.opening, request)
		t.id, t.err = response.GetTransaction(), err
	})
	return t.err
}

// Rollback frees a transaction's locks. Nothing waits for it.
func (c *Client) Rollback(now time.Duration, handle *target.Transaction, willRetry bool) {
	t := c.transactions[handle]
	if !willRetry {
		delete(c.transactions, handle)
	}
	if t != nil && t.opening != nil && !t.rolledBack && t.options.GetReadWrite() != nil {
		t.rolledBack = true
		c.send(c.newCall(now, t), now)
	}
}

// noteRead counts the documents that a read has locked.
func (t *transaction) noteRead(r *target.Response) {
	if t == nil || t.options.GetReadWrite() == nil {
		return
	}
	if t.locked == nil {
		t.locked, t.counts = map[lockedRow]bool{}, map[string]int{}
	}
	for _, row := range r.Rows {
		if key := (lockedRow{row.Space, string(row.Key)}); !t.locked[key] {
			t.locked[key] = true
			t.counts[row.Space.Collection]++
		}
	}
	if len(r.Rows) > 0 {
		r.Locked = t.counts[r.Rows[0].Space.Collection]
	}
}
