package target_test

import (
	"slices"
	"strings"
	"time"

	"github.com/firedrill/firedrill/target"
	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/document"
	. "github.com/firedrill/firedrill/target/document/documenttest"
	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/model"
	"github.com/firedrill/firedrill/target/query"
	"github.com/firedrill/firedrill/target/trace"
)

// harness drives a database on a clock of its own.
type harness struct {
	*target.Database
	agenda agenda.Agenda
	now    time.Duration
}

func newHarness(adjust func(*target.Options)) *harness {
	h := &harness{}
	options := target.Options{
		Profile: model.Default(), Location: model.Regional, Layout: keyspace.NewLayout(&index.Config{}), Realtime: true, AssumeIndexes: true,
		Epoch: time.Unix(1000, 0), Retention: time.Hour, Agenda: &h.agenda, Observe: func(*trace.Event) {},
	}
	if adjust != nil {
		adjust(&options)
	}
	h.Database = target.New(options)
	return h
}

// answer is a copy of what a response says.
type answer struct {
	done bool
	trace.Status
	time, end           time.Duration
	names               []string
	documents           []target.Document
	values              []document.Value // aggregates, or the results of transforms
	position            string
	rows                int
	entries, tombstones int
}

func (h *harness) send(request target.Request, then func(*answer)) *answer {
	a := &answer{}
	request.Done = func(r *target.Response) {
		*a = answer{done: true, Status: r.Status, time: r.Time, end: r.End, position: r.Position, rows: len(r.Rows)}
		for _, d := range r.Documents {
			d.Fields = slices.Clone(d.Fields)
			a.names, a.documents = append(a.names, d.Name.String()), append(a.documents, d)
		}
		for _, value := range slices.Concat(r.Aggregates, r.Transformed) {
			a.values = append(a.values, slices.Clone(value))
		}
		if r.Scan != nil {
			a.entries, a.tombstones = r.Scan.Entries, r.Scan.Tombstones
		}
		if then != nil {
			h.at(r.End, func() { then(a) })
		}
	}
	h.Submit(h.now, &request)
	return a
}

func (h *harness) at(due time.Duration, do func()) {
	h.agenda.At(due, agenda.Func(func(time.Duration) { do() }))
}

func (h *harness) wait(d time.Duration) {
	end := h.now + d
	for h.agenda.Next() <= end {
		h.now = h.agenda.Next()
		h.agenda.RunNext()
	}
	h.now = end
}

// do sends a request, and waits until it has ended.
func (h *harness) do(request target.Request) *answer {
	a := h.send(request, nil)
	for !a.done {
		h.wait(h.agenda.Next() - h.now)
	}
	h.wait(a.end - h.now)
	return a
}

// write sets a document or, given nil, deletes it.
func (h *harness) write(path string, content M) target.Write {
	write := target.Write{Collection: h.Collection(path[:strings.LastIndex(path, "/")]), Name: document.NameOf(path), Fields: Fields(content)}
	if content == nil {
		write.Kind = target.Delete
	}
	return write
}

func commit(t *target.Transaction, writes ...target.Write) target.Request {
	return target.Request{Transaction: t, Writes: writes}
}

func (h *harness) get(t *target.Transaction, path string) target.Request {
	write := h.write(path, nil)
	return target.Request{Op: trace.Lookup, Transaction: t, Gets: []target.Get{{Collection: write.Collection, Name: write.Name}}}
}

func ask(t *target.Transaction, q *query.Query) target.Request {
	return target.Request{Op: trace.Query, Transaction: t, Query: q}
}

func where(field, operator string, value any) query.Filter {
	return query.Filter{Operator: query.Operator(slices.Index(query.Operators, operator)), Path: strings.Split(field, "."), Value: Value(value)}
}

func all(filters ...query.Filter) query.Filter { return query.Filter{Filters: filters} }

// from returns a query on the collection c. An order is a field, with - before it for descending.
func from(filter query.Filter, order ...string) *query.Query {
	q := &query.Query{Collection: "c", Where: filter, Limit: query.NoLimit}
	for _, field := range order {
		q.OrderBy = append(q.OrderBy, query.Order{Path: strings.Split(strings.TrimPrefix(field, "-"), "."), Descending: field[0] == '-'})
	}
	return q
}
