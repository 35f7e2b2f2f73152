package billing

import (
	"github.com/firedrill/firedrill/target/keyspace"
	"github.com/firedrill/firedrill/target/trace"
)

// storage is what a run shows of a collection's size, in bytes.
type storage struct {
	// Of documents that do not expire: those that were there, with what updates
	// did to them, and what creates and deletes added. Only the latter goes on all
	// month: a field that an update adds is added once.
	standing, trend float64

	// Of documents that expire: those that were there, and for those made and not
	// deleted, their number and their bytes times how long they stay.
	preloadedExpiring float64
	expiring          int64
	byteSeconds       float64
}

func (s *storage) preload(write *trace.Write) {
	if write.Lifetime > 0 {
		s.preloadedExpiring += float64(write.Growth)
	} else {
		s.standing += float64(write.Growth)
	}
}

func (s *storage) add(write *trace.Write) {
	switch change, growth := write.Rows[0].Change, float64(write.Growth); {
	case change == keyspace.Update:
		s.standing += growth
	case write.Lifetime == 0:
		s.trend += growth
	case change == keyspace.Insert:
		s.expiring, s.byteSeconds = s.expiring+1, s.byteSeconds+growth*write.Lifetime.Seconds()
	default:
		s.expiring, s.byteSeconds = s.expiring-1, s.byteSeconds+growth*write.Lifetime.Seconds()
	}
}

// meanBytes is the average size over a month, from a run of the given seconds.
func (s *storage) meanBytes(seconds float64) float64 {
	standing, monthsTrend := max(s.standing, 0), s.trend*MonthLength.Seconds()/seconds
	lasting := standing + monthsTrend/2
	if standing+monthsTrend < 0 { // it empties, and stays empty
		lasting = standing / 2 * standing / -monthsTrend
	}
	// Expiring documents that nothing replaces are taken to be kept alive.
	return lasting + max(s.byteSeconds/seconds, s.preloadedExpiring)
}
