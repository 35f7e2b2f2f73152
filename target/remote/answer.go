package remote

import (
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
)

// newResponse readies the scratch response. A client cannot see splits, and says that one took part.
func (c *Client) newResponse(op trace.Op, origin trace.Origin, start, end time.Duration) *target.Response {
	r := &c.response
	documents := r.Documents[:0]
	*r = target.Response{}
	r.Op, r.Origin, r.Start, r.End, r.Splits, r.Documents, r.Rows = op, origin, start, end, 1, documents, c.rows[:0]
	r.Distance = 0 // the real one is in the latency
	return r
}

func (c *Client) addRead(r *target.Response, collection *keyspace.Collection, name document.Name) {
	r.Rows = append(r.Rows, keyspace.Row{Space: collection.Documents, Key: collection.Key(name), Change: keyspace.Read})
	c.rows = r.Rows
}

// describe returns a response with what the request alone says.
func (c *call) describe(phase trace.Phase, end time.Duration) *target.Response {
	request := c.request
	r := c.client.newResponse(request.Op, request.Origin, c.sent, end)
	r.Phase, r.Stale, r.Transactional = phase, request.Stale, c.transaction != nil
	if request.Op == trace.Commit {
		r.Rows, r.Writes, r.Verified = c.staging.Rows, c.staging.writes, len(request.Writes)-len(c.staging.writes)
	}
	for _, get := range request.Gets {
		c.client.addRead(r, get.Collection, get.Name)
	}
	return r
}

func (c *call) announce() { c.client.options.Observe(&c.describe(trace.Waiting, c.sent).Event) }

func (c *call) handle() {
	client, request := c.client, c.request
	client.pool.release(c.conn)
	client.inFlight, client.bytes = client.inFlight-1, client.bytes-c.size
	defer c.release()
	if request == nil {
		return
	}
	if !c.queued {
		client.options.Lagged(c.left - c.due)
	}
	r := c.describe(trace.Resumed, c.ended)
	switch r.Status = c.status; request.Op {
	case trace.Commit:
		c.committed(r)
	case trace.Lookup:
		c.lookedUp(r)
	default:
		c.searched(r)
	}
	if r.Code == trace.OK && r.Op != trace.Commit {
		c.transaction.noteRead(r)
	}
	if len(r.Rows) > 0 && c.lostToAnother() {
		r.Conflict = &r.Rows[0]
	} else if (len(r.Rows) > 0 || r.Op == trace.Query) && c.turnedAway() {
		r.Overloaded, r.Bottleneck = true, c.subject(r)
	}
	// A request that was given up on may still have been served, and a query that broke off has been in part.
	if r.Code != trace.DeadlineExceeded && r.Code != codeOf(codes.Canceled) {
		client.purse.spent -= c.advance
	}
	if c.status.Code != trace.OK && r.Op == trace.Query {
		client.purse.charge(client.purse.price(len(c.found)+c.skipped, 0, 0))
	}
	client.purse.settle(&c.claim, &r.Event)
	client.observe(&r.Event)
	request.Done(r)
}

// observe pays for an event, and passes it on.
func (c *Client) observe(event *trace.Event) {
	c.purse.charge(c.purse.price(event.Billed()))
	c.options.Observe(event)
}

// lostToAnother tells a conflict over a lock from an overloaded split, which has the same code.
func (c *call) lostToAnother() bool {
	switch message := c.status.Message; c.status.Code {
	case trace.Aborted:
		return strings.Contains(message, "these documents") || c.transaction != nil && !strings.Contains(message, "datastore entities")
	case trace.FailedPrecondition:
		return slices.ContainsFunc(c.request.Writes, func(w target.Write) bool { return w.Condition == target.IfUnchanged })
	}
	return false
}

// turnedAway reports whether the server failed the request as it does when a split falls behind.
func (c *call) turnedAway() bool {
	switch codes.Code(c.status.Code) {
	case codes.Aborted:
		return !c.lostToAnother()
	case codes.DeadlineExceeded, codes.ResourceExhausted:
		return c.ctx.Err() == nil // or the timeout was this client's own
	}
	return false
}

// subject stands in for the row at which a request was turned away, which a client is not told.
func (c *call) subject(r *target.Response) keyspace.Row {
	if len(r.Rows) > 0 {
		return r.Rows[0]
	}
	return keyspace.Row{Space: c.client.layout.Group(c.request.Query.Collection)[0].Documents, Change: keyspace.Read}
}

func (c *call) committed(r *target.Response) {
	r.Splits = 0 // its rows were load when it was sent, and are not so again
	if r.Code != trace.OK {
		c.client.shadow.undo(c.staging.changes)
	} else if c.transaction != nil {
		delete(c.client.transactions, c.request.Transaction)
	}
}

// lookedUp puts the documents, which come in any order and only once each, in that of the request.
func (c *call) lookedUp(r *target.Response) {
	if r.Code != trace.OK {
		return
	}
	byName := func(f found, name document.Name) int { return slices.Compare(f.name, name) }
	slices.SortFunc(c.found, func(a, b found) int { return byName(a, b.name) })
	for _, get := range c.request.Gets {
		d := target.Document{Name: get.Name}
		if at, ok := slices.BinarySearchFunc(c.found, get.Name, byName); ok && c.found[at].exists {
			d.Exists, d.Updated = true, c.found[at].updated
			c.client.learn(get.Collection, &c.found[at])
		} else {
			r.Missing++
		}
		r.Documents = append(r.Documents, d)
	}
}

func (c *call) searched(r *target.Response) {
	client, q := c.client, c.request.Query
	r.Phase = trace.Whole // its rows are known only now
	if client.describeQuery(r, q); r.Code != trace.OK {
		return
	}
	r.Position, r.Scan.Skipped, r.Scan.Entries = c.position, c.skipped, max(c.count, c.skipped+len(c.found))
	for i := range c.found {
		f := &c.found[i]
		collection := client.resultIn(f.name, q)
		if collection == nil {
			r.Code, r.Message = codeOf(codes.Internal), "the query returned "+f.name.String()+", which is in none of the scenario's collections"
			return
		}
		client.addRead(r, collection, f.name)
		client.learn(collection, f)
		r.Documents = append(r.Documents, target.Document{Name: f.name, Exists: true})
	}
}

// resultIn returns the collection of a query's result, or nil if something else, such as a trigger, has put it there.
func (c *Client) resultIn(name document.Name, q *query.Query) *keyspace.Collection {
	if collection := c.layout.CollectionOf(name); c.declared[collection] && collection.Documents.Collection == q.Collection {
		return collection
	}
	return nil
}

// plan is the indexes that queries of one shape are taken to read.
type plan struct {
	spans       []keyspace.Span
	rangeFields int
	// missing is those to blame if the server says that it lacks one.
	missing []index.Definition
}

// Prepare plans queries like q, so that writes count any index that is assumed for them.
func (c *Client) Prepare(q *query.Query) { c.planOf(q, q.AppendShape(nil)) }

func (c *Client) planOf(q *query.Query, shape []byte) *plan {
	if p := c.plans[string(shape)]; p != nil {
		return p
	}
	p := &plan{rangeFields: q.RangeFields()}
	c.plans[string(shape)] = p
	planned, err := c.planner.Plan(q)
	if missing, ok := errors.AsType[*query.MissingIndex](err); ok {
		p.missing = missing.Indexes
	}
	if err != nil {
		return p
	}
	for _, space := range planned.Spaces() {
		if p.spans = append(p.spans, keyspace.Span{Space: space}); len(space.Index.Fields) > 0 {
			p.missing = append(p.missing, *space.Index)
		}
	}
	return p
}

func (c *Client) describeQuery(r *target.Response, q *query.Query) {
	c.scan = trace.Scan{Kind: trace.KindOf(q), Collection: q.Collection, Shape: q.AppendShape(c.scan.Shape[:0])}
	p := c.planOf(q, c.scan.Shape)
	r.Scan, c.scan.Spans, c.scan.RangeFields = &c.scan, p.spans, p.rangeFields
	if r.Code == trace.FailedPrecondition && strings.Contains(r.Message, "index") {
		c.scan.MissingIndexes = p.missing
	}
	if r.Code == trace.FailedPrecondition || r.Code == trace.InvalidArgument {
		r.Splits = 0
	}
}
