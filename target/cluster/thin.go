package cluster

import "time"

// Thin says that each request from now on stands for factor times as many as before, so that a split is busy that much sooner.
func (c *Cluster) Thin(factor float64) {
	c.profile.BusyShare /= factor
	c.busyDemand = time.Duration(c.profile.BusyShare * float64(checkInterval))
}

// Thin is Cluster.Thin for the changelog's shards.
func (l *Changelog) Thin(factor float64) { l.shards.Thin(factor) }
