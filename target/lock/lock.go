// Package lock is shared and exclusive locks with wound-wait.
//
// Every owner has an age. One that needs a lock takes it from younger owners,
// which are aborted, and waits for older ones. So waits only ever point from
// young to old, no deadlock can form, and the oldest owner always gets through.
package lock

import (
	"slices"
	"sort"

	"github.com/firedrill/firedrill/target/keyspace"
)

// Mode is how a lock is held. Holders in the same mode share it, unless that is Exclusive.
type Mode uint8

// The modes.
const (
	Shared Mode = iota
	Intent      // writing somewhere inside a range
	Exclusive
)

// Lock guards a document, or a range of an index.
type Lock struct {
	// Row says what is guarded, for those who have to wait.
	Row keyspace.Row
	// Idle, if set, is called whenever nobody holds or wants the lock any more.
	Idle func()

	holders []holder  // all in one mode
	queue   []*Waiter // oldest first
}

type holder struct {
	owner *Owner
	mode  Mode
}

// Owner is a transaction.
type Owner struct {
	// Age orders owners: the lower, the older.
	Age uint64
	// Committing protects an owner that needs no more locks from being wounded.
	Committing bool
	// Wounded is called once an older owner has taken all its locks away.
	Wounded func(*Lock)

	holds []*Lock
	waits []*Waiter
}

// Waiter is one of an owner's requests. It waits for one lock at a time.
type Waiter struct {
	Owner *Owner
	// Granted is called when the wait is over. Like Wounded, it must not call
	// back into this package.
	Granted func()

	lock  *Lock
	mode  Mode
	quiet bool // Acquire has not returned yet, and will say so itself
}

// Acquire reports whether w's owner now holds l. If not, w waits for it.
func (l *Lock) Acquire(w *Waiter, mode Mode) bool {
	owner := w.Owner
	if at := l.holderAt(owner); at >= 0 && (l.holders[at].mode == mode || l.holders[at].mode == Exclusive) {
		return true
	}
	w.lock, w.mode, w.quiet = l, mode, true
	owner.waits = append(owner.waits, w)
	l.queue = slices.Insert(l.queue, sort.Search(len(l.queue), func(i int) bool { return l.queue[i].Owner.Age > owner.Age }), w)

	var victims []*Owner
	for i := 0; i < len(l.holders) && !l.sharedIn(mode); i++ {
		if h := l.holders[i]; h.owner.Age > owner.Age && !h.owner.Committing {
			victims = append(victims, h.owner)
		}
	}
	for _, victim := range victims {
		victim.Release()
		victim.Wounded(l)
	}
	l.grant()
	w.quiet = false
	return w.lock == nil
}

// sharedIn reports whether the holders, of whom there must be some, let in another in the given mode.
func (l *Lock) sharedIn(mode Mode) bool { return l.holders[0].mode == mode && mode != Exclusive }

func (l *Lock) blocks(w *Waiter) bool {
	return len(l.holders) > 0 && !l.sharedIn(w.mode) && (len(l.holders) > 1 || l.holders[0].owner != w.Owner)
}

func (l *Lock) holderAt(owner *Owner) int {
	// Thousands may share a lock, so the owner's own list can be the shorter way to a no.
	if len(owner.holds) < len(l.holders) && !slices.Contains(owner.holds, l) {
		return -1
	}
	return slices.IndexFunc(l.holders, func(h holder) bool { return h.owner == owner })
}

// grant serves the queue in order, as far as it can.
func (l *Lock) grant() {
	for len(l.queue) > 0 {
		w := l.queue[0]
		if l.blocks(w) {
			return
		}
		l.queue, w.lock = l.queue[1:], nil
		w.Owner.waits = slices.DeleteFunc(w.Owner.waits, func(other *Waiter) bool { return other == w })
		if at := l.holderAt(w.Owner); at >= 0 {
			l.holders[at].mode = max(l.holders[at].mode, w.mode)
		} else {
			l.holders, w.Owner.holds = append(l.holders, holder{w.Owner, w.mode}), append(w.Owner.holds, l)
		}
		if !w.quiet {
			w.Granted()
		}
	}
	if len(l.holders) == 0 && l.Idle != nil {
		l.Idle()
	}
}

// Held returns the locks that o holds.
func (o *Owner) Held() []*Lock { return o.holds }

// Release gives up every lock that o holds or waits for.
func (o *Owner) Release() {
	affected := o.holds
	for _, l := range o.holds {
		l.holders = without(l.holders, l.holderAt(o))
	}
	for _, w := range o.waits {
		l := w.lock
		l.queue, w.lock, affected = without(l.queue, slices.Index(l.queue, w)), nil, append(affected, l)
	}
	o.holds, o.waits = nil, nil
	for _, l := range affected {
		l.grant()
	}
}

// without closes the gap from the front, since those that leave are mostly the oldest.
func without[T any](items []T, at int) []T {
	copy(items[1:], items[:at])
	return items[1:]
}
