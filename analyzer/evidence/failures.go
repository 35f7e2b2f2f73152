package evidence

import (
	"bytes"
	"slices"

	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

func (c *Collector) observeFailure(event *trace.Event) {
	switch {
	case event.Overloaded:
		c.space(event.Bottleneck.Space).overloaded(event)
	case event.Conflict != nil:
		c.space(event.Conflict.Space).collection.conflict(event)
	case event.Op != trace.Query:
	case event.Scan.MissingIndexes != nil:
		q := c.query(event.Scan)
		q.MissingIndexes, q.Failed = event.Scan.MissingIndexes, q.Failed+1
	case len(event.Scan.Spans) > 0 && event.Code == trace.FailedPrecondition: // it was recorded before its index was added
		c.observeIndexes(c.query(event.Scan), event.Scan)
	}
}

func (s *space) overloaded(event *trace.Event) {
	s.collection.Overloads++
	o, key := &s.Overloads, event.Bottleneck.Key
	if o.Count++; o.Count == 1 {
		o.First = event.Start
	}
	if o.Count == 1 || bytes.Compare(key, o.Lowest) < 0 {
		o.Lowest = append(o.Lowest[:0], key...)
	}
	if bytes.Compare(key, o.Highest) > 0 {
		o.Highest = append(o.Highest[:0], key...)
	}
}

// conflict keeps the row with the majority of conflicts, if there is one, by Boyer and Moore's vote.
func (c *collection) conflict(event *trace.Event) {
	if c.Conflicts++; !event.WillRetry {
		if c.Lost++; event.Overstayed {
			c.Overstayed++
		}
	}
	if event.Transactional && !event.Retry {
		if c.Aborts++; !event.WillRetry {
			c.GivenUp++
		}
	}
	switch row := event.Conflict; {
	case c.contendedLead == 0:
		c.Contended, c.contendedLead = keyspace.Row{Space: row.Space, Key: slices.Clone(row.Key)}, 1
	case row.Space == c.Contended.Space && bytes.Equal(row.Key, c.Contended.Key):
		c.contendedLead++
	default:
		c.contendedLead--
	}
}

func (c *Collector) observeTransaction(event *trace.Event) {
	c.eachOperation(event, func(of *collection) {
		if of.MostChanged = max(of.MostChanged, len(event.Writes)); event.Retry {
			of.Retries++
		}
	})
}
