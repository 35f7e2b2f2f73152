package remote

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/watch"
)

// maxBytesInFlight bounds requests by size, as Options.MaxInFlight does by number.
const maxBytesInFlight = 256 << 20

// Options configures a client.
type Options struct {
	// Indexes is what the database is taken to have, since a client cannot see its index entries.
	Indexes       *index.Config
	AssumeIndexes bool
	TTLDelay      time.Duration

	MaxInFlight int
	Timeout     time.Duration
	Budget      Budget

	// Agenda receives the client's timers.
	Agenda *agenda.Agenda
	// Observe is told of every request. A commit or a lookup gives two events: it is
	// Waiting, with all its rows, when it is sent, and Resumed when it is answered.
	Observe func(*trace.Event)
	// Lagged is told how long after its time each request left.
	Lagged func(time.Duration)
	// Failed is told of a listener that could not listen, or whose stream broke.
	Failed func(listener *target.Listener, now time.Duration, cause trace.Status)
}

// Client answers a workload's requests from a real database. Like the reference database it
// belongs to one goroutine. Requests wait on goroutines of their own, and Collect brings them back.
type Client struct {
	*Run
	options  Options
	layout   *keyspace.Layout
	declared map[*keyspace.Collection]bool
	planner  *query.Planner
	plans    map[string]*plan // by shape
	shadow   shadow
	pool     pool

	ctx      context.Context
	cancel   context.CancelFunc
	deadline deadline
	// zero is time 0 by this machine's clock.
	zero time.Time

	idle, queued    []*call
	inFlight, bytes int
	transactions    map[*target.Transaction]*transaction
	listeners       map[*target.Listener]*listener
	opening         int           // listeners that are to be open before the start, and are not yet
	openers         chan struct{} // bounds those that open at once
	purse           purse

	mutex           sync.Mutex
	arrived, spares []arrival
	ready           chan struct{}

	// Scratch space for the request at hand.
	response target.Response
	rows     []keyspace.Row
	scan     trace.Scan
	shape    []byte
	changes  []watch.Change
	learning staging
	census   keyspace.Mutation
}

// arrival is something that has come back, and is to be dealt with on the client's goroutine.
type arrival interface{ handle() }

// NewClient returns a client that works under the run's root. Its clock starts with Start.
func (r *Run) NewClient(options Options) *Client {
	c := &Client{
		Run: r, options: options, layout: keyspace.NewLayout(options.Indexes), plans: map[string]*plan{},
		pool: pool{service: r.Service, timeout: options.Timeout},
		zero: time.Now().Add(math.MaxInt64 / 2), purse: purse{Budget: options.Budget, mostReads: map[queryKind]int{}},
		transactions: map[*target.Transaction]*transaction{}, listeners: map[*target.Listener]*listener{},
		openers: make(chan struct{}, streamsPerConnection), ready: make(chan struct{}, 1),
	}
	c.declared, c.shadow = map[*keyspace.Collection]bool{}, shadow{tracked: map[*keyspace.Collection]bool{}, newer: map[string]*version{}}
	c.planner = query.NewPlanner(c.layout, options.AssumeIndexes)
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.pool.release(c.pool.take())
	return c
}

// Start makes a date, by the server's clock, time 0.
func (c *Client) Start(date time.Time) {
	now := time.Now()
	c.zero = now.Add(date.Sub(now) - c.Skew) // with a monotonic reading
}

// Now is the time in the run. It is negative before the start.
func (c *Client) Now() time.Duration { return time.Since(c.zero) }

// dateOf returns a time in the run by the server's clock.
func (c *Client) dateOf(at time.Duration) time.Time { return c.zero.Add(at + c.Skew) }

// Collection returns the collections at a pattern such as "users/*/events".
func (c *Client) Collection(pattern string) *keyspace.Collection {
	collection := c.layout.Collection(pattern)
	c.declared[collection] = true
	return collection
}

// Spaces returns the collections and indexes so far, by ID.
func (c *Client) Spaces() []*keyspace.Space { return c.layout.Spaces() }

// Busy reports that there is no room for a further request.
func (c *Client) Busy() bool { return c.full() || len(c.purse.held) >= c.options.MaxInFlight }

func (c *Client) full() bool {
	return c.inFlight >= c.options.MaxInFlight || c.bytes >= maxBytesInFlight
}

// Submit sends a request that is due at the given time.
func (c *Client) Submit(now time.Duration, request *target.Request) {
	// It is paid for in advance, so that what is in flight cannot pass the budget.
	advance := c.purse.advance(request)
	if !c.purse.spend(advance) {
		return
	}
	c.purse.documents += len(request.Writes) * c.Shards
	call := c.newCall(now, c.transactions[request.Transaction])
	call.request, call.advance = request, advance
	if request.Op == trace.Query {
		call.claim = c.claimFor(request.Query)
	}
	if c.purse.admitsNow(&call.claim) {
		c.sendOrQueue(call, now)
	} else {
		c.purse.hold(&call.claim, func() { c.sendOrQueue(call, c.Now()) })
	}
}

func (c *Client) sendOrQueue(call *call, now time.Duration) {
	if c.full() {
		call.queued, c.queued = true, append(c.queued, call)
	} else {
		c.send(call, now)
	}
}

func (c *Client) newCall(now time.Duration, t *transaction) *call {
	var made *call
	if last := len(c.idle) - 1; last >= 0 {
		made, c.idle = c.idle[last], c.idle[:last]
	} else {
		made = &call{client: c}
	}
	made.callState = callState{due: now, transaction: t}
	return made
}

func (c *Client) send(call *call, now time.Duration) {
	call.sent = now
	call.prepare()
	call.conn = c.pool.take()
	call.size = len(call.encoded)
	c.inFlight, c.bytes = c.inFlight+1, c.bytes+call.size
	if call.wake == nil {
		call.wake = make(chan struct{}, 1)
		go call.work()
	}
	call.wake <- struct{}{}
}

// Ready receives when there may be something to Collect.
func (c *Client) Ready() <-chan struct{} { return c.ready }

func (c *Client) post(a arrival) {
	c.mutex.Lock()
	c.arrived = append(c.arrived, a)
	first := len(c.arrived) == 1
	c.mutex.Unlock()
	if first {
		select {
		case c.ready <- struct{}{}:
		default:
		}
	}
}

// Collect hands over the answers and snapshots that have come.
func (c *Client) Collect() {
	c.mutex.Lock()
	arrived := c.arrived
	c.arrived = c.spares[:0]
	c.mutex.Unlock()
	for _, a := range arrived {
		a.handle()
	}
	clear(arrived)
	c.spares = arrived
	c.purse.release()
	for len(c.queued) > 0 && !c.full() && !c.purse.exhausted {
		next := c.queued[0]
		c.queued = c.queued[1:]
		c.send(next, c.Now())
	}
}

// Close ends the listeners, frees the locks of open transactions and waits for answers.
// Once ctx has ended it waits only for a time of grace, and requests that still have none then fail.
func (c *Client) Close(ctx context.Context, grace time.Duration) {
	c.queued, c.purse.held = nil, nil
	for _, l := range c.listeners {
		l.cancel()
	}
	for handle := range c.transactions {
		c.Rollback(c.Now(), handle, false)
	}
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, c.cancel) })()
	for c.inFlight > 0 {
		<-c.ready
		c.Collect()
	}
	c.cancel()
	c.pool.close()
	for _, call := range c.idle {
		close(call.wake)
	}
}
