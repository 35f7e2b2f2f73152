package remote

import (
	"google.golang.org/grpc/codes"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
)

// Budget is US dollars: the most to spend, and the price of one of each operation.
type Budget struct {
	Limit               float64 // 0 for none
	Read, Write, Delete float64
}

func (b Budget) price(reads, writes, deletes int) float64 {
	return float64(reads)*b.Read + float64(writes)*b.Write + float64(deletes)*b.Delete
}

// advance is what a request is known to cost before it is sent.
func (b Budget) advance(request *target.Request) float64 {
	if request.Op == trace.Query {
		return b.Read
	}
	deletes := 0
	for i := range request.Writes {
		if request.Writes[i].Kind == target.Delete {
			deletes++
		}
	}
	return b.price(len(request.Gets), len(request.Writes)-deletes, deletes)
}

// purse keeps a client within its budget. What a query costs is known only once it is answered, so money is set aside for
// its results. That is a guess, which must not end a run: while it leaves too little, whatever comes next waits for the answer.
type purse struct {
	Budget
	spent     float64
	exhausted bool

	// documents is the most that there can be under the root.
	documents int
	mostReads map[queryKind]int
	aside     int // reads
	held      []held
}

type queryKind struct {
	plan  *plan
	limit int
}

// claim is what the results of one query or listener may cost.
type claim struct {
	kind queryKind
	// bound is the most reads that it can take, and aside how many have been set aside for it.
	bound, aside int
}

type held struct {
	claim   *claim
	proceed func()
}

// Exhausted reports that the budget is spent. Requests are then neither sent nor answered.
func (c *Client) Exhausted() bool { return c.purse.exhausted }

func (p *purse) covers(usd float64) bool {
	const rounding = 1 + 1e-9
	return p.Limit == 0 || p.spent+usd <= p.Limit*rounding
}

// spend adds to what has been spent, if the budget allows it.
func (p *purse) spend(usd float64) bool {
	if p.exhausted = p.exhausted || !p.covers(usd); !p.exhausted {
		p.spent += usd
	}
	return !p.exhausted
}

// charge adds what has been spent already.
func (p *purse) charge(usd float64) {
	p.spent += usd
	p.spend(0)
}

func (c *Client) claimFor(q *query.Query) claim {
	if q == nil || c.purse.Limit == 0 {
		return claim{}
	}
	bound := c.purse.documents
	if q.Limit != query.NoLimit {
		bound = min(bound, q.Limit+q.Offset)
	}
	if len(q.Aggregations) > 0 {
		const entriesPerRead = 1000
		bound /= entriesPerRead
	}
	c.shape = q.AppendShape(c.shape[:0])
	return claim{kind: queryKind{c.planOf(q, c.shape), q.Limit}, bound: bound}
}

// admits sets money aside for a claim, unless that has to wait.
func (p *purse) admits(cl *claim) bool {
	reads, seen := p.mostReads[cl.kind]
	if !seen {
		reads = cl.bound
	}
	if p.aside > 0 && !p.covers(p.price(p.aside+reads, 0, 0)) {
		return false
	}
	cl.aside, p.aside = reads, p.aside+reads
	return true
}

// admitsNow keeps the order of what is held.
func (p *purse) admitsNow(cl *claim) bool { return len(p.held) == 0 && p.admits(cl) }

func (p *purse) hold(cl *claim, proceed func()) { p.held = append(p.held, held{cl, proceed}) }

// settle frees what was set aside for a claim, and learns from its answer if it has one.
func (p *purse) settle(cl *claim, answer *trace.Event) {
	if cl.kind.plan != nil && answer != nil && !isTransient(codes.Code(answer.Code)) { // a query that lacks its index always will
		reads, _, _ := answer.Billed()
		p.mostReads[cl.kind] = max(p.mostReads[cl.kind], reads)
	}
	p.aside -= cl.aside
	*cl = claim{}
}

// release lets go of what need wait no longer.
func (p *purse) release() {
	for len(p.held) > 0 && !p.exhausted && p.admits(p.held[0].claim) {
		next := p.held[0]
		p.held = p.held[1:]
		next.proceed()
	}
}
