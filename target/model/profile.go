// Package model holds every constant of the simulated database, each with how
// much is known about it.
package model

import "time"

// Profile is one value for each constant. Constants describes them.
type Profile struct {
	DocumentCost time.Duration
	RowCost      time.Duration
	ReadCost     time.Duration
	FetchCost    time.Duration
	ScanCost     time.Duration
	QueueLimit   time.Duration

	BusyShare  float64
	SplitTime  time.Duration
	SplitSize  int64
	MergeAfter time.Duration

	ReplicationRound time.Duration
	CommitWait       time.Duration
	ParticipantCost  time.Duration
	ClientRoundTrip  time.Duration
	Jitter           float64
	LeaderRoundTrip  time.Duration
	RegionRoundTrip  time.Duration
	ElectionTime     time.Duration

	LockDeadline        time.Duration
	IdleDeadline        time.Duration
	TransactionDeadline time.Duration
	TombstoneLife       time.Duration
	TTLDelay            time.Duration

	ChangelogCost      time.Duration
	ChangelogSplitTime time.Duration
	DeliveryTime       time.Duration
	FanOutCost         time.Duration
	KibibyteCost       time.Duration
}

// Default returns the profile that the model's tests hold to Firestore's documented behaviour.
func Default() Profile {
	return Profile{
		DocumentCost: 1400 * time.Microsecond,
		RowCost:      5 * time.Microsecond,
		ReadCost:     200 * time.Microsecond,
		FetchCost:    20 * time.Microsecond,
		ScanCost:     time.Microsecond,
		QueueLimit:   5 * time.Second,

		BusyShare:  0.5,
		SplitTime:  30 * time.Second,
		SplitSize:  1 << 30,
		MergeAfter: 24 * time.Hour,

		ReplicationRound: 9 * time.Millisecond,
		CommitWait:       5 * time.Millisecond,
		ParticipantCost:  550 * time.Microsecond,
		ClientRoundTrip:  time.Millisecond,
		Jitter:           0.6,
		LeaderRoundTrip:  time.Millisecond,
		RegionRoundTrip:  15 * time.Millisecond,
		ElectionTime:     time.Second,

		LockDeadline:        20 * time.Second,
		IdleDeadline:        time.Minute,
		TransactionDeadline: 270 * time.Second,
		TombstoneLife:       time.Hour,
		TTLDelay:            24 * time.Hour,

		ChangelogCost:      100 * time.Microsecond,
		ChangelogSplitTime: 5 * time.Minute,
		DeliveryTime:       15 * time.Millisecond,
		FanOutCost:         20 * time.Microsecond,
		KibibyteCost:       20 * time.Microsecond,
	}
}

// Basis says where a constant's value comes from.
type Basis string

// The bases, from the firmest.
const (
	Documented Basis = "documented" // Firestore's documentation gives it
	Published  Basis = "published"  // Google measured it, on Spanner or in a paper
	Assumed    Basis = "assumed"    // chosen so that documented behaviour comes out
)

// Constant describes one field of a Profile.
type Constant struct {
	Name string
	// Value points into the profile: a *time.Duration, *float64 or *int64.
	Value any
	// Low and High bound an override, in nanoseconds for a duration.
	Low, High float64
	Basis     Basis
	Meaning   string
}

// Constants lists the fields of p under the names that scenarios use.
func (p *Profile) Constants() []Constant {
	const second, hour = float64(time.Second), float64(time.Hour)
	return []Constant{
		{"document_cost", &p.DocumentCost, 0, second, Assumed, "A split's work for each document that a commit changes in it. One split then carries the documented 500 writes a second, with room to spare."},
		{"row_cost", &p.RowCost, 0, second, Assumed, "A split's further work for each row that it changes."},
		{"read_cost", &p.ReadCost, 0, second, Assumed, "A split's work for taking part in a read. It is a seventh of a write, near the ratio that Spanner documents for a node."},
		{"fetch_cost", &p.FetchCost, 0, second, Assumed, "Its further work for each document after the first, including those that an offset skips."},
		{"scan_cost", &p.ScanCost, 0, second, Assumed, "Its work for each index entry or tombstone that a query steps over."},
		{"queue_limit", &p.QueueLimit, 0, 270 * second, Assumed, "A request that would queue longer at a split fails after this time."},
		{"busy_share", &p.BusyShare, 0.05, 1, Assumed, "A split divides when more than this share of its time is asked for."},
		{"split_time", &p.SplitTime, second, hour, Assumed, "How long a split stays busy before it divides. Splits then keep ahead of the 500/50/5 ramp."},
		{"split_size", &p.SplitSize, 1 << 20, 1 << 50, Assumed, "The bytes at which a split divides whatever its load."},
		{"merge_after", &p.MergeAfter, 60 * second, 8760 * hour, Documented, "How long splits made for load outlast it."},
		{"replication_round", &p.ReplicationRound, 0, 10 * second, Published, "One round to a majority of a regional database's replicas. Two-phase commit takes two."},
		{"commit_wait", &p.CommitWait, 0, 10 * second, Published, "The wait for clock uncertainty in every commit."},
		{"participant_cost", &p.ParticipantCost, 0, second, Published, "What each further split adds to a two-phase commit, fitted to Spanner's figures for 1 to 200."},
		{"client_round_trip", &p.ClientRoundTrip, 0, 10 * second, Assumed, "The network time for a client in the database's region."},
		{"jitter", &p.Jitter, 0, 2, Assumed, "The spread (log-normal sigma) of replication time. It leaves the mean as it is."},
		{"leader_round_trip", &p.LeaderRoundTrip, 0, 10 * second, Assumed, "The check with the leader that a strong read makes and a stale one does not."},
		{"region_round_trip", &p.RegionRoundTrip, 0, 10 * second, Assumed, "What a multi-region database adds to that check, and to each replication round."},
		{"election_time", &p.ElectionTime, 0, 60 * second, Assumed, "The mean time that a split is without a leader after losing one."},
		{"lock_deadline", &p.LockDeadline, second, hour, Documented, "A transaction fails this long after it first asks for a lock, and so does a write that is still waiting."},
		{"idle_deadline", &p.IdleDeadline, second, hour, Documented, "A transaction expires after this long without a request."},
		{"transaction_deadline", &p.TransactionDeadline, second, hour, Documented, "A transaction expires at this age."},
		{"tombstone_life", &p.TombstoneLife, 0, 8760 * hour, Assumed, "How long scans pay for a deleted entry. It matches the hour for which old versions can be read."},
		{"ttl_delay", &p.TTLDelay, 0, 8760 * hour, Documented, "An expired document is deleted at a random time within this."},
		{"changelog_cost", &p.ChangelogCost, 0, second, Published, "A changelog shard's work for each document, which makes 10,000 a second its limit."},
		{"changelog_split_time", &p.ChangelogSplitTime, second, hour, Published, "How long a changelog shard stays busy before it divides."},
		{"delivery_time", &p.DeliveryTime, 0, 10 * second, Published, "The mean time from the changelog, through the matcher, to a listener."},
		{"fan_out_cost", &p.FanOutCost, 0, second, Assumed, "What each listener to a query adds for those after it."},
		{"kibibyte_cost", &p.KibibyteCost, 0, second, Assumed, "The time to log, or to deliver, each KiB of a document. A field counts as 100 bytes more."},
	}
}
