package target

import (
	"slices"
	"time"

	"github.com/firedrill/firedrill/target/agenda"
	"github.com/firedrill/firedrill/target/cluster"
	"github.com/firedrill/firedrill/target/document"
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/random"
	"github.com/firedrill/firedrill/target/store"
	"github.com/firedrill/firedrill/target/trace"
	"github.com/firedrill/firedrill/target/watch"
)

const (
	// A listener that is sent back to polling does so within repollSpread, and
	// not again for repollEvery.
	repollSpread, repollEvery = 5 * time.Second, 30 * time.Second
	// A field costs as much to deliver as this many bytes.
	bytesPerField = 100
)

// watching is a database's listeners, and the changelog that feeds them.
type watching struct {
	changelog  *cluster.Changelog
	matcher    *watch.Matcher
	audiences  []*audience
	byIdentity map[string]*audience
	random     random.Stream

	// Scratch space for the commit at hand.
	writes   []watch.Write
	bytes    []byte
	views    []*watch.View
	touched  []*audience
	changes  []watch.Change
	delivery trace.Delivery
}

func (db *Database) startWatching() {
	seed := db.options.Seed.Fork(random.Label("changelog"))
	w := &watching{changelog: cluster.NewChangelog(db.options.Profile, seed, db.options.Start), matcher: watch.NewMatcher(), byIdentity: map[string]*audience{}, random: seed.Fork(0)}
	w.changelog.Divided = func(from, to string) {
		for _, a := range w.audiences {
			if (to == "" || a.from < to) && from < a.to {
				db.sendBackToPolling(db.now, a)
			}
		}
	}
	db.watching = w
}

// capture notes what the staged commit does to each document, before it is applied.
func (db *Database) capture(writes []Write) {
	w, s := db.watching, &db.staging
	w.writes, w.bytes = w.writes[:0], w.bytes[:0]
	// The request's memory may be used again as soon as it is answered.
	keep := func(bytes []byte) []byte {
		w.bytes = append(w.bytes, bytes...)
		return slices.Clip(w.bytes[len(w.bytes)-len(bytes):])
	}
	for i := range writes {
		staged := &s.writes[i]
		if last, repeated := s.latest[staged.record]; repeated && last != i {
			continue
		}
		if before, after := staged.record.At(store.Latest), &staged.after; before.Updated != after.Updated && (before.Exists || after.Exists) {
			name := keep(writes[i].Name)
			w.writes = append(w.writes, watch.Write{
				Before: Document{Name: name, Exists: before.Exists, Fields: keep(before.Fields)},
				After:  Document{Name: name, Exists: after.Exists, Fields: keep(after.Fields), Created: after.Created, Updated: after.Updated},
			})
		}
	}
}

// log feeds a commit to the changelog. One that failed in a queue leaves its
// shards unsure of the outcome, so those who listen to its documents poll again.
func (db *Database) log(now time.Duration, r *Response) {
	w, profile := db.watching, &db.options.Profile
	db.now = now
	w.changelog.Advance(now)
	for i := 0; r.Code == trace.OK && i < len(r.Writes); i++ {
		w.changelog.Log(&r.Writes[i].Rows[0], r.End, profile.ChangelogCost+db.transferTime(r.Writes[i].Size))
	}
	for i := 0; r.Overloaded && i < len(w.writes) && !w.matcher.Empty(); i++ {
		w.views = w.matcher.AppendCandidates(w.views[:0], w.writes[i].After.Name, w.writes[i].After.Fields)
		for _, view := range w.views {
			db.sendBackToPolling(now, view.Owner.(*audience))
		}
	}
	if r.Code != trace.OK || db.rehearsing {
		w.writes = w.writes[:0]
	}
}

func (db *Database) transferTime(bytes int) time.Duration {
	return db.options.Profile.KibibyteCost * time.Duration(bytes) / 1024
}

// deliver tells listeners of the commit that was captured.
func (db *Database) deliver(now, timestamp, committed time.Duration) {
	w := db.watching
	w.touched = w.touched[:0]
	for i := 0; i < len(w.writes) && !w.matcher.Empty(); i++ {
		write := &w.writes[i]
		w.views = w.views[:0]
		for _, d := range []*Document{&write.Before, &write.After} {
			if d.Exists {
				w.views = w.matcher.AppendCandidates(w.views, d.Name, d.Fields)
			}
		}
		for _, view := range w.views {
			a := view.Owner.(*audience)
			if len(a.writes) == 0 {
				w.touched = append(w.touched, a)
			}
			if len(a.writes) == 0 || a.writes[len(a.writes)-1] != write {
				a.writes = append(a.writes, write)
			}
		}
	}
	for _, a := range w.touched {
		snapshot, ready := Snapshot{Time: timestamp, Committed: committed}, committed
		if w.changes, snapshot.Polled = a.Apply(w.changes[:0], a.writes); snapshot.Polled {
			results, end, _ := db.poll(now, &a.request)
			w.changes, ready = a.Refill(w.changes, results, a.writes), committed+end-now
		}
		if a.writes, snapshot.Changes = a.writes[:0], w.changes; len(w.changes) > 0 {
			db.fanOut(now, ready, a, &snapshot)
		}
	}
}

func (db *Database) fanOut(now, ready time.Duration, a *audience, snapshot *Snapshot) {
	w, profile := db.watching, &db.options.Profile
	delivery := db.observeDelivery(now, a, snapshot.Changes, len(a.listeners))
	shards, passedAt := w.changelog.Cover(a.from, a.to)
	// Word must come from every shard that the listener spans.
	start := max(ready, passedAt) + w.changelog.Vary(profile.DeliveryTime) + time.Duration(shards-1)*profile.LeaderRoundTrip
	each := db.transferTime(delivery.Bytes + bytesPerField*delivery.Fields)
	for _, l := range a.listeners {
		start += profile.FanOutCost
		l.busyUntil = max(l.busyUntil, start) + each
		l.Notify(snapshot, db.modelled(now, l.busyUntil+l.Origin.Distance/2))
	}
}

func (db *Database) observeDelivery(now time.Duration, a *audience, changes []watch.Change, listeners int) *trace.Delivery {
	event := db.listenEvent(now, trace.Notify, a)
	d := event.Delivery
	d.Listeners, d.Documents = listeners, len(changes)
	d.Shards, _ = db.watching.changelog.Cover(a.from, a.to)
	for i := range changes {
		if changes[i].Kind <= watch.Unmatched {
			d.Billed++
		}
		if changes[i].Kind == watch.Changed {
			size, fields := len(changes[i].Fields), CountFields(changes[i].Fields)
			d.Bytes, d.Fields, d.MostBytes, d.MostFields = d.Bytes+size, d.Fields+fields, max(d.MostBytes, size), max(d.MostFields, fields)
		}
	}
	db.options.Observe(event)
	return d
}

// CountFields returns the number of fields in a document, those in maps included.
func CountFields(fields document.Fields) (count int) {
	for len(fields) > 0 {
		var value document.Value
		_, value, fields = fields.Next()
		count += 1 + CountFields(value.Fields())
	}
	return count
}

// sendBackToPolling has a view's listeners run its query again, soon. They lose
// nothing, since the view is kept up throughout, but they hear nothing until it ends.
func (db *Database) sendBackToPolling(now time.Duration, a *audience) {
	if db.options.Instant || db.rehearsing || now-a.polledAt < repollEvery {
		return
	}
	a.polledAt = now
	for _, l := range a.listeners {
		db.options.Agenda.At(now+time.Duration(db.watching.random.Float()*float64(repollSpread)), agenda.Func(func(now time.Duration) {
			if l.audience == a {
				_, end, _ := db.poll(now, &a.request)
				l.busyUntil = max(l.busyUntil, end)
				l.Notify(&Snapshot{Time: db.Now(now), Polled: true}, l.busyUntil)
			}
		}))
	}
}

// awaitChangelog returns when a mobile client's read can end. It goes through a
// listener, so it waits for the shards of its documents.
func (db *Database) awaitChangelog(rows []keyspace.Row, end time.Duration) time.Duration {
	for i := range rows {
		key := rows[i].Space.Prefix + string(rows[i].Key)
		_, passedAt := db.watching.changelog.Cover(key, key)
		end = max(end, passedAt)
	}
	return end
}
