package model

import "time"

// Location is where a database's replicas are.
type Location string

// The locations.
const (
	// Regional has a replica in each of three zones.
	Regional Location = "regional"
	// MultiRegion has replicas in two regions and a witness in a third. Leaders
	// are kept in the first.
	MultiRegion Location = "multi-region"
)

// FaultKind is what goes wrong.
type FaultKind string

// The faults.
const (
	ZoneLost   FaultKind = "zone"
	RegionLost FaultKind = "region" // the first one, where the leaders are
	Restart    FaultKind = "restart"
)

// Fault is trouble that begins At a time. A loss lasts For a while.
type Fault struct {
	Kind    FaultKind
	At, For time.Duration
}
